import { byCodeUnit } from "../base/digest.ts";
import { groupBy } from "../stats/share.ts";
import { type LabelledUnit, trustedLabel } from "./label.ts";
import { type AxisRatings, heldRatings, majorityLabels } from "./ratings.ts";
import { textDigest } from "./unit.ts";

/** A crowd's labels are settled too, but are not stored one by one: that would take a column for each worker. */
const MOST_RATERS = 100;

interface Rating {
  rater: string;
  unit: LabelledUnit;
}

export interface Merged {
  raters: string[];
  /** Each is made from the row of its first rater by name. It has no label where its raters are evenly split. */
  units: LabelledUnit[];
}

/** Joins the rows in which different raters labelled the same texts. Undefined where there are no such rows. */
export function mergeRatings(
  units: LabelledUnit[],
  axes: string[],
  raterOf: (unit: LabelledUnit) => string,
): Merged | undefined {
  const ratings = units.map((unit) => ({ rater: raterOf(unit), unit }));
  ratings.sort((one, other) => byCodeUnit(one.rater, other.rater) || byCodeUnit(one.unit.id, other.unit.id));
  const panels = [...groupBy(ratings, ({ unit }) => subjectOf(unit)).values()].flatMap(panelsIn);
  if (panels.length === units.length) return undefined;

  const names = [...new Set(ratings.map(({ rater }) => rater))].filter(Boolean);
  const raters = names.length <= MOST_RATERS ? names : [];
  return { raters, units: panels.map((panel) => unitOf(panel, axes, raters)).sort((a, b) => a.row - b.row) };
}

const subjectOf = ({ prompt, context = "", reference = "", responses }: LabelledUnit): string =>
  [prompt, context, reference, ...responses.flatMap(({ text, model = "" }) => [text, model])].map(textDigest).join();

/** A rater's second row on the same texts belongs to a second copy of the unit. A row with no rater stays alone. */
function panelsIn(ratings: Rating[]): Rating[][] {
  const panels: Rating[][] = [];
  for (const own of groupBy(ratings, ({ rater }) => rater || undefined).values()) {
    for (const [copy, rating] of own.entries()) panels[copy] = [...(panels[copy] ?? []), rating];
  }
  return [...panels, ...ratings.filter(({ rater }) => rater === "").map((rating) => [rating])];
}

function unitOf(panel: Rating[], axes: string[], raters: string[]): LabelledUnit {
  const [{ swappedLabels, ...first }] = panel.map(({ unit }) => unit) as [LabelledUnit];
  const said = new Map(panel.map(({ rater, unit }) => [rater, unit]));
  const ratingsBy = (units: (LabelledUnit | undefined)[]): AxisRatings[] =>
    axes.map((axis) => [axis, units.map((unit) => (unit && trustedLabel(unit, axis)) ?? null)]);
  const byRater = raters.length > 0 && heldRatings(ratingsBy(raters.map((rater) => said.get(rater))));
  const otherRows = panel.slice(1).map(({ unit }) => unit.row);
  return { ...first, otherRows, labels: majorityLabels(ratingsBy(panel.map(({ unit }) => unit))), ...byRater };
}
