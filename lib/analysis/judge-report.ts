import { entry } from "../base/json.ts";
import { isCalled } from "../judge/judge.ts";
import { count } from "../stats/share.ts";
import { biasesOf } from "./bias/battery.ts";
import { directionOf } from "./bias/direction.ts";
import type { AxisReport, JudgeReport } from "./schema/judge.ts";
import { costOf, servedModelsOf } from "./scoring/cost.ts";
import { figuresOf, groupFigures } from "./scoring/figures.ts";
import { missesOf } from "./scoring/misses.ts";
import { type AxisResult, isValid, type ScoredJudge } from "./scoring/score-judge.ts";
import { scoreFigures } from "./scoring/scores.ts";
import { type Study, withoutReference } from "./scoring/study.ts";
import { conclusionOf } from "./verdict/conclusion.ts";

/** What depends on the other judges (`pVersusCoinAdjusted`, `againstCeiling`) is left null, for the report to add. */
export function judgeReport(judge: ScoredJudge, study: Study): JudgeReport {
  const { name, run, evidence, main } = judge;
  const { bar } = study;
  const first = axisReport(judge, main, bar);
  const { axis, ...headline } = first;
  const labelled = count(run.units, (unit) => entry(unit.labels, axis) !== undefined);
  const eligible = main.calls.planned / judge.orders.length;
  const valid = isValid(judge);
  const biases = valid ? biasesOf(judge, study.judges, withoutReference(judge, study)) : null;
  return {
    name,
    ...headline,
    deployment: isCalled(judge) ? judge.deployment : null,
    counterbalanced: run.dataset.kind === "pairwise" ? judge.orders.length === 2 : null,
    units: {
      eligible,
      scored: main.answered,
      ownOutput: labelled - eligible,
    },
    pVersusCoinAdjusted: null,
    againstCeiling: null,
    misses: missesOf(judge),
    servedModels: servedModelsOf(judge),
    parameters: evidence.setup?.parameters ?? null,
    quirks: evidence.setup?.quirks ?? [],
    cost: costOf(judge),
    groups: groupFigures(judge),
    axes: [first, ...judge.axes.slice(1).map((result) => axisReport(judge, result, bar))],
    direction: valid ? directionOf(judge) : null,
    favouritism: biases?.favouritism ?? null,
    battery: biases?.battery ?? null,
  };
}

function axisReport(judge: ScoredJudge, result: AxisResult, bar: number | null): AxisReport {
  const figures = figuresOf(judge, result);
  const conclusion = result.withheld ?? conclusionOf(judge, result, bar);
  return { axis: result.axis, ...conclusion, calls: result.calls, ...figures, score: scoreFigures(judge, result) };
}
