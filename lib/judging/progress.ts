import { entry } from "../base/json.ts";
import type { Guards, Halt } from "../judge/guards.ts";
import { trippedGuard } from "../judge/guards.ts";
import type { Answer, Outcome } from "../judge/judgment.ts";
import type { Setup } from "../model/deployment.ts";
import type { Quota, TransportCause } from "../model/exchange.ts";
import { isAboutThePrompt } from "../model/exchange.ts";
import type { NotAsked } from "../model/model.ts";
import { stopCache } from "../store/cache.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import type { Assignment, JudgeRef } from "./assignment.ts";

/** The few bytes of a judgment that go back through the orchestration's history. */
export type CallResult = (
  | { kind: "verdict"; answer: Answer | null }
  | { kind: "transport-miss"; cause: TransportCause }
  | { kind: "parse-miss" }
  | NotAsked
) & {
  /** The token cap that would have served, where the judge's own did not. */
  neededCap?: number | undefined;
};

export interface Tally {
  called: number;
  transportMisses: number;
  parseMisses: number;
  /** Units with a verdict in every order, and those of them that the stop rule counts as losses. */
  scored: number;
  losses: number;
  /** Calls in a row that failed for a reason which has nothing to do with their unit. */
  outage: { calls: number; cause: TransportCause } | null;
  outOfBudget: boolean;
}

/** Places in the execution's list of calls to make. */
export interface Claim {
  wave: number;
  from: number;
  to: number;
}

/** One judge's state in a run. Status pages and guards read this, never the judgments. */
export interface Progress {
  execution: number;
  promptVersion: string;
  setup: Setup | null;
  halt: Halt | null;
  quota: Quota;
  latencyMs: number;
  tokensPerCall: number;
  /** The caps that calls have needed beyond the judge's own, since that was last raised. */
  neededCaps?: number[];
  planned: number;
  /** Null without a stop rule. */
  allowedLosses: number | null;
  tally: Tally;
  /** The calls that have ended, with those that no checkpoint has yet added to the tally. It is only for showing. */
  answered?: number;
  nextUnclaimed: number;
  /** Each lane's latest. */
  claims: Record<number, Claim>;
}

/** A judge is stopped after this many failures in a row. On a large run, the transport guard would allow thousands. */
const OUTAGE_CALLS = 48;

export const emptyTally = (): Tally => ({
  called: 0,
  transportMisses: 0,
  parseMisses: 0,
  scored: 0,
  losses: 0,
  outage: null,
  outOfBudget: false,
});

export function resultOf(outcome: Outcome, axis: string): CallResult {
  if (outcome.kind === "verdict") return { kind: "verdict", answer: entry(outcome.answers, axis) ?? null };
  return outcome.kind === "parse-miss" ? { kind: "parse-miss" } : { kind: "transport-miss", cause: outcome.cause };
}

/** Counts what the calls about one unit gave. The result for order 0 comes first. */
export function countUnit(tally: Tally, index: number, results: CallResult[], { judge, stopRule }: Assignment): void {
  for (const result of results) {
    if (result.kind === "not-asked") {
      tally.outOfBudget ||= result.reason === "budget";
      continue;
    }
    tally.called++;
    if (result.kind === "parse-miss") tally.parseMisses++;
    if (result.kind === "transport-miss") tally.transportMisses++;
    const isDown = result.kind === "transport-miss" && !isAboutThePrompt(result.cause);
    tally.outage = isDown ? { calls: (tally.outage?.calls ?? 0) + 1, cause: result.cause } : null;
  }
  const answers = results.flatMap((result) => (result.kind === "verdict" ? (result.answer ?? []) : []));
  if (answers.length < judge.orders.length) return;
  tally.scored++;
  if (stopRule?.isLoss(index, answers)) tally.losses++;
}

export type Counts = Pick<Progress, "tally" | "planned" | "allowedLosses">;

/** Why no more should be spent on this judge, if there is a reason. */
export function haltFor({ tally, planned, allowedLosses }: Counts, guards: Guards): Halt | null {
  const guard = trippedGuard(tally, planned, guards);
  if (guard) return { reason: "guard", guard };
  if (tally.outage && tally.outage.calls >= OUTAGE_CALLS) {
    return { reason: "unreachable", cause: tally.outage.cause, detail: `${tally.outage.calls} calls in a row failed.` };
  }
  if (allowedLosses !== null && tally.losses > allowedLosses) return { reason: "cannot-pass" };
  return tally.outOfBudget ? { reason: "budget" } : null;
}

export const progressIn = (store: Store, run: string): Collection<Progress> =>
  new Collection(store, `runs/${run}/progress`, "progress for judge");

const progresses = stopCache<Progress>();

export function recentProgress(store: Store, { run, execution, judge }: JudgeRef): Promise<Progress> {
  return progresses.read(store, `${run}/${execution}/${judge}`, () => progressIn(store, run).get(judge));
}

/** Makes a halt or a new cap that this process has just stored take effect here at once. */
export const noticeProgress = (store: Store): void => progresses.clear(store);
