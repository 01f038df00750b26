import type { JSX } from "hono/jsx/jsx-runtime";
import pMap from "p-map";
import { counted, moment } from "../base/wording.ts";
import { monitorGate } from "../grade/monitor-gate.ts";
import type { Host } from "../host/services.ts";
import { monitorStatusSchema, readableMonitors, UNREADABLE } from "../monitor/monitor.ts";
import { type MonitorSummary, summariseMonitor } from "../monitor/status.ts";
import { Entries, type Entry, Layout, type Listing } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { statusBadge } from "./wording.ts";

/** The statuses are listed with `stable` last, so the monitors that need someone come first. */
const rank = ({ status }: MonitorSummary): number => monitorStatusSchema.options.indexOf(status);

async function findingOn(host: Host, { name, status, standing }: MonitorSummary): Promise<string> {
  if (standing.drift.length > 0) return `has drifted on ${standing.drift.join(", ")}`;
  if (status === "no-baseline") return "has no baseline yet";
  if (status === "invalid") return "could not be checked";
  if (status === "overdue") return "is overdue for a check";
  return (await monitorGate(host, name)).open ? "is holding" : "is stable, but its gate is closed";
}

async function entryFor(host: Host, monitor: MonitorSummary): Promise<Entry> {
  const { name, status, judge, checkedAt, nextCheckAt, undelivered } = monitor;
  return {
    path: name,
    label: name,
    status: statusBadge(status),
    text: `Judge ${judge} ${await findingOn(host, monitor)}.`,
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
  text: UNREADABLE,
});

async function firstEntries(host: Host, limit?: number): Promise<Entry[]> {
  const { items, damaged } = await readableMonitors(host.store);
  const monitors = await pMap(items, (monitor) => summariseMonitor(host, monitor), { concurrency: 8 });
  monitors.sort((one, other) => rank(one) - rank(other) || one.name.localeCompare(other.name));
  // One at a time, since the gate reads the whole dataset.
  const entries = await pMap(monitors.slice(0, limit), (monitor) => entryFor(host, monitor), { concurrency: 1 });
  return [...damaged.map(damagedEntry), ...entries].slice(0, limit);
}

export const MONITORS: Listing = {
  title: "Monitors",
  page: "monitors",
  whenEmpty: "There are no monitors yet. To watch a judge for drift: judgeproof freeze RUN JUDGE --name NAME",
  first: firstEntries,
};

export async function MonitorsPage({ visit }: { visit: Visit }): Promise<JSX.Element> {
  const entries = await firstEntries(visit.host);
  return (
    <Layout visit={visit} kicker="judgeproof" title={MONITORS.title}>
      <Entries visit={visit} entries={entries} whenEmpty={MONITORS.whenEmpty} />
    </Layout>
  );
}
