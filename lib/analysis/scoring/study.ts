import { barFrom, isReference } from "../../spec/spec.ts";
import type { Side } from "../comparison/paired.ts";
import type { Control, Evidence, RunEvidence } from "../evidence.ts";
import { purposeOf } from "../evidence.ts";
import { isValid, type ScoredJudge, scoreJudges } from "./score-judge.ts";
import { withhold } from "./validity.ts";

export interface ScoredControl {
  control: Control;
  run: RunEvidence;
  judges: ScoredJudge[];
}

/** A run and its controls, each scored once. */
export interface Study {
  /** Null while it waits on a ceiling, and in a run that is no qualification. */
  bar: number | null;
  judges: ScoredJudge[];
  controls: ScoredControl[];
}

export function studyOf(evidence: Evidence): Study {
  const { registration, spec } = evidence;
  const qualifies = purposeOf(evidence).kind === "qualification";
  const bar = qualifies ? (registration?.bar ?? barFrom(spec, null)) : null;
  return {
    bar,
    judges: scoreJudges(evidence).map((judge) =>
      qualifies && bar === null && !isReference(judge, spec) ? awaitingBar(judge) : judge,
    ),
    controls: evidence.controls.map(({ control, run }) => ({ control, run, judges: scoreJudges(run) })),
  };
}

/** A recorded judge's verdicts exist before any bar does. Showing its figures would let the bar be chosen to fit. */
function awaitingBar(judge: ScoredJudge): ScoredJudge {
  const withheld = withhold("INCOMPLETE", "It was not scored, because the bar needs a valid ceiling first.");
  const axes = judge.axes.map((result) => ({ ...result, withheld, labelled: [], scored: [] }));
  return { ...judge, axes, main: axes[0] ?? judge.main };
}

/** The same judge in a control, if it has a valid result there. */
export function counterpart(judge: ScoredJudge, { judges }: ScoredControl): ScoredJudge | undefined {
  return judges.findLast((other) => other.name === judge.name && isValid(other));
}

function counterparts(judge: ScoredJudge, { controls }: Study, kind: Control["kind"]): ScoredJudge[] {
  return controls.filter(({ control }) => control.kind === kind).flatMap((run) => counterpart(judge, run) ?? []);
}

export const sideOf = (judge: ScoredJudge, study: Study): Side => ({
  judge,
  repeats: counterparts(judge, study, "repeat"),
});

export const withoutReference = (judge: ScoredJudge, study: Study): ScoredJudge | undefined =>
  counterparts(judge, study, "no-reference").at(-1);
