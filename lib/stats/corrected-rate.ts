// Estimates of the rate that trusted labels would give, from the verdicts of a judge that makes errors.

import type { Clustered } from "./clusters.ts";
import { clusterTotals, robustVariance } from "./clusters.ts";
import type { Interval } from "./intervals.ts";
import { criticalValue } from "./intervals.ts";
import type { ClusteredShare } from "./rate.ts";
import { clusteredShareOf } from "./rate.ts";
import { groupBy, total } from "./share.ts";

export interface Estimate {
  rate: number;
  interval: Interval;
}

const within = (value: number): number => Math.min(1, Math.max(0, value));

/** The share with the fewest clusters decides how far the variance can be trusted. */
function criticalFor(shares: Pick<ClusteredShare, "clusters">[]): number {
  const counts = shares.flatMap(({ clusters }) => clusters ?? []);
  return criticalValue(counts.length > 0 ? Math.min(...counts) : null);
}

/** How the judge did on the units that are labelled pass, and on those labelled fail. */
export interface ErrorRates {
  passSide: ClusteredShare;
  failSide: ClusteredShare;
}

/** A share with `added` hits and as many losses, and its variance. */
function padded({ rate, n, designEffect }: ClusteredShare, added: number): { rate: number; variance: number } {
  const size = n / designEffect + 2 * added;
  const pulled = ((rate * n) / designEffect + added) / size;
  return { rate: pulled, variance: (pulled * (1 - pulled)) / size };
}

/** How much more often the judge passes a pass than a fail. Null when its interval includes zero. */
export function separationOf({ passSide, failSide }: ErrorRates): { value: number; interval: Interval } | null {
  const [pass, fail] = [padded(passSide, 1), padded(failSide, 1)];
  const centre = pass.rate + fail.rate - 1;
  const reach = criticalFor([passSide, failSide]) * Math.sqrt(pass.variance + fail.variance);
  if (centre <= reach) return null;
  return { value: passSide.rate + failSide.rate - 1, interval: [centre - reach, Math.min(1, centre + reach)] };
}

/**
 * Rogan and Gladen's (1978) correction, with the interval of Lang and Reiczigel (2014) at the effective sample sizes.
 * Null when the judge is not shown to tell a pass from a fail, or when no true rate could give the judge's own.
 */
export function correctedRate(judged: ClusteredShare, errors: ErrorRates): Estimate | null {
  const separation = separationOf(errors);
  const critical = criticalFor([judged, errors.passSide, errors.failSide]);
  if (!separation || judged.n === 0 || critical === Infinity) return null;
  const seen = padded(judged, critical ** 2 / 2);
  const [pass, fail] = [padded(errors.passSide, 1), padded(errors.failSide, 1)];
  const gap = pass.rate + fail.rate - 1;
  const adjusted = (seen.rate + fail.rate - 1) / gap;
  const variance = seen.variance + adjusted ** 2 * pass.variance + (1 - adjusted) ** 2 * fail.variance;
  const centre = adjusted + 2 * critical ** 2 * (adjusted * pass.variance - (1 - adjusted) * fail.variance);
  const reach = (critical * Math.sqrt(variance)) / gap;
  if (centre - reach >= 1 || centre + reach <= 0) return null;
  const rate = within((judged.rate + errors.failSide.rate - 1) / separation.value);
  return { rate, interval: [Math.min(rate, within(centre - reach)), Math.max(rate, within(centre + reach))] };
}

/** The rows to which the judge gave one verdict. */
export interface Stratum {
  /** Its share of all the rows. */
  weight: number;
  labelled: number;
  /** Among the labelled rows. For pairs these are b's wins, with a tie as a half. */
  passes: number;
}

/** How much clusters add to the variance of the labelled rows, and of all the rows. */
export interface Spread {
  rows: number;
  rowsEffect: number;
  sampleEffect: number;
  /** A cluster that the judge rates high may also be one whose labels are higher than its verdicts. */
  covariance: number;
  critical: number;
}

const rateIn = ({ passes, labelled }: Stratum): number => (passes + 1) / (labelled + 2);

