import { digest } from "../../base/digest.ts";
import { Refusal } from "../../base/refusal.ts";
import { percent, shift } from "../../base/wording.ts";
import { Links } from "../../dataset/clusters.ts";
import { clusterTotals, robustVariance } from "../../stats/clusters.ts";
import type { ErrorRates } from "../../stats/corrected-rate.ts";
import { differenceOf, separationOf } from "../../stats/corrected-rate.ts";
import { criticalValue } from "../../stats/intervals.ts";
import { count, total } from "../../stats/share.ts";
import type { Grading, GradingComparison, RateChange } from "../schema/grading.ts";
import { buildGrading } from "./build-grading.ts";
import type { AxisRow } from "./estimates.ts";
import { errorsOn, isCovered, rowsOn } from "./estimates.ts";
import type { GradingEvidence } from "./evidence.ts";
import { newModelsIn } from "./evidence.ts";

type Sides<T> = [before: T, after: T];
type AxisChange = GradingComparison["axes"][number];

/**
 * The change in the judge's own rate. Rows that share a prompt are one cluster across both gradings, so the comparison
 * is paired as far as the prompts are the same, and unpaired for the rest.
 */
function judgedChange(sides: Sides<AxisRow[]>): RateChange {
  const links = new Links();
  const keyOf = (side: number, { cluster }: AxisRow, place: number): string =>
    cluster === undefined ? `${side} row ${place}` : `${side} cluster ${cluster}`;
  const beforeTopics = new Set(sides[0].map(({ topic }) => topic));
  const shared = new Set(sides[1].flatMap(({ topic }) => (topic && beforeTopics.has(topic) ? topic : [])));
  const rates = sides.map((rows) => total(rows, ({ verdict }) => verdict) / rows.length);
  const terms = sides.flatMap((rows, side) =>
    rows.map((row, place) => {
      const key = keyOf(side, row, place);
      if (row.topic && shared.has(row.topic)) links.join(key, `topic ${row.topic}`);
      return { key, pull: ((side === 0 ? -1 : 1) * (row.verdict - (rates[side] ?? 0))) / rows.length };
    }),
  );
  const clustered = terms.map(({ key, pull }) => ({ cluster: links.nameOf(key), pull }));
  const totals = clusterTotals(clustered, ({ pull }) => pull) ?? [];
  // One more changed row is allowed for on each side, so that two gradings with no variation still leave a margin.
  const variance = robustVariance(totals, 0) + total(sides, ({ length }) => 1 / length ** 2);
  // A side with few clusters bounds little, however many the other has.
  const fewest = Math.min(totals.length, ...sides.map((rows) => clusterTotals(rows, () => 0)?.length ?? rows.length));
  const [before = 0, after = 0] = rates;
  const [difference, reach] = [after - before, criticalValue(fewest) * Math.sqrt(variance)];
  return { before, after, difference, interval: [bounded(difference - reach), bounded(difference + reach)] };
}

const bounded = (difference: number): number => Math.min(1, Math.max(-1, difference));

/**
 * Two estimates that rest on the same error rates share those rates' own error, and most of it cancels. What is left
 * is the judge's change, divided by how well the judge separates passes from fails.
 */
function changeUnderSameErrors(
  sides: Sides<AxisRow[]>,
  rates: ErrorRates,
  before: number,
  after: number,
): RateChange | null {
  const separation = separationOf(rates);
  if (!separation) return null;
  const { difference, interval } = judgedChange([sides[0].filter(isCovered), sides[1].filter(isCovered)]);
  const ends = separation.interval.map((divisor) => difference / divisor);
  const centre = difference / separation.value;
  const [down, up] = [
    Math.hypot((difference - interval[0]) / separation.value, centre - Math.min(...ends)),
    Math.hypot((interval[1] - difference) / separation.value, Math.max(...ends) - centre),
  ];
  // The rows that the error rates say nothing about could have gone either way.
  const [unknownBefore = 0, unknownAfter = 0] = sides.map((rows) => 1 - count(rows, isCovered) / rows.length);
  const lower = centre - down - unknownAfter * after - unknownBefore * (1 - before);
  const upper = centre + up + unknownAfter * (1 - after) + unknownBefore * before;
  return { before, after, difference: bounded(centre), interval: [bounded(lower), bounded(upper)] };
}

