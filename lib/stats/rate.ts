import { bootstrap } from "./bootstrap.ts";
import { type Clustered, clusterTotals, robustVariance, type Total } from "./clusters.ts";
import { criticalValue, type Interval, wilson } from "./intervals.ts";
import { firstWhere } from "./search.ts";
import { type Share, shareOf } from "./share.ts";

export interface Rate extends Share {
  interval: Interval;
}

export interface FullRate extends Rate {
  wilson: Interval;
  bootstrap: Interval;
  clusters: number | null;
}

/** A share of one or more items, with its gate interval. */
export function rateOf<T extends Clustered>(items: readonly T[], isHit: (item: T) => boolean): Rate {
  const counted = tally(items, isHit);
  return { ...counted.share, interval: gateInterval(counted) };
}

/** The same, with the two intervals that are shown beside the gate's. */
export function fullRateOf<T extends Clustered>(items: readonly T[], isHit: (item: T) => boolean): FullRate {
  const counted = tally(items, isHit);
  const { share, totals } = counted;
  return {
    ...share,
    interval: gateInterval(counted),
    wilson: wilson(share.rate, share.n),
    bootstrap: bootstrap(share, totals),
    clusters: totals?.length ?? null,
  };
}

const MOST_ITEMS = 1_000_000;

/**
 * How many further items, in clusters like these, would take the gate interval clear of a target if the rate held.
 * Null when no practical number would. The larger of the two variances keeps a rate of 1 from needing none.
 */
export function itemsToSettle<T extends Clustered>(
  items: readonly T[],
  isHit: (item: T) => boolean,
  target: number,
): number | null {
  const counted = tally(items, isHit);
  const { share, totals } = counted;
  const { n, rate } = share;
  const variance = designEffect(counted) * Math.max(rate * (1 - rate), target * (1 - target));
  const needed = firstWhere(n + 1, MOST_ITEMS, (size) => {
    const critical = criticalValue(totals && Math.floor((totals.length * size) / n));
    return critical * Math.sqrt(variance / size) < Math.abs(rate - target);
  });
  return needed > MOST_ITEMS ? null : needed - n;
}

function tally<T extends Clustered>(items: readonly T[], isHit: (item: T) => boolean): Tally {
  return {
    share: shareOf(items, isHit),
    totals: clusterTotals(items, (item) => Number(isHit(item))),
    meanCopies: items.reduce((sum, { copies = 1 }) => sum + copies, 0) / items.length,
  };
}

interface Tally {
  share: Share;
  totals: Total[] | null;
  meanCopies: number;
}

/** Wilson at the effective sample size, with t in place of z (after Korn and Graubard 1998). */
function gateInterval(counted: Tally): Interval {
  const { share, totals } = counted;
  return wilson(share.rate, share.n / designEffect(counted), criticalValue(totals?.length ?? null));
}

/**
 * Copies are known to be one piece of evidence, so they set a floor (Kish's, at a correlation of 1). Without it, a
 * few units repeated many times and all agreed on would show no variance, and pass for a large sample.
 */
function designEffect({ share: { n, rate }, totals, meanCopies }: Tally): number {
  if (totals === null || rate === 0 || rate === 1) return meanCopies;
  return Math.max(meanCopies, robustVariance(totals, rate) / (n * rate * (1 - rate)));
}
