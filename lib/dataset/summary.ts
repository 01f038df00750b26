import { byCodeUnit } from "../base/digest.ts";
import { counted, listed, quoted } from "../base/wording.ts";
import { count, countBy, fractionOf, groupBy } from "../stats/share.ts";
import { type Arrangement, hashOf } from "./arrange.ts";
import { clusterCount, duplicateCount } from "./clusters.ts";
import type { DatasetOptions, DatasetSummary } from "./dataset.ts";
import { type LabelledUnit, trustedLabel } from "./label.ts";
import { type Layout, responseFields } from "./layouts/layout.ts";
import type { Source } from "./layouts/shape.ts";
import { cellOf } from "./paths.ts";
import { ratingsOfUnlabelled } from "./ratings.ts";
import type { Reading } from "./read-units.ts";
import type { Row } from "./table.ts";
import { plainText } from "./unit.ts";

export function summarise(
  source: Source,
  reading: Reading,
  arranged: Arrangement,
  { scale, labels: spellings }: DatasetOptions,
): DatasetSummary {
  const { kind, layout } = reading;
  const { units, hash } = arranged;
  const named = layout.form === "preference" ? ["overall"] : [...layout.labels.keys()];
  const axes = named.filter((axis) => units.some(({ labels }) => Object.hasOwn(labels, axis)));
  const { raters } = layout;
  const unlabelledRatings = ratingsOfUnlabelled(reading.unlabelled, { axes, raters, ratedAxes: reading.ratedAxes });
  return {
    kind,
    shape: source.shape ?? shapeOf(layout, units.length > 0 ? units : reading.unlabelled),
    ...countsOf(units, { kind, axes }),
    axes,
    scale: scale ?? null,
    columns: columnsOf(layout, source),
    raters,
    ...(reading.ratedAxes && { ratedAxes: reading.ratedAxes }),
    kept: [...layout.kept.keys()],
    ...(layout.fields.cluster === "" && { independent: true }),
    unlabelled: reading.unlabelled.length + reading.leftOut.length,
    ...(unlabelledRatings && { unlabelledRatings }),
    spellings,
    labelledBy: source.labelledBy ?? null,
    notes: [...reading.notes, ...arranged.notes, ...clusterNotes(units, layout), ...cautions(source, reading)],
    hash,
  };
}

/** The summary of some of a dataset's labelled units, and of the ratings of some that have no label. */
export function summaryOfSome(
  whole: DatasetSummary,
  units: LabelledUnit[],
  unlabelled: LabelledUnit[],
): DatasetSummary {
  const unlabelledRatings = ratingsOfUnlabelled(unlabelled, whole);
  return { ...whole, ...countsOf(units, whole), unlabelled: 0, unlabelledRatings, hash: hashOf(units) };
}

type Counts = Pick<
  DatasetSummary,
  "units" | "balance" | "clusters" | "clustersFound" | "groups" | "duplicates" | "longerWins"
>;

function countsOf(units: LabelledUnit[], { kind, axes }: Pick<DatasetSummary, "kind" | "axes">): Counts {
  return {
    units: units.length,
    balance: Object.fromEntries(axes.map((axis) => [axis, balanceOf(units, axis)])),
    clusters: clusterCount(units),
    clustersFound: true,
    groups: groupBy(units, ({ group }) => group).size,
    duplicates: duplicateCount(units),
    longerWins: kind === "pairwise" ? longerWins(units, axes[0] ?? "overall") : null,
  };
}

function shapeOf({ form, fields }: Layout, units: LabelledUnit[]): string {
  if (form === "preference") return /preferred/i.test(fields.chosen ?? "") ? "preferred output" : "chosen/rejected";
  return !fields.prompt && units.some(({ prompt }) => prompt !== "") ? "two conversations" : "table";
}

