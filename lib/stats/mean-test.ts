import betainc from "@stdlib/math-base-special-betainc";
import { mean, sampleVariance } from "simple-statistics";

/** The p-value of a one-sided t test that the mean of two or more values is below `limit`. */
export function meanIsBelow(values: number[], limit: number): number {
  const excess = mean(values) - limit;
  const variance = sampleVariance(values);
  if (variance === 0) return excess < 0 ? 0 : 1;
  const degrees = values.length - 1;
  const tSquared = (values.length * excess ** 2) / variance;
  // The two tails of Student's t are the regularised incomplete beta function.
  const tail = betainc(degrees / (degrees + tSquared), degrees / 2, 0.5) / 2;
  return excess < 0 ? tail : 1 - tail;
}