/** Each stratum is given one more pass and one more fail, so that a small or uniform one still has a margin. */
export function stratifiedRate(
  strata: Stratum[],
  { rows, rowsEffect, sampleEffect, covariance, critical }: Spread,
): Estimate {
  const rate = total(strata, (stratum) => stratum.weight * rateIn(stratum));
  const inside = total(
    strata,
    (stratum) => (stratum.weight ** 2 * rateIn(stratum) * (1 - rateIn(stratum))) / (stratum.labelled + 2),
  );
  const between = total(strata, (stratum) => stratum.weight * (rateIn(stratum) - rate) ** 2) / rows;
  const reach = critical * Math.sqrt(sampleEffect * inside + rowsEffect * between + 2 * covariance);
  return { rate, interval: [within(rate - reach), within(rate + reach)] };
}

export interface SampledRow extends Clustered {
  /** The judge's verdict, which is the row's stratum: 1, 0, or a half for a tie. */
  verdict: number;
  /** The trusted label in the same terms, where the row is in the random sample. */
  label: number | undefined;
}

export function strataOf(rows: SampledRow[]): Map<number, Stratum> {
  const strata = new Map<number, Stratum>();
  for (const [verdict, members] of groupBy(rows, (row) => row.verdict)) {
    const labels = members.flatMap(({ label }) => label ?? []);
    const passes = total(labels, (label) => label);
    strata.set(verdict, { weight: members.length / rows.length, labelled: labels.length, passes });
  }
  return strata;
}

/**
 * The covariance of what each cluster adds to the estimate through its verdicts, and what it adds through its labels.
 */
function covarianceOf(rows: SampledRow[], strata: Map<number, Stratum>): number {
  const rate = total([...strata.values()], (stratum) => stratum.weight * rateIn(stratum));
  return total([...groupBy(rows, ({ cluster }) => cluster).values()], (members) => {
    let [byVerdicts, byLabels] = [0, 0];
    for (const { verdict, label } of members) {
      const stratum = strata.get(verdict) as Stratum;
      byVerdicts += (rateIn(stratum) - rate) / rows.length;
      if (label !== undefined)
        byLabels += (stratum.weight * (label - stratum.passes / stratum.labelled)) / stratum.labelled;
    }
    return byVerdicts * byLabels;
  });
}

/** Within a stratum only the labels vary, so it is their departures from its mean that may be correlated. */
export function spreadOf(rows: SampledRow[], strata: Map<number, Stratum>): Spread {
  const sampled = rows.filter(({ label }) => label !== undefined);
  const departures = sampled.map(({ cluster, copies = 1, verdict, label = 0 }) => {
    const { passes = 0, labelled = 1 } = strata.get(verdict) ?? {};
    // Only some of a row's copies are in the sample.
    return { cluster, copies: 1 + ((copies - 1) * sampled.length) / rows.length, value: label - passes / labelled };
  });
  const sample = clusteredShareOf(departures, () => 0);
  const squares = total(departures, ({ value }) => value ** 2);
  const clustered = robustVariance(clusterTotals(departures, ({ value }) => value) ?? [], 0);
  const all = clusteredShareOf(rows, ({ verdict }) => verdict);
  return {
    rows: rows.length,
    rowsEffect: all.designEffect,
    sampleEffect: Math.max(sample.leastEffect, squares > 0 ? clustered / squares : 0),
    covariance: Math.max(0, covarianceOf(rows, strata)),
    critical: criticalFor([all, sample]),
  };
}

/** The estimate from a random sample of the rows, stratified by the judge's verdict. */
export function sampledRate(rows: SampledRow[]): Estimate {
  const strata = strataOf(rows);
  return stratifiedRate([...strata.values()], spreadOf(rows, strata));
}

/** The second estimate less the first, where their errors are independent (Zou and Donner 2008). */
export function differenceOf(before: Estimate, after: Estimate): { value: number; interval: Interval } {
  const value = after.rate - before.rate;
  const down = Math.hypot(after.rate - after.interval[0], before.interval[1] - before.rate);
  const up = Math.hypot(after.interval[1] - after.rate, before.rate - before.interval[0]);
  return { value, interval: [value - down, value + up] };
}
