import { byCodeUnit } from "../../base/digest.ts";
import type { Estimate, SampledRow, Stratum } from "../../stats/corrected-rate.ts";
import {
  correctedRate,
  sampledRate,
  separationOf,
  spreadOf,
  strataOf,
  stratifiedRate,
} from "../../stats/corrected-rate.ts";
import { clusteredShareOf, intervalOf } from "../../stats/rate.ts";
import { count, countBy, groupBy, total } from "../../stats/share.ts";
import type { Graded, GradedAxis } from "../schema/grading.ts";
import type { Decision } from "../scoring/decisions.ts";
import { trustedDecision } from "../scoring/decisions.ts";
import type { AxisErrors, GradingEvidence, RowOutline } from "./evidence.ts";
import { newModelsIn } from "./evidence.ts";

/** A row on one axis. */
export interface AxisRow extends SampledRow, Omit<RowOutline, "decisions"> {
  isMissed: boolean;
  /** It is in the random sample, but its readers gave it no label. */
  isUnknown: boolean;
}

const VALUES: Record<Decision, number> = { pass: 1, b: 1, tie: 0.5, a: 0, fail: 0 };

/** Below this, a sample says less than the judge's error rates do. */
const FEWEST_LABELS = 20;
const MOST_SLICES = 200;
const FURTHER_LABELS = [50, 100, 200, 500, 1000];

export function rowsOn({ rows, spec, sample, dataset }: GradingEvidence, axis: string): AxisRow[] {
  const place = spec.axes.indexOf(axis);
  // Misses join an existing stratum. With a small one of their own, the interval would miss the true rate too often.
  const missedAs = dataset.summary.kind === "pairwise" ? "tie" : "fail";
  return rows.map(({ cluster, copies, group, model, topic, isOwnOutput, decisions }, index) => {
    const labels = sample.get(index);
    const trusted = labels && trustedDecision(labels, axis, spec);
    const decision = decisions[place];
    const [verdict, label] = [VALUES[decision ?? missedAs], trusted && VALUES[trusted]];
    const isUnknown = labels?.unknown?.includes(axis) ?? false;
    return { cluster, copies, group, model, topic, isOwnOutput, isMissed: !decision, isUnknown, verdict, label };
  });
}

export const errorsOn = ({ qualified }: GradingEvidence, axis: string): AxisErrors | undefined =>
  qualified.axes.find((errors) => errors.axis === axis);

/** The rows that the judge's error rates say something about. */
export const isCovered = ({ isMissed, isOwnOutput }: AxisRow): boolean => !isMissed && !isOwnOutput;

/** The estimate from the qualification alone, or the reason why there can be none. */
export function byErrorRates(rows: AxisRow[], evidence: GradingEvidence, axis: string): Estimate | string {
  const rates = errorsOn(evidence, axis)?.rates;
  if (evidence.dataset.summary.kind === "pairwise") return "A win rate can be corrected only with random labels.";
  if (newModelsIn(evidence).length > 0) return "The judge's error rates were measured on another model.";
  if (evidence.qualified.doubt) return evidence.qualified.doubt;
  if (!rates || !separationOf(rates)) return "The qualification does not show that the judge tells a pass from a fail.";
  const covered = rows.filter(isCovered);
  if (2 * covered.length < rows.length) {
    return "Most rows got no verdict or are the judge's own output, and its error rates say nothing about those.";
  }
  const corrected = correctedRate(
    clusteredShareOf(covered, ({ verdict }) => verdict),
    rates,
  );
  if (!corrected) return "The judge's error rates cannot explain its verdicts here, or the rows are all one cluster.";
  // The other rows could all be passes, or all be fails.
  const share = covered.length / rows.length;
  const [lower, upper] = corrected.interval;
  return { rate: corrected.rate, interval: [share * lower, share * upper + 1 - share] };
}

/** People skip the hard rows, which are not like the rest. So the interval allows for all of them going either way. */
function bySample(rows: AxisRow[]): Estimate {
  const known = sampledRate(rows);
  if (!rows.some(({ isUnknown }) => isUnknown)) return known;
  const supposing = (label: number): Estimate =>
    sampledRate(rows.map((row) => (row.isUnknown ? { ...row, label } : row)));
  const ends = [known, supposing(0), supposing(1)].flatMap(({ interval }) => interval);
  return { rate: known.rate, interval: [Math.min(...ends), Math.max(...ends)] };
}

