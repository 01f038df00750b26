import betainc from "@stdlib/math-base-special-betainc";
import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";

export type Interval = [number, number];

/** Each tail of a 95% interval. */
export const TAIL = 0.025;
export const Z95 = 1.959963984540054;

/** Wilson (1927), with no continuity correction. `n` may be an effective size, so it need not be whole. */
export function wilson(rate: number, n: number, critical = Z95): Interval {
  if (n === 0 || critical === Infinity) return [0, 1];
  const pull = critical ** 2 / n;
  const centre = (rate + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4) / (1 + pull);
  return [rate === 0 ? 0 : centre - reach, rate === 1 ? 1 : centre + reach];
}

/**
 * The value that leaves this chance in one tail. It is z without clusters, and t with one degree of freedom fewer than
 * there are clusters. With a single cluster it is infinite, so the interval covers everything.
 */
export function criticalValue(clusters: number | null, tail = TAIL): number {
  if (clusters === null) return tail === TAIL ? Z95 : normalQuantile(1 - tail, 0, 1);
  return clusters < 2 ? Infinity : tQuantile(1 - tail, clusters - 1);
}

/** The two-sided p-value that goes with `criticalValue`. */
export function twoSidedP(statistic: number, clusters: number | null): number {
  if (clusters === null) return 2 * normalCdf(-Math.abs(statistic), 0, 1);
  if (clusters < 2) return 1;
  // The two tails of Student's t are the regularised incomplete beta function.
  const degrees = clusters - 1;
  return betainc(degrees / (degrees + statistic ** 2), degrees / 2, 0.5);
}
