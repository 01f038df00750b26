import { type Problem, Refusal } from "../base/refusal.ts";
import { counted, listed, quoted } from "../base/wording.ts";
import { count } from "../stats/share.ts";
import type { DatasetOptions } from "./dataset.ts";
import { specLines } from "./dataset.ts";
import { hasLabel, type LabelledUnit } from "./label.ts";
import { type LabelReader, labelReader } from "./label-reader.ts";
import { isMissing, isNumeric, labelKey, usualLabel } from "./label-spellings.ts";
import { type Layout, layoutOf } from "./layouts/layout.ts";
import { namedRatersOf, raterColumnsIn } from "./named-raters.ts";
import { cellOf, columnsWithPaths } from "./paths.ts";
import { isUnlabelled, readRow } from "./read-row.ts";
import { mergeRatings } from "./row-per-rater.ts";
import { textsReader } from "./row-texts.ts";
import { BadRow, cellText, type Row, type Table } from "./table.ts";
import type { Kind } from "./unit.ts";

export interface Reading {
  kind: Kind;
  layout: Layout;
  /** In the file's order, with the file's ids. */
  units: LabelledUnit[];
  unlabelled: LabelledUnit[];
  /** Rows with no label that cannot be read either, such as a note below the table. */
  leftOut: Row[];
  /** The axes that the raters labelled, where the file says. */
  ratedAxes?: string[];
  notes: string[];
}

export function readUnits(table: Table, options: DatasetOptions): Reading {
  const { rows } = table;
  if (rows.length === 0) {
    if (table.problems.length > 0) throw badRows(table.problems, "");
    throw new Refusal("invalid", "The dataset has no rows. It needs a header, if it is a table, and a row per unit.");
  }
  const names = [Object.values(options.columns ?? {}), options.raters ?? [], options.keep ?? []].flat();
  const layout = layoutOf(columnsWithPaths(table, names), options);
  const kind = kindOf(layout, options);
  const reader = (names: string[]): LabelReader => labelReader(rows, names, { kind, fields: layout.fields }, options);
  const labels = reader([...layout.labels.values(), ...layout.swappedLabels.values()]);
  const raters = reader(layout.raters);
  const notes = [...table.notes, ...labels.notes];

  // Columns found by their names alone may hold something else, such as the raters' initials.
  const isUnsettled = layout.raters.length > 0 && !hasSettledLabels(rows, layout);
  const areRaters = options.raters !== undefined || (isUnsettled && mostlyHoldLabels(rows, layout.raters, kind));
  const fault = areRaters ? undefined : firstRaterFault(rows, layout.raters, raters);
  notes.push(...(fault ? [notRatings(layout.raters, fault)] : raters.notes));
  if (fault) layout.raters = [];
  for (const column of layout.unused.filter((name) => !layout.kept.has(name))) layout.kept.set(column, column);

  if (isUnsettled && !fault) notes.push(settleByRaters(layout));

  const readers = { labels, raters, texts: textsReader(rows, layout) };
  const problems = [...table.problems];
  const reading: Reading = { kind, layout, units: [], unlabelled: [], leftOut: [], notes };
  const unreadable: Problem[] = [];
  rows.forEach((row, index) => {
    let lacksLabel = false;
    try {
      lacksLabel = isUnlabelled(row, layout, readers);
      reading[lacksLabel ? "unlabelled" : "units"].push(readRow(row, index, layout, readers));
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
      if (lacksLabel) reading.leftOut.push(row);
      (lacksLabel ? unreadable : problems).push({ field: row.place, message: error.message });
    }
  });
  if (problems.length > 0) throw badRows(problems, labels.advice() || (areRaters ? raters.advice() : ""));
  if (unreadable.length === rows.length) throw badRows(unreadable, "");
  refuseIfPromptIsMissed(reading);
  return withNamedRaters(withRowsOfRatersJoined(reading, rows), rows, reader);
}

const filledIn = (rows: Row[], columns: string[]): string[] =>
  columns
    .flatMap((column) => rows.map((row) => labelKey(cellText(cellOf(row, column)))))
    .filter((key) => !isMissing(key));

const hasSettledLabels = (rows: Row[], { labels }: Layout): boolean => filledIn(rows, [...labels.values()]).length > 0;

/** Where most cells are labels, one bad cell is reported as a bad row, and the columns still count as raters'. */
function mostlyHoldLabels(rows: Row[], columns: string[], kind: Kind): boolean {
  const keys = filledIn(rows, columns);
  return count(keys, (key) => isNumeric(key) || usualLabel(key, kind) !== undefined) > keys.length / 2;
}

const BY_MAJORITY = "The raters' majority is the label. Where they are evenly split, there is none.";

/** Changes the layout, and gives the note that says so. */
function settleByRaters(layout: Layout): string {
  const judge = [...layout.kept.values()].find((column) => layout.raters.includes(column));
  if (judge !== undefined) {
    const problem = { field: "dataset.raters", message: `holds ${quoted(judge)}, which is a recorded or kept column` };
    throw new Refusal("invalid", "A judge cannot be scored against a majority in which it has a vote.", [problem]);
  }
  layout.isSettledByRaters = true;
  layout.labels = new Map([["overall", layout.raters.join(", ")]]);
  return BY_MAJORITY;
}

