import { z } from "zod";
import type { Services } from "../host/services.ts";
import type { CalledJudge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import type { JudgeSetup } from "../judge/panel.ts";
import { judgeSetupSchema, singlesIn } from "../judge/panel.ts";
import { endpointOf } from "../model/connection.ts";
import type { Budget } from "../model/deployment.ts";
import { judgeAtWork } from "../run/answers.ts";
import type { Sighting } from "../run/track-record.ts";
import { track } from "../run/track-record.ts";
import { specSchema } from "../spec/spec.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import { axisDriftSchema } from "./drift.ts";
import { DAY_MS, scheduleSchema, slotAfter } from "./schedule.ts";

/** Written by `freeze`. It never changes, but a successor can replace it. */
export const frozenSchema = z.object({
  name: z.string(),
  createdAt: z.string(),
  run: z.string().describe("The run that the judge was frozen from."),
  judge: z.string(),
  spec: specSchema,
  datasetHash: z.string(),
  promptVersion: z.string(),
  threshold: z.number(),
  schedule: z.string(),
});
export type Frozen = z.infer<typeof frozenSchema>;

export const baselineSchema = z.object({
  check: z.string(),
  at: z.string(),
  reason: z.string(),
  runs: z.array(z.string()),
  setup: judgeSetupSchema,
});
export type Baseline = z.infer<typeof baselineSchema>;

/** A judge that the monitor watched before another took over. */
export const predecessorSchema = z.object({
  frozen: frozenSchema,
  baselines: z.array(baselineSchema),
  until: z.string(),
});

/** The alarms that were sent and not yet called off. */
export const standingSchema = z.object({
  drift: z.array(z.string()).describe("The axes that have moved."),
  invalid: z.boolean(),
  overdue: z.boolean(),
});
export type Standing = z.infer<typeof standingSchema>;

const requestSchema = z.object({
  id: z.string(),
  trigger: z.enum(["baseline", "schedule", "model-change", "retry", "request", "prompt"]),
  reason: z.string().nullable().describe("Why a baseline was measured."),
  rubric: z.string().nullable().describe("The edited prompt that is being tried."),
  createdAt: z.string(),
  runs: z.array(z.string()),
});

export const checkSchema = requestSchema.extend({
  status: z.enum(["running", "interrupted", "stable", "alarm", "invalid"]),
  summary: z.string(),
  notes: z.array(z.string()).describe("What else changed, beyond what the summary says."),
  servedModel: z.string().nullable(),
  axes: z.record(z.string(), axisDriftSchema),
  endedAt: z.string().nullable(),
});
export type Check = z.infer<typeof checkSchema>;

export interface ActiveCheck extends z.infer<typeof requestSchema> {
  execution: number;
  instance: string;
  startedAt: string;
}

export interface Monitor {
  frozen: Frozen;
  /** Its links hold this, so they open no later monitor of the same name. Older monitors and their links have none. */
  stamp?: string;
  /** Oldest first. The last one is in force. */
  baselines: Baseline[];
  /** Oldest first. */
  predecessors?: z.infer<typeof predecessorSchema>[];
  standing: Standing;
  /** At most one check runs at a time. */
  active: ActiveCheck | null;
  /** What the deployment last took and served; null while it cannot be reached. */
  lastSeen: JudgeSetup | null;
  lastCheck: string | null;
  /** It covers all the runs of one check. */
  budget: Budget | null;
  /** Set while checks are meeting an outage: how many have, and when the next is due. */
  retry: { count: number; at: string } | null;
  /** When each of these was last done. */
  slotTakenAt: string;
  checkedAt: string;
  /** The last check that had a valid result. */
  measuredAt: string;
  probedAt: string;
  spotCheckedAt: string;
}

export interface CheckRef {
  monitor: string;
  check: string;
  execution: number;
}

export const QUIET: Standing = { drift: [], invalid: false, overdue: false };

export const monitorsIn = (store: Store): Collection<Monitor> => new Collection(store, "monitors", "monitor");

/** Checks that have ended. */
export const checksOf = (store: Store, monitor: string): Collection<Check & { execution: number }> =>
  new Collection(store, `monitors/${monitor}/checks`, "check");

export const checkInstance = (check: string, execution: number): string => `check-${check}-${execution}`;

/** Clocks differ by a little. A time that is further ahead than this was written by a wrong one, and says nothing. */
export const isAhead = (time: string, now: Date): boolean => Date.parse(time) > now.getTime() + 10 * 60_000;

export const nextSlot = ({ frozen, slotTakenAt }: Monitor, now: Date): Date =>
  isAhead(slotTakenAt, now) ? now : slotAfter(frozen.schedule, slotTakenAt);

/** True when a scheduled check is more than a day late, or when a wrong clock makes it impossible to tell. */
export const isOverdue = ({ frozen, checkedAt }: Monitor, now: Date): boolean =>
  Date.parse(checkedAt) > now.getTime() + DAY_MS ||
  now.getTime() > slotAfter(frozen.schedule, checkedAt).getTime() + DAY_MS;

const wholeMonitor = z.looseObject({
  frozen: frozenSchema.extend({ schedule: scheduleSchema }),
  baselines: z.array(baselineSchema),
  standing: standingSchema,
  checkedAt: z.iso.datetime(),
  slotTakenAt: z.iso.datetime(),
});

export const UNREADABLE =
  "Its stored record cannot be read, so it is not being checked. Restore the record from a backup.";

/** Every monitor that can be read, and the names of those that cannot. */
export const readableMonitors = (store: Store): Promise<{ items: Monitor[]; damaged: string[] }> =>
  monitorsIn(store).readable(wholeMonitor);

export const monitorStatusSchema = z.enum(["no-baseline", "alarm", "invalid", "overdue", "stable"]);

/** Overdue is worked out here too, so that it shows when the timer itself is dead. */
export function monitorStatus(monitor: Monitor, now: Date): z.infer<typeof monitorStatusSchema> {
  if (monitor.baselines.length === 0) return "no-baseline";
  if (monitor.standing.drift.length > 0) return "alarm";
  if (monitor.standing.invalid) return "invalid";
  return isOverdue(monitor, now) ? "overdue" : "stable";
}

export function unfinishedCheck(active: ActiveCheck, status: "running" | "interrupted"): Check & { execution: number } {
  const { instance, startedAt, ...request } = active;
  const summary = status === "running" ? "The check is under way." : "The check was cut off before it ended.";
  return { ...request, status, summary, notes: [], servedModel: null, axes: {}, endedAt: null };
}

/** What the monitor was watching when this check began. */
export const frozenDuring = ({ frozen, predecessors = [] }: Monitor, { createdAt }: Pick<Check, "createdAt">): Frozen =>
  predecessors.find(({ until }) => createdAt < until)?.frozen ?? frozen;

/** The parameters to start from. Those of the baseline stand in while the deployment cannot be reached. */
export const latestSetup = ({ lastSeen, baselines }: Monitor): JudgeSetup | null =>
  lastSeen ?? baselines.at(-1)?.setup ?? null;

/**
 * Enters what a monitor has found in the track record of each of its judge's deployments, or of `only` that one. It
 * stays there when the monitor is deleted.
 */
export async function trackFinding(
  { store, settings }: Pick<Services, "store" | "settings">,
  { name, spec }: Frozen,
  key: string,
  finding: Partial<Pick<Sighting, "objection" | "servedModels" | "isGone">>,
  only?: CalledJudge,
): Promise<void> {
  const judge = await judgeAtWork(store, spec);
  const nothing = { runs: [], servedModels: [], isGone: false, objection: null, result: null };
  for (const { connection, deployment } of only ? [only] : singlesIn(judge).filter(isCalled)) {
    const endpoint = endpointOf(settings, connection);
    const about = { key: `${name} ${key}`, source: `monitor ${name}`, connection, endpoint, judge: judge.id };
    await track(store, deployment, { ...nothing, ...finding, ...about });
  }
}
