// Columns such as `rater.NAME` and `rater.NAME.AXIS`. A round of labelling is saved with them.

import type { Label, LabelledUnit } from "./label.ts";
import { type AxisRatings, heldRatings, majorityLabels } from "./ratings.ts";

export interface RaterColumn {
  column: string;
  rater: string;
  axis: string;
}

export function raterColumn(rater: string, axis: string): string {
  const name = rater.replaceAll(".", "_");
  return axis === "overall" ? `rater.${name}` : `rater.${name}.${axis}`;
}

export function raterColumnsIn(columns: string[]): RaterColumn[] {
  return columns.flatMap((column) => {
    const [, rater, axis = "overall"] = /^rater\.([^.]+)(?:\.(.+))?$/is.exec(column.trim()) ?? [];
    return rater === undefined ? [] : { column, rater, axis };
  });
}

export interface NamedRaters {
  raters: string[];
  ratedAxes: string[];
  /** Gives the unit with its ratings, which `read` finds in its row. */
  rate(unit: LabelledUnit, read: (column: string) => Label | null): LabelledUnit;
}

/** With `byMajority`, the raters' majority also becomes the unit's label. */
export function namedRatersOf(columns: RaterColumn[], byMajority: boolean): NamedRaters {
  const raters = [...new Set(columns.map(({ rater }) => rater))];
  const ratedAxes = [...new Set(columns.map(({ axis }) => axis))];
  const grid = ratedAxes.map((axis) => ({
    axis,
    cells: raters.map((rater) => columns.find((one) => one.axis === axis && one.rater === rater)?.column),
  }));
  const isRating = new Set(columns.map(({ column }) => column));
  return {
    raters,
    ratedAxes,
    rate({ kept = {}, ...unit }, read) {
      const ratings = grid.map(
        ({ axis, cells }): AxisRatings => [axis, cells.map((column) => (column === undefined ? null : read(column)))],
      );
      const others = Object.entries(kept).filter(([column]) => !isRating.has(column));
      return {
        ...unit,
        ...(others.length > 0 && { kept: Object.fromEntries(others) }),
        ...(byMajority && { labels: majorityLabels(ratings) }),
        ...heldRatings(ratings),
      };
    },
  };
}