function withRowsOfRatersJoined(reading: Reading, rows: Row[]): Reading {
  const { layout, units } = reading;
  if (!layout.raterColumn || layout.raters.length > 0 || layout.form === "preference") return reading;
  const raterOf = ({ row }: LabelledUnit): string => cellText(cellOf(rows[row] as Row, layout.raterColumn)).trim();
  const merged = mergeRatings(units, [...layout.labels.keys()], raterOf);
  if (!merged) return reading;
  const joined = `${counted(units.length, "row")} are joined into ${counted(merged.units.length, "unit")}`;
  return {
    ...reading,
    layout: { ...layout, raters: merged.raters },
    ...(merged.raters.length > 0 && { ratedAxes: [...layout.labels.keys()] }),
    units: merged.units.filter(hasLabel),
    unlabelled: [...reading.unlabelled, ...merged.units.filter((unit) => !hasLabel(unit))],
    notes: [...reading.notes, `${joined}, since ${quoted(layout.raterColumn)} names their raters. ${BY_MAJORITY}`],
  };
}

function withNamedRaters(reading: Reading, rows: Row[], readerOf: (columns: string[]) => LabelReader): Reading {
  const { layout, notes } = reading;
  const found = raterColumnsIn(layout.unused);
  if (found.length === 0 || layout.raters.length > 0 || layout.form === "preference") return reading;
  const columns = found.map(({ column }) => column);
  const reader = readerOf(columns);
  const fault = firstRaterFault(rows, columns, reader);
  const byMajority = reading.units.length === 0;
  if (fault && byMajority && mostlyHoldLabels(rows, columns, reading.kind)) {
    throw new Refusal("invalid", `A rater's label cannot be read: on ${fault}.${reader.advice()}`);
  }
  if (fault) return { ...reading, notes: [...notes, notRatings(columns, fault)] };

  const { raters, ratedAxes, rate } = namedRatersOf(found, byMajority);
  const all = [...reading.units, ...reading.unlabelled].map((unit) =>
    rate(unit, (column) => reader.read(rows[unit.row] as Row, column)),
  );
  const columnsOn = (axis: string): string => found.flatMap((one) => (one.axis === axis ? one.column : [])).join(", ");
  return {
    ...reading,
    layout: {
      ...layout,
      raters,
      labels: byMajority ? new Map(ratedAxes.map((axis) => [axis, columnsOn(axis)])) : layout.labels,
      kept: new Map([...layout.kept].filter(([name]) => !columns.includes(name))),
      unused: layout.unused.filter((name) => !columns.includes(name)),
    },
    ratedAxes,
    units: all.filter(hasLabel),
    unlabelled: all.filter((unit) => !hasLabel(unit)),
    notes: [...notes, ...reader.notes, ...(byMajority ? [BY_MAJORITY] : [])],
  };
}

const notRatings = (columns: string[], fault: string): string =>
  `${listed(columns, 5)} are not read as raters' labels: on ${fault}.`;

function kindOf({ form }: Layout, { scale }: DatasetOptions): Kind {
  if (!scale) return form === "single" ? "passfail" : "pairwise";
  if (form === "single" && scale.min < scale.max) return "score";
  const message = form === "single" ? "must have its min below its max" : "must be removed: this dataset holds pairs";
  throw new Refusal("invalid", "The spec's scale does not suit this dataset.", [{ field: "dataset.scale", message }]);
}

function firstRaterFault(rows: Row[], columns: string[], reader: LabelReader): string | undefined {
  for (const row of rows) {
    try {
      for (const column of columns) reader.read(row, column);
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
      return `${row.place}, ${error.message}`;
    }
  }
  return undefined;
}

function badRows(problems: Problem[], advice: string): Refusal {
  const position = ({ field }: Problem): number => Number(/^(?:line|row|record) (\d+)/.exec(field)?.[1] ?? 0);
  const inOrder = problems.toSorted((a, b) => position(a) - position(b));
  return new Refusal("invalid", `${counted(problems.length, "row")} of the dataset cannot be read.${advice}`, inOrder);
}

/** Judging without the prompt, because its column went unrecognised, would waste the whole run. */
function refuseIfPromptIsMissed({ layout, units, unlabelled }: Reading): void {
  const hasPrompts = [units, unlabelled].some((rows) => rows.some(({ prompt }) => prompt !== ""));
  if (hasPrompts || layout.fields.prompt !== undefined || layout.unused.length === 0) return;
  const example = specLines("columns: { prompt: YOUR_COLUMN }");
  const unused = listed(layout.unused.map(quoted), 30);
  throw new Refusal("invalid", `No prompt column was found among ${unused}. Name it, or give "" for none:${example}`, [
    { field: "dataset.columns.prompt", message: "no column was found for it" },
  ]);
}
