import { median } from "simple-statistics";
import { groupBy } from "../stats/share.ts";
import type { Label } from "./label.ts";

/**
 * The label that raters settle on: the one that most of them gave, or for scores the median. It is undefined when
 * nobody gave a label, and when the vote is evenly split. A rater who gave no label has no vote.
 */
export function majorityLabel(ratings: readonly (Label | null | undefined)[]): Label | undefined {
  const given = ratings.filter((label) => label !== null && label !== undefined);
  if (given.length === 0) return undefined;
  if (given.every((label) => typeof label === "number")) return median(given);
  const [most, next] = [...groupBy(given, String).values()].sort((one, other) => other.length - one.length);
  return most?.length === next?.length ? undefined : most?.[0];
}
