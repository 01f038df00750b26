import type { JSX } from "hono/jsx/jsx-runtime";
import pMap from "p-map";
import { counted, moment } from "../base/wording.ts";
import { monitorStatusSchema, readableMonitors } from "../monitor/monitor.ts";
import { type MonitorSummary, summariseMonitor } from "../monitor/status.ts";
import { Entries, type Entry, Layout } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { statusBadge } from "./wording.ts";

/** The statuses are listed with `stable` last, so the monitors that need someone come first. */
const rank = ({ status }: MonitorSummary): number => monitorStatusSchema.options.indexOf(status);

const entryFor = ({ name, status, judge, standing, checkedAt, nextCheckAt, undelivered }: MonitorSummary): Entry => ({
  path: name,
  label: name,
  status: statusBadge(status),
  text: `Judge ${judge}${standing.drift.length > 0 ? ` has drifted on ${standing.drift.join(", ")}` : ""}`,
  details: [
    status === "no-baseline" ? null : `Checked ${moment(checkedAt)}`,
    `next due ${moment(nextCheckAt)}`,
    undelivered.length > 0 ? `${counted(undelivered.length, "message")} undelivered` : null,
  ],
});

export async function MonitorsPage({ visit }: { visit: Visit }): Promise<JSX.Element> {
  const { items } = await readableMonitors(visit.host.store);
  const monitors = await pMap(items, (monitor) => summariseMonitor(visit.host, monitor), { concurrency: 8 });
  monitors.sort((one, other) => rank(one) - rank(other) || one.name.localeCompare(other.name));
  return (
    <Layout visit={visit} kicker="judgeproof" title="Monitors">
      {monitors.length > 0 ? (
        <Entries visit={visit} entries={monitors.map(entryFor)} />
      ) : (
        <p>
          There are no monitors yet. Make one with <code>judgeproof freeze RUN JUDGE --name NAME</code>.
        </p>
      )}
    </Layout>
  );
}
