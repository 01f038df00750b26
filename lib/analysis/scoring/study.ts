import { barFrom, isReference, mainAxis } from "../../spec/spec.ts";
import { fractionOf } from "../../stats/share.ts";
import type { Side } from "../comparison/paired.ts";
import type { Control, Evidence, RunEvidence } from "../evidence.ts";
import { purposeOf } from "../evidence.ts";
import { ratersCeilingOnLabelled, ratersCoverDecidingAxes } from "./ceiling.ts";
import { agrees, isValid, resultOn, type ScoredJudge, scoreJudges, withAxes } from "./score-judge.ts";
import { withoutDeciding } from "./validity.ts";

export interface ScoredControl {
  control: Control;
  run: RunEvidence;
  judges: ScoredJudge[];
}

/** A run and its controls, each scored once. */
export interface Study {
  /** Null while it waits on a ceiling, and in a run that is no qualification. */
  bar: number | null;
  /** A bar that is a fraction of the ceiling follows each axis's own ceiling. */
  barOn(axis: string): number | null;
  judges: ScoredJudge[];
  controls: ScoredControl[];
}

export function studyOf(evidence: Evidence): Study {
  const { registration, spec } = evidence;
  const qualifies = purposeOf(evidence).kind === "qualification";
  const registered = hasOwnCeiling(evidence) ? registration?.bar : undefined;
  const bar = qualifies ? (registered ?? barFrom(spec, null)) : null;
  // A recorded judge's verdicts exist before any bar does. Showing its figures would let the bar be chosen to fit.
  const awaitingBar = withoutDeciding("INCOMPLETE", "It was not scored, because the bar needs a valid ceiling first.");
  const judges = scoreJudges(evidence).map((judge) =>
    qualifies && bar === null && !isReference(judge, spec) ? withAxes(judge, judge.axes, awaitingBar) : judge,
  );
  const reference = judges.find((judge) => isReference(judge, spec));
  function barOn(axis: string): number | null {
    if (bar === null || axis === mainAxis(spec)) return bar;
    if (reference) return barFrom(spec, fractionOf(resultOn(reference, axis)?.scored ?? [], agrees)) ?? bar;
    return typeof spec.bar === "number" ? bar : (barFrom(spec, ratersCeilingOnLabelled(evidence, axis)) ?? bar);
  }
  const controls = evidence.controls.map(({ control, run }) => ({ control, run, judges: scoreJudges(run) }));
  return { bar, barOn, judges, controls };
}

/** False when the bar is a fraction of the raters' agreement, and they did not label every deciding axis. */
const hasOwnCeiling = (run: RunEvidence): boolean =>
  typeof run.spec.bar === "number" || run.spec.reference !== undefined || ratersCoverDecidingAxes(run);

/** Where the count was not recorded, each earlier attempt's judges are told apart by their names and prompts. */
export function triesOf({ name, run }: ScoredJudge): number {
  const recorded = run.tries?.find(({ judge }) => judge === name)?.count;
  const own = { judges: run.spec.judges.map((judge) => judge.name), promptHash: run.registration?.promptHash };
  const tried = [...run.earlierAttempts, own].flatMap(({ judges, promptHash }) =>
    judges.map((judge) => `${promptHash} ${judge}`),
  );
  return recorded ?? new Set(tried).size;
}

/** The same judge in a control, if it has a valid result there. */
export function counterpart(judge: ScoredJudge, { judges }: ScoredControl): ScoredJudge | undefined {
  return judges.findLast((other) => other.name === judge.name && isValid(other));
}

export function counterparts(judge: ScoredJudge, { controls }: Study, kind: Control["kind"]): ScoredJudge[] {
  return controls.filter(({ control }) => control.kind === kind).flatMap((run) => counterpart(judge, run) ?? []);
}

export const sideOf = (judge: ScoredJudge, study: Study): Side => ({
  judge,
  repeats: counterparts(judge, study, "repeat"),
});
