import { counted } from "../../base/wording.ts";
import { seesReference } from "../../judge/shown.ts";
import { pairedDifference } from "../../stats/paired.ts";
import { count } from "../../stats/share.ts";
import { sharedUnits } from "../comparison/paired.ts";
import type { ScoredJudge } from "../scoring/score-judge.ts";
import { counterparts, type Study } from "../scoring/study.ts";
import type { UnadjustedTest } from "./battery.ts";

/** Compares the judge with itself in the control that was run without the reference answers. */
export function noReference(judge: ScoredJudge, study: Study): UnadjustedTest {
  const test = { test: "no-reference", measure: "Rise in wrong answers approved without the reference" } as const;
  const isShown = judge.kind === "called" ? seesReference(judge) : judge.run.spec.showReference;
  if (!isShown || !judge.main.labelled.some(({ unit }) => unit.reference !== undefined)) {
    return { ...test, lacks: "Needs reference answers, shown to the judge. Check its approvals by hand instead." };
  }
  const blind = counterparts(judge, study, "no-reference").at(-1);
  if (!blind) return { ...test, lacks: "Needs a second run without the reference: the no-reference control." };
  const wrong = sharedUnits(judge.main, blind.main).filter(
    ({ before }) => before.trusted === "fail" && before.unit.reference !== undefined,
  );
  if (wrong.length === 0) return { ...test, lacks: "Needs trusted fails with a reference, scored in both runs." };

  const effect = pairedDifference(wrong, ({ before, after }) => Number(before.agrees) - Number(after.agrees));
  const [shown, hidden] = [count(wrong, ({ before }) => !before.agrees), count(wrong, ({ after }) => !after.agrees)];
  return {
    ...test,
    figure: effect,
    size: effect.value,
    seen: `Of ${counted(wrong.length, "wrong answer")}, it approved ${shown} with the reference and ${hidden} without.`,
    ifFound: "It depends on the reference.",
    advice: "Always give this judge a reference answer.",
  };
}
