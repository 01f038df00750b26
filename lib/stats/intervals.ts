import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { firstWhere } from "./search.ts";

export type Interval = [number, number];

export const Z95 = 1.959963984540054;

/** Wilson (1927), with no continuity correction. `n` may be an effective size, so it need not be whole. */
export function wilson(rate: number, n: number, critical = Z95): Interval {
  if (n === 0 || critical === Infinity) return [0, 1];
  const pull = critical ** 2 / n;
  const centre = (rate + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4) / (1 + pull);
  return [rate === 0 ? 0 : centre - reach, rate === 1 ? 1 : centre + reach];
}

/** The fewest hits in `n` whose lower bound reaches the target; `n + 1` when no count does. */
export function hitsToReach(target: number, n: number, critical = Z95): number {
  return firstWhere(0, n, (hits) => wilson(hits / n, n, critical)[0] >= target);
}

/** For a 95% interval: z without clusters, else t at G - 1 degrees of freedom. One cluster bounds nothing. */
export function criticalValue(clusters: number | null): number {
  if (clusters === null) return Z95;
  return clusters < 2 ? Infinity : tQuantile(0.975, clusters - 1);
}

/** The two-sided p-value that goes with `criticalValue`. */
export function twoSidedP(statistic: number, clusters: number | null): number {
  if (clusters === null) return 2 * normalCdf(-Math.abs(statistic), 0, 1);
  return clusters < 2 ? 1 : Math.max(0, 1 - centralMass(Math.abs(statistic), clusters - 1));
}

/** P(|T| < t) for whole degrees of freedom: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
function centralMass(t: number, degrees: number): number {
  const angle = Math.atan(t / Math.sqrt(degrees));
  const odd = degrees % 2;
  let series = 0;
  for (let power = odd, term = Math.cos(angle) ** odd; power <= degrees - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
}
