import { atLeast } from "./binomial.ts";
import { bootstrap } from "./bootstrap.ts";
import { type Clustered, clusterTotals, robustVariance } from "./clusters.ts";
import { criticalValue, type Interval, TAIL, wilson } from "./intervals.ts";
import { firstWhere } from "./search.ts";
import { type Share, share, total } from "./share.ts";

export interface Rate extends Share {
  interval: Interval;
}

export interface FullRate extends Rate {
  wilson: Interval;
  bootstrap: Interval;
  clusters: number | null;
}

/** A share with all that its intervals need, so that they can be drawn again at any level without the items. */
export interface ClusteredShare extends Share {
  clusters: number | null;
  /** How many items count as one independent item. */
  designEffect: number;
  /** The part of that which the clusters' sizes imply, whatever the results. */
  leastEffect: number;
}

/**
 * A few clusters cannot show how correlated their items are. So at least this, over the root of their number, is
 * assumed.
 */
const ASSUMED_CORRELATION = 0.8;

/** `value` is 1 for a hit and 0 for a loss, or the mean of several runs. With no items, the interval is 0 to 1. */
export function clusteredShareOf<T extends Clustered>(items: readonly T[], value: (item: T) => number): ClusteredShare {
  const n = items.length;
  if (n === 0) return { hits: 0, n, rate: 0, clusters: null, designEffect: 1, leastEffect: 1 };
  const counted = share(total(items, value), n);
  const totals = clusterTotals(items, value);
  // Copies are known to be one piece of evidence, so their correlation is taken as 1.
  const meanCopies = total(items, ({ copies = 1 }) => copies) / n;
  if (!totals) return { ...counted, clusters: null, designEffect: meanCopies, leastEffect: meanCopies };

  const meanSize = total(totals, (cluster) => cluster.n ** 2) / n;
  const leastEffect = Math.max(meanCopies, 1 + ((meanSize - 1) * ASSUMED_CORRELATION) / Math.sqrt(totals.length));
  const binomial = n * counted.rate * (1 - counted.rate);
  const observed = binomial > 0 ? robustVariance(totals, counted.rate) / binomial : 0;
  return { ...counted, clusters: totals.length, designEffect: Math.max(leastEffect, observed), leastEffect };
}

/** The gate interval: Wilson at the effective sample size, with t in place of z (after Korn and Graubard 1998). */
export function intervalOf({ rate, n, designEffect, clusters }: ClusteredShare, tail = TAIL): Interval {
  return wilson(rate, n / designEffect, criticalValue(clusters, tail));
}

/** A share of one or more items, with its gate interval. */
export function rateOf<T extends Clustered>(items: readonly T[], isHit: (item: T) => boolean): Rate {
  const counted = clusteredShareOf(items, (item) => Number(isHit(item)));
  return { ...share(counted.hits, counted.n), interval: intervalOf(counted) };
}

/** The same, with the two intervals that are shown beside the gate's. */
export function fullRateOf<T extends Clustered>(items: readonly T[], isHit: (item: T) => boolean): FullRate {
  const rate = rateOf(items, isHit);
  const totals = clusterTotals(items, (item) => Number(isHit(item)));
  return {
    ...rate,
    wilson: wilson(rate.rate, rate.n),
    bootstrap: bootstrap(rate, totals),
    clusters: totals?.length ?? null,
  };
}

const MOST_ITEMS = 1_000_000;
const LIKELY = 0.8;

/**
 * How many further items, at the same rate and in clusters like these, have an 80% chance of putting one end of the
 * interval past a target. It is the lower end if the rate is above the target. Null when no practical number would.
 */
export function itemsToSettle(seen: ClusteredShare, target: number, tail: number): number | null {
  const { hits, n, rate, clusters, designEffect } = seen;
  const rises = rate > target;
  const more = firstWhere(1, MOST_ITEMS, (added) => {
    const size = n + added;
    const critical = criticalValue(clusters && Math.floor((clusters * size) / n), rises ? tail : TAIL);
    // "Good" is an item that moves the interval the way that it has to go.
    const settles = (good: number): boolean => {
      const [lower, upper] = wilson((hits + (rises ? good : added - good)) / size, size / designEffect, critical);
      return rises ? lower >= target : upper < target;
    };
    const needed = firstWhere(0, added, settles);
    const independent = Math.max(1, Math.round(added / designEffect));
    return (
      needed <= added &&
      atLeast(Math.ceil((needed * independent) / added), independent, rises ? rate : 1 - rate) >= LIKELY
    );
  });
  return more > MOST_ITEMS ? null : more;
}
