import { mean, rootMeanSquare } from "simple-statistics";
import { entry } from "../../base/json.ts";
import type { Scale } from "../../dataset/dataset.ts";
import { pearson, spearman } from "../../stats/reliability.ts";
import { count, shareOf } from "../../stats/share.ts";
import type { ScoreFigures } from "../schema/judge.ts";
import { passMarkOf } from "./decisions.ts";
import type { AxisResult, ScoredJudge } from "./score-judge.ts";

const MOST_BINS = 11;
const EVEN_BINS = 10;
/** A shorter scale, such as 0 to 1, would lose its shape if fractions were rounded. */
const ROUNDABLE_SPAN = 3;

export interface BinnedScores {
  labels: string[];
  units: { cluster: string | undefined; judge: number; trusted: number; judgeBin: number; trustedBin: number }[];
}

/**
 * A bin per point on a short scale of whole numbers, where a score goes to the nearest; otherwise ten of equal width.
 */
export function binnedScores({ axis, scored }: AxisResult, { min, max }: Scale): BinnedScores {
  const scores = scored.map(({ unit, cluster, answers }) => ({
    cluster,
    judge: Number(answers[0]),
    trusted: Number(entry(unit.labels, axis)),
  }));
  const byPoint =
    max - min < MOST_BINS &&
    [min, max].every(Number.isInteger) &&
    (max - min >= ROUNDABLE_SPAN || scores.every(({ judge, trusted }) => [judge, trusted].every(Number.isInteger)));
  const edge = (bin: number): number => Number((min + (bin * (max - min)) / EVEN_BINS).toPrecision(6));
  const labels = byPoint
    ? Array.from({ length: max - min + 1 }, (_, bin) => `${min + bin}`)
    : Array.from({ length: EVEN_BINS }, (_, bin) => `${edge(bin)} to ${edge(bin + 1)}`);
  const edges = labels.map((_, bin) => (byPoint ? min + bin - 0.5 : edge(bin)));
  const binOf = (score: number): number => count(edges.slice(1), (lower) => score >= lower);
  return {
    labels,
    units: scores.map((unit) => ({ ...unit, judgeBin: binOf(unit.judge), trustedBin: binOf(unit.trusted) })),
  };
}

export function scoreFigures({ run }: ScoredJudge, result: AxisResult): ScoreFigures | null {
  if (run.dataset.kind !== "score" || !run.dataset.scale || result.scored.length === 0) return null;
  const { labels, units } = binnedScores(result, run.dataset.scale);
  const judged = units.map(({ judge }) => judge);
  const trusted = units.map((unit) => unit.trusted);
  const errors = units.map((unit) => Math.abs(unit.judge - unit.trusted));
  return {
    passMark: passMarkOf(run.spec),
    ...(run.spec.lowerIsBetter && { lowerIsBetter: true }),
    judgeMean: mean(judged),
    trustedMean: mean(trusted),
    meanAbsoluteError: mean(errors),
    rootMeanSquareError: rootMeanSquare(errors),
    exact: shareOf(errors, (error) => error === 0),
    withinOne: shareOf(errors, (error) => error <= 1),
    spearman: spearman(judged, trusted),
    pearson: pearson(judged, trusted),
    histogram: labels.map((label, bin) => ({
      label,
      judge: count(units, ({ judgeBin }) => judgeBin === bin),
      trusted: count(units, ({ trustedBin }) => trustedBin === bin),
    })),
  };
}