function gradedOf(rows: AxisRow[], evidence: GradingEvidence, axis: string): Graded {
  const answered = clusteredShareOf(
    rows.filter(({ isMissed }) => !isMissed),
    ({ verdict }) => verdict,
  );
  const labelled = count(rows, ({ label }) => label !== undefined);
  const counts = {
    n: rows.length,
    missed: rows.length - answered.n,
    labelled,
    judged: answered.n > 0 ? { rate: answered.rate, n: answered.n, interval: intervalOf(answered) } : null,
  };
  const corrected = labelled < FEWEST_LABELS ? byErrorRates(rows, evidence, axis) : undefined;
  if (typeof corrected === "object") {
    return { ...counts, estimate: { ...corrected, method: "qualification" }, whyNoEstimate: null };
  }
  if (corrected === undefined || labelled === rows.length) {
    return { ...counts, estimate: { ...bySample(rows), method: "sample" }, whyNoEstimate: null };
  }
  const tooFew = labelled > 0 ? ` An estimate from labels takes ${FEWEST_LABELS}, and there are ${labelled}.` : "";
  return { ...counts, estimate: null, whyNoEstimate: corrected + tooFew };
}

/** The share of passes that is expected among the rows with this verdict, going by the qualification. */
function expectedRate(verdict: number, { counts }: AxisErrors, passRate: number | undefined): number {
  // The graded rows may hold many more passes than the qualification's did.
  const weightOf = (trusted: Decision): number => {
    if (passRate === undefined) return 1;
    const labelled = total(counts, (cell) => (cell.trusted === trusted ? cell.units : 0));
    return (trusted === "pass" ? passRate : 1 - passRate) / Math.max(1, labelled);
  };
  const cells = counts.filter(({ judged }) => VALUES[judged] === verdict);
  const all = total(cells, ({ trusted, units }) => weightOf(trusted) * units);
  return all > 0 ? total(cells, ({ trusted, units }) => VALUES[trusted] * weightOf(trusted) * units) / all : 0.5;
}

function moreLabelsFor(rows: AxisRow[], graded: Graded, errors: AxisErrors | undefined): GradedAxis["moreLabels"] {
  const strata = strataOf(rows);
  const spread = spreadOf(rows, strata);
  const unknown = rows.filter(({ isUnknown }) => isUnknown);
  const unknownBy = countBy(unknown, ({ verdict }) => verdict);
  const unread = rows.length - graded.labelled - unknown.length;
  const sizes = new Set(FURTHER_LABELS.map((labels) => Math.min(labels, unread)).filter((labels) => labels > 0));
  return [...sizes].map((labels) => {
    const grown = Array.from(strata, ([verdict, { weight, labelled, passes }]) => {
      const rate =
        graded.estimate?.method === "sample" || !errors
          ? (passes + 0.5) / (labelled + 1)
          : expectedRate(verdict, errors, graded.estimate?.rate);
      // Raters are expected to go on skipping as many rows as they have so far.
      const skipped = unknownBy.get(verdict) ?? 0;
      const skips = (weight * labels * skipped) / Math.max(1, labelled + skipped);
      const given = weight * labels - skips;
      return { weight, labelled: labelled + given, passes: passes + rate * given, unknown: skipped + skips };
    });
    // The more of the rows are labelled, the more of the labels share a cluster.
    const crowding = 1 + ((spread.rowsEffect - 1) * (graded.labelled + labels)) / rows.length;
    const crowded = { ...spread, sampleEffect: Math.max(spread.sampleEffect, crowding) };
    const supposing = (label: number): Stratum[] =>
      grown.map(({ weight, labelled, passes, unknown }) => ({
        weight,
        labelled: labelled + unknown,
        passes: passes + label * unknown,
      }));
    const ends = [grown, supposing(0), supposing(1)].flatMap((one) => stratifiedRate(one, crowded).interval);
    return { labels, halfWidth: (Math.max(...ends) - Math.min(...ends)) / 2 };
  });
}

export function gradedAxis(evidence: GradingEvidence, axis: string): GradedAxis {
  if (evidence.withheld) {
    const nothing = { missed: 0, labelled: 0, judged: null, estimate: null, groups: {}, models: {}, moreLabels: [] };
    return { axis, n: evidence.dataset.size, ...nothing, whyNoEstimate: evidence.withheld };
  }
  const rows = rowsOn(evidence, axis);
  function slicesBy(field: "group" | "model"): Record<string, Graded> {
    if (rows.every((row) => row[field] === undefined)) return {};
    const largestFirst = [...groupBy(rows, (row) => row[field] ?? `(no ${field})`)].sort(
      ([name, one], [otherName, other]) => other.length - one.length || byCodeUnit(name, otherName),
    );
    const shown = largestFirst.slice(0, MOST_SLICES);
    return Object.fromEntries(shown.map(([name, members]) => [name, gradedOf(members, evidence, axis)]));
  }
  const graded = gradedOf(rows, evidence, axis);
  return {
    axis,
    ...graded,
    groups: slicesBy("group"),
    models: slicesBy("model"),
    moreLabels: moreLabelsFor(rows, graded, errorsOn(evidence, axis)),
  };
}