function columnsOf({ form, fields, labels, swappedLabels }: Layout, { origins }: Source): Record<string, string> {
  const byAxis = (prefix: string, columns: Map<string, string>): [string, string][] =>
    Array.from(columns, ([axis, column]) => [axis === "overall" ? prefix : `${prefix}.${axis}`, column]);
  const entries = [
    ...Object.entries(fields).filter(([, column]) => column !== ""),
    ...byAxis(form === "pair" ? "winner" : "label", labels),
    ...byAxis("winner_swapped", swappedLabels),
  ];
  return Object.fromEntries(entries.map(([field, column]) => [field, origins?.get(column) ?? column]));
}

function balanceOf(units: LabelledUnit[], axis: string): Record<string, number> {
  const labels = units.flatMap((unit) => trustedLabel(unit, axis) ?? []);
  return Object.fromEntries([...countBy(labels, String)].sort(([a], [b]) => byCodeUnit(a, b)));
}

function longerWins(units: LabelledUnit[], axis: string): number | null {
  const outcomes = units.flatMap((unit) => {
    const label = trustedLabel(unit, axis);
    const [a = 0, b = 0] = unit.responses.map(({ text }) => plainText(text).length);
    return a !== b && (label === "a" || label === "b") ? [label === (a > b ? "a" : "b")] : [];
  });
  return fractionOf(outcomes, Boolean);
}

function clusterNotes(units: LabelledUnit[], { fields }: Layout): string[] {
  const duplicates = duplicateCount(units);
  const linked = count(units, ({ cluster, copies }) => cluster !== undefined && copies === undefined);
  return [
    duplicates > 0 && `${counted(duplicates, "duplicate")} kept. Copies of a unit count as one piece of evidence.`,
    fields.cluster === undefined &&
      linked > 0 &&
      `${counted(linked, "unit")} share an id or a prompt with another, so they are counted in clusters. ` +
        'If they are independent, give the dataset `columns: { cluster: "" }`.',
  ].filter((note) => note !== false);
}

/** What is legitimate but may be a slip in the file. */
function cautions({ table, shape }: Source, { layout, units, unlabelled, leftOut }: Reading): string[] {
  function note(what: string, rows: Row[]): string[] {
    const places = rows.map(({ place }) => place);
    return rows.length > 0 ? [`${counted(rows.length, "row")} ${what}: ${listed(places, 5)}.`] : [];
  }
  const rowsOf = (some: LabelledUnit[]): Row[] => some.flatMap(({ row }) => table.rows[row] ?? []);
  const all = [...units, ...unlabelled].sort((one, other) => one.row - other.row);
  const textColumns = [layout.fields.prompt, ...responseFields(layout.form).map((field) => layout.fields[field])];
  const hasTypedCell = (row: Row): boolean =>
    textColumns.some((column) => typeof cellOf(row, column) === "number" || cellOf(row, column) instanceof Date);
  const hasPrompts = all.some(({ prompt }) => prompt !== "");
  const noPrompt = hasPrompts ? all.filter(({ prompt }) => prompt === "") : [];
  const noResponse = all.filter(({ responses }) => responses.some(({ text }) => text === ""));
  const twins = all.filter(({ responses: [a, b] }) => a && b && plainText(a.text) === plainText(b.text));

  const notes = [
    ...note("with no label, kept but not scored", units.length > 0 ? rowsOf(unlabelled) : []),
    ...note("with no label and no readable text, left out", leftOut),
    ...note("with an empty prompt", rowsOf(noPrompt)),
    ...note("with an empty response", rowsOf(noResponse)),
    ...note("with the same response on both sides", rowsOf(twins)),
    ...note("with a number or date as text, read without its formatting", table.rows.filter(hasTypedCell)),
  ];
  if (!hasPrompts) notes.push("There are no prompts: judges see the responses alone.");
  if (!shape && layout.unused.length > 0)
    notes.push(
      `Kept, and shown only where \`show\` or a placeholder names them: ${listed(layout.unused.map(quoted), 20)}.`,
    );
  return notes;
}
