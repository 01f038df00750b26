import { percent } from "../base/wording.ts";
import { isCalled } from "../judge/judge.ts";
import { decidingAxes } from "../spec/spec.ts";
import { biasesOf } from "./bias/battery.ts";
import { directionOf } from "./bias/direction.ts";
import { altTestOf } from "./comparison/alt-test.ts";
import type { Verdict } from "./schema/figures.ts";
import type { AxisReport, Conclusion, JudgeReport } from "./schema/judge.ts";
import { costOf, servedModelsOf } from "./scoring/cost.ts";
import { figuresOf, groupFigures } from "./scoring/figures.ts";
import { missesOf } from "./scoring/misses.ts";
import { type AxisResult, isValid, type ScoredJudge } from "./scoring/score-judge.ts";
import { scoreFigures } from "./scoring/scores.ts";
import { type Study, triesOf } from "./scoring/study.ts";
import { withoutDeciding } from "./scoring/validity.ts";
import { costOfAll, reportOnWork } from "./scoring/work.ts";
import { decide, worstOf } from "./verdict/decide.ts";
import { unlessOpen } from "./verdict/holdout.ts";
import { designOf, marksIn, scorecardOf } from "./verdict/scorecard.ts";

/** What depends on the other judges (`pVersusCoinAdjusted`, `againstCeiling`) is left null, for the report to add. */
export function judgeReport(judge: ScoredJudge, study: Study): JudgeReport {
  const { name, run, evidence, main } = judge;
  const axes = judge.axes.map((result) => axisReport(judge, result, study));
  const { axis, bar, scorecard, ...headline } = axes[0] as AxisReport;
  const valid = isValid(judge);
  const biases = valid ? biasesOf(judge, study) : null;
  const altTest = altTestOf(judge);
  return {
    name,
    ...headline,
    ...worstDeciding(judge, axes),
    tries: triesOf(judge),
    deployment: isCalled(judge) ? judge.deployment : null,
    counterbalanced: run.dataset.kind === "pairwise" ? judge.orders.length === 2 : null,
    units: {
      eligible: main.calls.planned / judge.orders.length,
      scored: main.answered,
      ownOutput: judge.leftOut["own-output"],
      inInstructions: judge.leftOut["in-instructions"],
    },
    pVersusCoinAdjusted: null,
    againstCeiling: null,
    misses: missesOf(judge),
    servedModels: servedModelsOf(judge),
    parameters: evidence.setup?.parameters ?? null,
    quirks: evidence.setup?.quirks ?? [],
    cost: costOf(judge),
    ...groupFigures(judge),
    axes,
    direction: valid ? directionOf(judge) : null,
    favouritism: biases?.favouritism ?? null,
    battery: biases?.battery ?? null,
    ...(altTest && { altTest }),
    ...panelFigures(judge),
  };
}

/** A panel costs what it needed of its members, and has no parameters or served model of its own. */
export function panelFigures(judge: ScoredJudge): Partial<JudgeReport> {
  if (judge.kind !== "panel" || !judge.panel) return {};
  const members = judge.panel.works.map((work) => reportOnWork(work, judge.run));
  return {
    members,
    ...(judge.rule === "cascade" && { escalated: judge.panel.escalated }),
    parameters: null,
    cost: costOfAll(members, judge.main.calls.called / judge.orders.length),
  };
}

const worstDeciding = ({ run }: ScoredJudge, axes: (Conclusion & { axis: string })[]): Conclusion =>
  worstOf(axes.filter(({ axis }) => decidingAxes(run.spec).includes(axis)));

function conclusionOn(
  judge: ScoredJudge,
  result: AxisResult,
  study: Study,
): Pick<AxisReport, keyof Conclusion | "axis" | "bar" | "scorecard"> {
  const { axis, withheld } = result;
  const bar = study.barOn(axis);
  if (withheld) return { axis, ...withheld, bar, scorecard: null };
  const scorecard = scorecardOf(marksIn(result), designOf(judge));
  const measured = `Agreement with the trusted labels is ${percent(scorecard.overall.rate)}. No bar applies to it.`;
  const conclusion =
    bar === null ? withoutDeciding("MEASURED", measured) : decide(scorecard, { bar, tries: triesOf(judge) });
  return { axis, ...unlessOpen(conclusion, judge.run), bar, scorecard };
}

export const verdictOf = (judge: ScoredJudge, study: Study): Verdict =>
  worstDeciding(
    judge,
    judge.axes.map((result) => conclusionOn(judge, result, study)),
  ).verdict;

function axisReport(judge: ScoredJudge, result: AxisResult, study: Study): AxisReport {
  return {
    ...conclusionOn(judge, result, study),
    calls: result.calls,
    ...figuresOf(judge, result),
    score: scoreFigures(judge, result),
  };
}
