import { mean, sampleVariance } from "simple-statistics";
import { twoSidedP } from "./intervals.ts";

/** The p-value of a one-sided t test that the mean of two or more values is below `limit`. */
export function meanIsBelow(values: number[], limit: number): number {
  const excess = mean(values) - limit;
  const variance = sampleVariance(values);
  if (variance === 0) return excess < 0 ? 0 : 1;
  const tail = twoSidedP(excess / Math.sqrt(variance / values.length), values.length) / 2;
  return excess < 0 ? tail : 1 - tail;
}
