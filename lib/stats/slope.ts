import { type Clustered, clusterTotals, robustVariance } from "./clusters.ts";
import { criticalValue, twoSidedP } from "./intervals.ts";
import type { Effect } from "./paired.ts";
import { groupBy, total } from "./share.ts";

export interface Point extends Clustered {
  x: number;
  /** A rate, or a difference of two. */
  y: number;
  stratum?: string;
}

/** Stands for one success and one failure not yet seen, so that a sample with no spread still has a margin. */
const UNSEEN_VARIANCE = 0.5;

/**
 * How much y rises per step of x within strata: for an x of 0 or 1, a difference of rates. Null when x never varies.
 * The variance is the larger of Mantel's (1963), which assumes no effect, and the cluster-robust one.
 */
export function slope(points: readonly Point[]): Effect | null {
  const centred: Point[] = [];
  let mantel = 0;
  for (const stratum of groupBy(points, (point) => point.stratum ?? "").values()) {
    if (stratum.length < 2) continue;
    const meanX = total(stratum, ({ x }) => x) / stratum.length;
    const meanY = total(stratum, ({ y }) => y) / stratum.length;
    for (const { x, y, cluster } of stratum) centred.push({ x: x - meanX, y: y - meanY, cluster });
    const squaresY = total(stratum, ({ y }) => (y - meanY) ** 2);
    mantel += (total(stratum, ({ x }) => (x - meanX) ** 2) * squaresY) / (stratum.length - 1);
  }
  const squaresX = total(centred, ({ x }) => x ** 2);
  if (squaresX === 0) return null;

  const value = total(centred, ({ x, y }) => x * y) / squaresX;
  const influence = ({ x, y }: Point): number => x * (y - value * x);
  const totals = clusterTotals(centred, influence);
  const robust = totals ? robustVariance(totals, 0) : total(centred, (point) => influence(point) ** 2);
  const error = Math.sqrt(Math.max(mantel, robust) + UNSEEN_VARIANCE) / squaresX;
  const clusters = totals?.length ?? null;
  const reach = criticalValue(clusters) * error;
  return {
    value,
    interval: [Math.min(value, Math.max(-1, value - reach)), Math.max(value, Math.min(1, value + reach))],
    p: twoSidedP(value / error, clusters),
  };
}
