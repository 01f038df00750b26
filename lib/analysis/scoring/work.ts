import type { Guards } from "../../judge/guards.ts";
import type { Judge, SingleJudge } from "../../judge/judge.ts";
import { isCalled } from "../../judge/judge.ts";
import type { Outcome } from "../../judge/judgment.ts";
import { singlesIn } from "../../judge/panel.ts";
import { sumOfTokens } from "../../model/deployment.ts";
import { count, total } from "../../stats/share.ts";
import type { JudgeEvidence, RunEvidence } from "../evidence.ts";
import type { Calls, Conclusion, Cost, WorkReport } from "../schema/judge.ts";
import { costOf, servedModelsOf } from "./cost.ts";
import { missesIn } from "./misses.ts";
import type { Consultation } from "./panels.ts";
import { whyMixed, whyUnfinished } from "./validity.ts";

/** What one single judge was asked in a run, and what came of it. */
export interface Work extends Pick<JudgeEvidence, "halt" | "judgments"> {
  judge: SingleJudge;
  /** The calls that were needed of it. */
  planned: number;
}

/** The work of each single judge in this one, by its name, before any unit is counted. */
export function emptyWorks(judge: Judge, haltOf: (single: SingleJudge) => Work["halt"]): Map<string, Work> {
  return new Map(
    singlesIn(judge).map((single) => [single.name, { judge: single, halt: haltOf(single), judgments: [], planned: 0 }]),
  );
}

/** Counts what a judge needed on one unit into the work of each single judge. */
export function addWork(works: Map<string, Work>, { consulted }: Consultation): void {
  for (const { single, judgments } of consulted) {
    const work = works.get(single.name);
    if (!work) continue;
    work.planned += single.orders.length;
    work.judgments.push(...judgments);
  }
}

function callsIn({ judgments, planned }: Work): Calls {
  const withOutcome = (holds: (outcome: Outcome) => boolean): number =>
    count(judgments, ({ outcome }) => holds(outcome));
  return {
    planned,
    called: judgments.length,
    reused: count(judgments, ({ reusedFrom }) => reusedFrom !== undefined),
    transportMisses: withOutcome(({ kind }) => kind === "transport-miss"),
    parseMisses: withOutcome(({ kind }) => kind === "parse-miss"),
    conflicted: withOutcome((outcome) => "conflicted" in outcome),
  };
}

/** Why the judgments are no fair sample of one judge; null when they are. A stage that no unit reached has no fault. */
function faultIn(work: Work, guards: Guards): Conclusion | null {
  if (work.planned === 0) return null;
  return whyMixed(work) ?? whyUnfinished(callsIn(work), work.halt, guards);
}

/** A panel has no result when any member's work is at fault. */
export function faultOfAny(judge: Judge, works: Work[], guards: Guards): Conclusion | null {
  const faults = works.flatMap((work) => {
    const fault = faultIn(work, guards);
    if (!fault) return [];
    return judge.kind === "panel" ? { ...fault, reason: `${work.judge.name} has no result. ${fault.reason}` } : fault;
  });
  // A member may be unfinished only because another one broke down.
  return faults.find(({ verdict }) => verdict === "INVALID") ?? faults[0] ?? null;
}

export function reportOnWork(
  work: Work,
  { spec: { guards }, purpose }: Pick<RunEvidence, "spec" | "purpose">,
): WorkReport {
  const { judge, judgments, halt } = work;
  const fault = faultIn(work, guards);
  return {
    name: judge.name,
    deployment: isCalled(judge) ? judge.deployment : null,
    guard: fault?.guard ?? null,
    calls: callsIn(work),
    misses: missesIn({ ...work, halt: fault && halt }, purpose),
    servedModels: servedModelsOf(work),
    cost: costOf({ ...judge, judgments }),
  };
}

/** What `units` units cost in all. It is unknown when that of any member which was called is unknown. */
export function costOfAll(works: WorkReport[], units: number): Cost {
  const paid = works.filter(({ calls }) => calls.called > 0);
  const isKnown = paid.length > 0 && paid.every(({ cost }) => cost.money !== null);
  const money = isKnown ? total(paid, ({ cost }) => cost.money ?? 0) : null;
  return {
    tokens: sumOfTokens(works.map(({ cost }) => cost.tokens)),
    money,
    moneyPerThousandUnits: money === null || units === 0 ? null : (1000 * money) / units,
    latencyMs: works.length === 1 ? (works[0]?.cost.latencyMs ?? null) : null,
  };
}
