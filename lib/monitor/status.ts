import { z } from "zod";
import type { Services } from "../host/services.ts";
import { type Host, isAlive } from "../host/services.ts";
import { budgetSchema } from "../model/deployment.ts";
import { deliveriesOf, deliverySchema, undelivered, undeliveredSchema } from "../notify/outbox.ts";
import {
  baselineSchema,
  type Check,
  checkSchema,
  checksOf,
  frozenSchema,
  type Monitor,
  monitorStatus,
  monitorStatusSchema,
  monitorsIn,
  nextSlot,
  predecessorSchema,
  standingSchema,
  unfinishedCheck,
} from "./monitor.ts";
import { messageAbout } from "./news.ts";
import { spotChecksOf, spotCheckTallyOf, spotCheckTallySchema } from "./spot-check.ts";
import { RECENT_SPOT_CHECKS, readersOf, readersSchema } from "./spot-check-sheet.ts";

export const checkStatusSchema = checkSchema.extend({ monitor: z.string(), deliveries: z.array(deliverySchema) });
export type CheckStatus = z.infer<typeof checkStatusSchema>;

export const monitorSummarySchema = frozenSchema.omit({ spec: true }).extend({
  status: monitorStatusSchema,
  standing: standingSchema,
  checkedAt: z.string(),
  nextCheckAt: z.string(),
  activeCheck: z.string().nullable(),
  budget: budgetSchema.nullable().describe("It covers all the runs of one check."),
  undelivered: z.array(undeliveredSchema).describe("Its messages that no channel has accepted."),
});
export type MonitorSummary = z.infer<typeof monitorSummarySchema>;

export const monitorDetailSchema = monitorSummarySchema.extend({
  spec: frozenSchema.shape.spec,
  baselines: z.array(baselineSchema).describe("Oldest first. The last one is in force."),
  predecessors: z.array(predecessorSchema).describe("The judges that it watched before this one, oldest first."),
  spotChecks: z.array(spotCheckTallySchema).describe("The latest twelve."),
  readers: readersSchema.nullable().describe("How often the blind answers to those agree with the judge."),
});
export type MonitorDetail = z.infer<typeof monitorDetailSchema>;

export async function summariseMonitor(services: Services, monitor: Monitor): Promise<MonitorSummary> {
  const now = services.now();
  const { spec, ...frozen } = monitor.frozen;
  const { standing, checkedAt, active, budget, retry } = monitor;
  const slot = nextSlot(monitor, now).toISOString();
  return {
    ...frozen,
    status: monitorStatus(monitor, now),
    standing,
    checkedAt,
    nextCheckAt: retry && retry.at < slot ? retry.at : slot,
    activeCheck: active?.id ?? null,
    budget,
    undelivered: await undelivered(services.store, `monitors/${frozen.name}`),
  };
}

export async function monitorDetail(host: Host, name: string): Promise<MonitorDetail> {
  const { store } = host;
  const monitor = await monitorsIn(store).get(name);
  const { items } = await spotChecksOf(store, name).page({ limit: RECENT_SPOT_CHECKS });
  return {
    ...(await summariseMonitor(host, monitor)),
    spec: monitor.frozen.spec,
    baselines: monitor.baselines,
    predecessors: monitor.predecessors ?? [],
    spotChecks: items.map(spotCheckTallyOf),
    readers: readersOf(monitor, items),
  };
}

async function findCheck(host: Host, monitor: string, id: string): Promise<Check & { execution: number }> {
  const { active } = await monitorsIn(host.store).get(monitor);
  const ended = checksOf(host.store, monitor);
  if (active?.id !== id) return ended.get(id);
  if (await isAlive(host, active)) return unfinishedCheck(active, "running");
  return (await ended.find(id)) ?? unfinishedCheck(active, "interrupted");
}

export async function checkStatus(host: Host, monitor: string, id: string): Promise<CheckStatus> {
  const { execution, ...check } = await findCheck(host, monitor, id);
  return { ...check, monitor, deliveries: await deliveriesOf(host.store, messageAbout(monitor, id)) };
}