function compareOn(axis: string, evidence: Sides<GradingEvidence>, results: Sides<Grading>): AxisChange | null {
  const [before, after] = results.map(({ axes }) => axes.find((own) => own.axis === axis));
  if (!before?.judged || !after?.judged) return null;
  const sides: Sides<AxisRow[]> = [rowsOn(evidence[0], axis), rowsOn(evidence[1], axis)];
  const isAnswered = ({ isMissed }: AxisRow): boolean => !isMissed;
  const judged = judgedChange([sides[0].filter(isAnswered), sides[1].filter(isAnswered)]);

  let estimate: RateChange | null = null;
  if (before.estimate && after.estimate) {
    const [earlier, later] = evidence.map((one) => errorsOn(one, axis)?.rates);
    const isByErrors = [before, after].every(({ estimate }) => estimate?.method === "qualification");
    const { value: difference, interval } = differenceOf(before.estimate, after.estimate);
    estimate =
      earlier && isByErrors && isSameJudge(evidence) && digest(earlier) === digest(later)
        ? changeUnderSameErrors(sides, earlier, before.estimate.rate, after.estimate.rate)
        : { before: before.estimate.rate, after: after.estimate.rate, difference, interval };
  }
  const [lower, upper] = (estimate ?? judged).interval;
  return { axis, judged, estimate, outcome: lower > 0 ? "higher" : upper < 0 ? "lower" : "no-difference" };
}

const isSameJudge = ([before, after]: Sides<GradingEvidence>): boolean =>
  before.qualified.judge === after.qualified.judge && digest(newModelsIn(before)) === digest(newModelsIn(after));

function headlineOf({ judged, estimate, outcome }: AxisChange, { kind }: Grading): string {
  const { before, after, difference, interval } = estimate ?? judged;
  const subject = `${estimate ? "The estimated" : "The judge's own"} ${kind === "pairwise" ? "win rate of b" : "pass rate"}`;
  const figures = `from ${percent(before)} to ${percent(after)}, a change of ${shift(difference, interval)} points`;
  return outcome === "no-difference"
    ? `No difference was detected. ${subject} went ${figures}.`
    : `${subject} ${outcome === "higher" ? "rose" : "fell"} ${figures}.`;
}

export function compareGradings(...evidence: Sides<GradingEvidence>): GradingComparison {
  const results: Sides<Grading> = [buildGrading(evidence[0]), buildGrading(evidence[1])];
  const [before, after] = results;
  const broken = results.find(({ outcome }) => outcome === "no-result");
  if (broken) throw new Refusal("conflict", `Grading ${broken.id} has no result to compare. ${broken.whyNoEstimate}`);
  const [scale, otherScale] = evidence.map(({ spec, dataset }) =>
    digest([dataset.summary.scale, spec.passMark, spec.lowerIsBetter ?? false]),
  );
  const isAlike = before.kind === after.kind && scale === otherScale;
  const axes = isAlike ? after.axes.flatMap(({ axis }) => compareOn(axis, evidence, results) ?? []) : [];
  const [main] = axes;
  if (!main)
    throw new Refusal(
      "conflict",
      "The two gradings differ in their kind, pass mark or axes, so their rates mean different things.",
    );

  const topics = new Set(evidence[0].rows.map(({ topic }) => topic));
  const sideOf = ({ id, createdAt, n, purpose }: Grading): GradingComparison["before"] => ({
    id,
    createdAt,
    n,
    judge: purpose.judge,
  });
  const unqualified = new Set(
    results.flatMap(({ pass, purpose }) => (pass.holds ? [] : `${purpose.judge} holds no PASS.`)),
  );
  return {
    before: sideOf(before),
    after: sideOf(after),
    headline: [...unqualified, headlineOf(main, after)].join(" "),
    paired: count(evidence[1].rows, ({ topic }) => topic !== undefined && topics.has(topic)),
    axes,
    warnings: [
      ...(isSameJudge(evidence)
        ? []
        : ["Two different judges graded these, so their own rates can differ where the rows do not."]),
      ...(main.estimate ? [] : ["At least one grading has no estimate, so this change includes the judge's errors."]),
    ],
  };
}
