import { counted, percent, points } from "../../base/wording.ts";
import { rateOf } from "../../stats/rate.ts";
import { groupBy, shareOf } from "../../stats/share.ts";
import type { Noise } from "../schema/comparison.ts";
import { resultOn, type ScoredJudge, type ScoredUnit } from "../scoring/score-judge.ts";

interface Repeated {
  rates: number[];
  floor: number;
  /** Each unit as every run scored it. */
  units: ScoredUnit[][];
}

/** `runs` is one judge on the same input, the original first. Null unless that and a repeat are both valid. */
function repeated(runs: ScoredJudge[], axis: string): Repeated | null {
  const results = runs.map((judge) => resultOn(judge, axis)?.scored ?? []);
  const valid = results.filter((scored) => scored.length > 0);
  if (valid.length < 2 || valid[0] !== results[0]) return null;
  const byUnit = groupBy(valid.flat(), ({ unit }) => unit.id);
  const units = [...byUnit.values()].filter(({ length }) => length === valid.length);
  if (units.length === 0) return null;
  const rates = valid.map((_, run) => shareOf(units, (times) => times[run]?.agrees === true).rate);
  return { rates, floor: Math.max(...rates) - Math.min(...rates), units };
}

export const noiseFloor = (runs: ScoredJudge[], axis: string): number | null => repeated(runs, axis)?.floor ?? null;

export function noiseOf(judge: ScoredJudge, repeats: ScoredJudge[]): Noise | null {
  const found = repeated([judge, ...repeats], judge.main.axis);
  if (!found) return null;
  const { rates, floor, units } = found;
  const instability = rateOf(
    units.map((times) => ({ cluster: times[0]?.cluster, verdicts: new Set(times.map(({ judged }) => judged)).size })),
    ({ verdicts }) => verdicts > 1,
  );
  const finding =
    `Over ${counted(rates.length, "run")} on identical input, its agreement spread over ${points(floor)}, ` +
    `and its verdict changed on ${percent(instability.rate)} of units.`;
  return { judge: judge.name, rates, floor, instability, finding };
}
