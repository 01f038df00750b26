import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { quickselect } from "simple-statistics";
import { atMost } from "./binomial.ts";
import { robustVariance, type Total } from "./clusters.ts";
import { type Interval, Z95 } from "./intervals.ts";
import { firstWhere } from "./search.ts";
import type { Share } from "./share.ts";

const SEED = 20260818;
const MOST_REPLICATES = 10_000;
const FEWEST_REPLICATES = 1000;
const MOST_DRAWS = 500_000;

/** The 95% percentile interval from resampling whole clusters, or single items when there are none. */
export function bootstrap({ n, rate }: Share, totals: readonly Total[] | null): Interval {
  if (totals === null) {
    // Resampled items give a binomial count, whose percentiles are known exactly.
    const percentile = (level: number): number => firstWhere(0, n, (hits) => atMost(hits, n, rate) >= level) / n;
    return [percentile(0.025), percentile(0.975)];
  }
  const replicates = Math.min(MOST_REPLICATES, Math.floor(MOST_DRAWS / totals.length));
  if (replicates >= FEWEST_REPLICATES) return resample(totals, replicates);
  // With this many clusters the resampled rates are nearly normal, so the normal interval is used in their place.
  const reach = (Z95 * Math.sqrt(robustVariance(totals, rate))) / n;
  return [Math.max(0, rate - reach), Math.min(1, rate + reach)];
}

function resample(totals: readonly Total[], replicates: number): Interval {
  const random = xoroshiro128plus(SEED);
  const rates: number[] = [];
  while (rates.length < replicates) {
    let hits = 0;
    let n = 0;
    for (let draw = 0; draw < totals.length; draw++) {
      const total = totals[Math.floor(((random.next() >>> 0) / 2 ** 32) * totals.length)] as Total;
      hits += total.sum;
      n += total.n;
    }
    rates.push(hits / n);
  }
  const ranked = (rank: number): number => {
    quickselect(rates, rank);
    return rates[rank] as number;
  };
  const tail = Math.floor(0.025 * replicates);
  return [ranked(tail), ranked(replicates - 1 - tail)];
}
