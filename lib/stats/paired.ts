import { binomialTest } from "./binomial.ts";
import { type Clustered, clusterTotals, robustVariance } from "./clusters.ts";
import type { Interval } from "./intervals.ts";
import { criticalValue, twoSidedP } from "./intervals.ts";
import { count } from "./share.ts";

export interface Effect {
  value: number;
  interval: Interval;
  p: number;
}

export interface PairedDifference extends Effect {
  gains: number;
  losses: number;
  /** McNemar's exact test, which takes the items as independent. `p` is never below it. */
  exactP: number;
}

/** The mean of changes that are each 1, 0 or -1, over one or more items. */
export function pairedDifference<T extends Clustered>(
  items: readonly T[],
  change: (item: T) => number,
): PairedDifference {
  const n = items.length;
  const gains = count(items, (item) => change(item) > 0);
  const losses = count(items, (item) => change(item) < 0);
  const net = gains - losses;
  const value = net / n;
  const exactP = binomialTest(gains, gains + losses, 0.5);

  const totals = clusterTotals(items, change);
  const clustered = totals ? robustVariance(totals, value) : 0;
  // Agresti and Min (2005): half an item added to each cell, so that no change at all still leaves a margin.
  const independent = gains + losses + 1 - net ** 2 / (n + 2);
  const reach = criticalValue(totals?.length ?? null) * Math.sqrt(Math.max(independent, clustered));
  const clusteredP = totals && net !== 0 ? twoSidedP(net / Math.sqrt(clustered), totals.length) : 0;
  return {
    value,
    interval: [Math.max(-1, (net - reach) / (n + 2)), Math.min(1, (net + reach) / (n + 2))],
    p: Math.max(exactP, clusteredP),
    exactP,
    gains,
    losses,
  };
}
