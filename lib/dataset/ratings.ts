import { entry } from "../base/json.ts";
import type { DatasetSummary } from "./dataset.ts";
import type { Label, LabelledUnit } from "./label.ts";

export type RatedOutline = Pick<DatasetSummary, "axes" | "raters"> & { ratedAxes?: string[] | undefined };
type UnitRatings = Pick<LabelledUnit, "raters" | "otherRatings">;

/** The axes that a dataset's raters labelled. Their agreement says nothing about any other. */
export const ratedAxesOf = ({ axes, raters, ratedAxes }: RatedOutline): string[] =>
  ratedAxes ?? (raters.length > 0 ? [axes[0] ?? "overall"] : []);

/** Each rater's label on an axis, in the order of the dataset's `raters`. It is empty if they did not label that axis. */
export function ratingsOn(unit: UnitRatings, axis: string, dataset: RatedOutline): (Label | null)[] {
  return (axis === ratedAxesOf(dataset)[0] ? unit.raters : entry(unit.otherRatings, axis)) ?? [];
}

/** Ratings by axis, in the order of the rated axes, as a unit holds them. */
export function heldRatings([first, ...others]: [axis: string, ratings: (Label | null)[]][]): UnitRatings {
  return { ...(first && { raters: first[1] }), ...(others.length > 0 && { otherRatings: Object.fromEntries(others) }) };
}

/** A file's column for one rater's labels on one axis: `rater.NAME`, or `rater.NAME.AXIS`. */
export function raterColumn(rater: string, axis: string): string {
  const name = rater.replace(/^rater\./, "").replaceAll(".", "_");
  return axis === "overall" ? `rater.${name}` : `rater.${name}.${axis}`;
}
