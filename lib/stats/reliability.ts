import { sampleCorrelation, sum } from "simple-statistics";
import { count, groupBy } from "./share.ts";

/** Cohen's kappa. Null when both raters only ever give one and the same value. */
export function kappa<T>(pairs: readonly (readonly [T, T])[]): number | null {
  const seconds = groupBy(pairs, ([, second]) => second);
  const firsts = [...groupBy(pairs, ([first]) => first)];
  const byChance = sum(firsts.map(([value, { length }]) => length * (seconds.get(value)?.length ?? 0)));
  const n = pairs.length;
  return byChance === n ** 2 ? null : (n * count(pairs, ([a, b]) => a === b) - byChance) / (n ** 2 - byChance);
}

/**
 * Krippendorff's alpha (2011, "Computing Krippendorff's alpha-reliability"), from the values given to each item:
 * nominal for text, interval for numbers. Null when the values do not vary.
 */
export function krippendorffAlpha(items: readonly (readonly (string | number)[])[]): number | null {
  const pairable = items.filter((values) => values.length > 1);
  const all = pairable.flat();
  if (new Set(all).size < 2) return null;
  const observed = sum(pairable.map((values) => disagreement(values) / (values.length - 1)));
  return 1 - observed / (disagreement(all) / (all.length - 1));
}

/** The distances between all ordered pairs of values, added up without visiting each pair. */
function disagreement(values: readonly (string | number)[]): number {
  const n = values.length;
  if (values.every((value) => typeof value === "number")) {
    const mean = sum([...values]) / n;
    return 2 * n * sum(values.map((value) => (value - mean) ** 2));
  }
  return n ** 2 - sum([...groupBy(values, (value) => value).values()].map(({ length }) => length ** 2));
}

/** Null when either side does not vary. */
export function pearson(xs: number[], ys: number[]): number | null {
  const varies = (values: number[]): boolean => values.some((value) => value !== values[0]);
  return varies(xs) && varies(ys) ? sampleCorrelation(xs, ys) : null;
}

export const spearman = (xs: number[], ys: number[]): number | null => pearson(midranks(xs), midranks(ys));

/** Equal values share their mean rank. Scores are mostly ties, so this is faster than `sampleRankCorrelation`. */
function midranks(values: number[]): number[] {
  const ranks = new Map<number, number>();
  let below = 0;
  for (const [value, { length }] of [...groupBy(values, (value) => value)].sort(([a], [b]) => a - b)) {
    ranks.set(value, below + (length + 1) / 2);
    below += length;
  }
  return values.map((value) => ranks.get(value) as number);
}
