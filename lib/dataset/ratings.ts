import { byCodeUnit } from "../base/digest.ts";
import { entry } from "../base/json.ts";
import { count, groupBy } from "../stats/share.ts";
import type { DatasetSummary } from "./dataset.ts";
import { type Label, type LabelledUnit, majorityLabel } from "./label.ts";

export type RatedOutline = Pick<DatasetSummary, "axes" | "raters" | "ratedAxes">;
export type AxisRatings = [axis: string, ratings: (Label | null)[]];
type UnitRatings = Pick<LabelledUnit, "raters" | "otherRatings">;

/** The axes that a dataset's raters labelled. Their agreement says nothing about any other. */
export const ratedAxesOf = ({ axes, raters, ratedAxes }: RatedOutline): string[] =>
  ratedAxes ?? (raters.length > 0 ? [axes[0] ?? "overall"] : []);

/**
 * Each rater's label on an axis, in the order of the dataset's `raters`. It is empty if they did not label that axis.
 */
export function ratingsOn(unit: UnitRatings, axis: string, dataset: RatedOutline): (Label | null)[] {
  return (axis === ratedAxesOf(dataset)[0] ? unit.raters : entry(unit.otherRatings, axis)) ?? [];
}

/** Ratings by axis, in the order of the rated axes, as a unit holds them. */
export function heldRatings([first, ...others]: AxisRatings[]): UnitRatings {
  return { ...(first && { raters: first[1] }), ...(others.length > 0 && { otherRatings: Object.fromEntries(others) }) };
}

/**
 * What raters said of units that have no label, where two or more did. A unit on which two raters differ gets no
 * label, so without these they would seem always to agree.
 */
export function ratingsOfUnlabelled(units: UnitRatings[], dataset: RatedOutline): DatasetSummary["unlabelledRatings"] {
  const tallies = ratedAxesOf(dataset).flatMap((axis) => {
    const shared = units
      .map((unit) => ratingsOn(unit, axis, dataset))
      .filter((ratings) => count(ratings, (rating) => rating !== null) > 1);
    return [...groupBy(shared, (ratings) => ratings.join())]
      .sort(([one], [other]) => byCodeUnit(one, other))
      .map(([, alike]) => ({ axis, ratings: alike[0] ?? [], units: alike.length }));
  });
  return tallies.length > 0 ? tallies : undefined;
}

/** The raters' majority on each axis on which they have one. */
export function majorityLabels(byAxis: AxisRatings[]): LabelledUnit["labels"] {
  const labels = byAxis.flatMap(([axis, ratings]): [string, Label][] => {
    const label = majorityLabel(ratings);
    return label === undefined ? [] : [[axis, label]];
  });
  return Object.fromEntries(labels);
}
