import { comparePairs, type Side } from "../../analysis/comparison/paired.ts";
import { verdictOf } from "../../analysis/judge-report.ts";
import type { Verdict } from "../../analysis/schema/figures.ts";
import { agrees, resultOn, type ScoredJudge } from "../../analysis/scoring/score-judge.ts";
import { sideOf, studyOf } from "../../analysis/scoring/study.ts";
import { loadEvidence } from "../../run/load-evidence.ts";
import { runsIn } from "../../run/run.ts";
import { decidingAxes } from "../../spec/spec.ts";
import { shareOf, total } from "../../stats/share.ts";
import type { Store } from "../../store/store.ts";
import type { ImprovementRound } from "./improvement.ts";

/** How one rubric did on the open units. */
export type RubricResult = Side & { verdict: Verdict };

export async function rubricResultIn(store: Store, run: string, name: string): Promise<RubricResult> {
  const study = studyOf(await loadEvidence(store, await runsIn(store).get(run)));
  const judge = study.judges.find((other) => other.name === name);
  if (!judge) throw new Error(`Run ${run} has no judge ${name}.`);
  return { ...sideOf(judge, study), verdict: verdictOf(judge, study) };
}

/**
 * The units that a draft fixed, less those that it broke. A unit that it left unanswered is broken. One that it quotes
 * was never asked, and is neither.
 */
function netGain(before: ScoredJudge, after: ScoredJudge): number {
  return total(decidingAxes(after.run.spec), (axis) => {
    const agreed = new Map(resultOn(before, axis)?.labelled.map(({ unit, agrees }) => [unit.id, agrees]));
    const shared = (resultOn(after, axis)?.labelled ?? []).filter(({ unit }) => agreed.has(unit.id));
    return total(shared, ({ unit, agrees }) => Number(agrees) - Number(agreed.get(unit.id)));
  });
}

function compare(
  before: RubricResult,
  after: RubricResult,
): { isAhead: boolean; isShownBetter: boolean; finding: string } {
  const [paired] = comparePairs([{ before, after }]);
  const axes = paired?.axes.filter(({ axis }) => decidingAxes(after.judge.run.spec).includes(axis)) ?? [];
  const isAhead = netGain(before.judge, after.judge) > 0 && axes.every(({ outcome }) => outcome !== "worse");
  const findings = axes.map(({ axis, finding }) => (axes.length > 1 ? `On ${axis}: ${finding}` : finding));
  return {
    isAhead,
    isShownBetter: isAhead && axes.some(({ outcome }) => outcome === "better"),
    finding: findings.join(" ") || (after.judge.main.withheld?.reason ?? "It scored no unit that the other did."),
  };
}

/** Any gain is kept, so that small ones can add up. */
export function assessDraft(
  best: RubricResult,
  draft: RubricResult,
): Pick<ImprovementRound, "agreement" | "kept" | "finding"> {
  const { isAhead, finding } = compare(best, draft);
  const { scored } = draft.judge.main;
  return { agreement: scored.length > 0 ? shareOf(scored, agrees) : null, kept: isAhead, finding };
}

/** A try on the holdout is spent only on a gain that is more than chance, or that brings the judge up to the bar. */
export function assessWinner(original: RubricResult, winner: RubricResult): { isImproved: boolean; finding: string } {
  const { isAhead, isShownBetter, finding } = compare(original, winner);
  const hasReachedBar = isAhead && winner.verdict === "UNCONFIRMED" && original.verdict !== "UNCONFIRMED";
  return { isImproved: isShownBetter || hasReachedBar, finding };
}
