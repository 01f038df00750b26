import type { JSX } from "hono/jsx/jsx-runtime";
import pMap from "p-map";
import { counted, moment } from "../base/wording.ts";
import type { Host } from "../host/services.ts";
import { monitorStatusSchema, readableMonitors } from "../monitor/monitor.ts";
import { type MonitorSummary, summariseMonitor } from "../monitor/status.ts";
import { Entries, type Entry, Layout, type Listing } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { statusBadge } from "./wording.ts";

/** The statuses are listed with `stable` last, so the monitors that need someone come first. */
const rank = ({ status }: MonitorSummary): number => monitorStatusSchema.options.indexOf(status);

function findingOn({ status, standing }: MonitorSummary): string {
  if (standing.drift.length > 0) return `has drifted on ${standing.drift.join(", ")}`;
  if (status === "no-baseline") return "has no baseline yet";
  if (status === "invalid") return "could not be checked";
  return status === "overdue" ? "is overdue for a check" : "is holding";
}

function entryFor(monitor: MonitorSummary): Entry {
  const { name, status, judge, checkedAt, nextCheckAt, undelivered } = monitor;
  return {
    path: name,
    label: name,
    status: statusBadge(status),
    text: `Judge ${judge} ${findingOn(monitor)}.`,
    details: [
      status === "no-baseline" ? null : `Checked ${moment(checkedAt)}`,
      `next due ${moment(nextCheckAt)}`,
      undelivered.length > 0 ? `${counted(undelivered.length, "message")} undelivered` : null,
    ],
  };
}

const damagedEntry = (name: string): Entry => ({
  path: null,
  label: name,
  status: { text: "DAMAGED", tone: "bad" },
  text: "Its stored record cannot be read, so it is not being checked. Restore the record from a backup.",
});

async function allEntries(host: Host): Promise<Entry[]> {
  const { items, damaged } = await readableMonitors(host.store);
  const monitors = await pMap(items, (monitor) => summariseMonitor(host, monitor), { concurrency: 8 });
  monitors.sort((one, other) => rank(one) - rank(other) || one.name.localeCompare(other.name));
  return [...damaged.map(damagedEntry), ...monitors.map(entryFor)];
}

export const MONITORS: Listing = {
  title: "Monitors",
  page: "monitors",
  whenEmpty: "There are no monitors yet. To watch a judge for drift: judgeproof freeze RUN JUDGE --name NAME",
  first: async (host, limit) => (await allEntries(host)).slice(0, limit),
};

export async function MonitorsPage({ visit }: { visit: Visit }): Promise<JSX.Element> {
  const entries = await allEntries(visit.host);
  return (
    <Layout visit={visit} kicker="judgeproof" title={MONITORS.title}>
      <Entries visit={visit} entries={entries} whenEmpty={MONITORS.whenEmpty} />
    </Layout>
  );
}
