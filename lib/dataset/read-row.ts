import { sha256 } from "../base/digest.ts";
import { type Label, type LabelledUnit, majorityLabel } from "./label.ts";
import type { LabelReader } from "./label-reader.ts";
import type { Field } from "./layouts/column-names.ts";
import type { Layout } from "./layouts/layout.ts";
import { cellOf } from "./paths.ts";
import type { RowTexts } from "./row-texts.ts";
import { BadRow, cellText, type Row } from "./table.ts";
import { readText } from "./texts.ts";
import { plainText, textDigest } from "./unit.ts";

export interface RowReaders {
  labels: LabelReader;
  raters: LabelReader;
  texts(row: Row): RowTexts;
}

/** The row as a unit, whose id is the file's own or empty. Throws `BadRow`. */
export function readRow(row: Row, index: number, layout: Layout, readers: RowReaders): LabelledUnit {
  const { form, fields } = layout;
  const labels = trustedLabels(row, layout, readers);

  const name = (field: Field): string => cellText(cellOf(row, fields[field])).trim().normalize();
  const { prompt, responses } = readers.texts(row);
  const models: Field[] = form === "pair" ? ["model_a", "model_b"] : ["model_chosen", "model_rejected"];
  const unit: LabelledUnit = {
    id: name("id"),
    row: index,
    prompt,
    responses: responses.map((text, side) => {
      const model = name(models[side] ?? "model") || name("model");
      return model ? { text, model } : { text };
    }),
    labels: Object.fromEntries(labels),
  };
  for (const field of ["cluster", "group"] as const) if (name(field)) unit[field] = name(field);

  for (const field of ["context", "reference"] as const) {
    const text = readText(cellOf(row, fields[field]));
    if (plainText(text).trim() !== "") unit[field] = text;
  }
  const swapped = readLabels(row, layout.swappedLabels, readers.labels).filter(([axis]) =>
    Object.hasOwn(unit.labels, axis),
  );
  if (swapped.length > 0) unit.swappedLabels = Object.fromEntries(swapped);
  if (layout.raters.length > 0) unit.raters = layout.raters.map((column) => readers.raters.read(row, column));
  if (layout.kept.size > 0) {
    unit.kept = Object.fromEntries(Array.from(layout.kept, ([key, column]) => [key, cellText(cellOf(row, column))]));
  }
  return form === "preference" ? assignSides(unit) : unit;
}

function trustedLabels(row: Row, layout: Layout, readers: RowReaders): [string, Label][] {
  if (!layout.isSettledByRaters) return readLabels(row, layout.labels, readers.labels);
  const label = majorityLabel(layout.raters.map((column) => readers.raters.read(row, column)));
  return label === undefined ? [] : [["overall", label]];
}

function readLabels(row: Row, columns: Map<string, string>, reader: LabelReader): [string, Label][] {
  const labels: [string, Label][] = [];
  const faults: string[] = [];
  for (const [axis, column] of columns) {
    try {
      const label = reader.read(row, column);
      if (label !== null) labels.push([axis, label]);
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) throw new BadRow(faults.join("; "));
  return labels;
}

/** The chosen response comes first. A coin seeded by the texts gives it its side, or every label would be a. */
function assignSides(unit: LabelledUnit): LabelledUnit {
  const seed = textDigest(unit.prompt);
  const [chosen = "", rejected = ""] = unit.responses.map(({ text }) => sha256(seed + textDigest(text)));
  if (chosen === rejected) return { ...unit, labels: { overall: "tie" } };
  if (chosen < rejected) return { ...unit, labels: { overall: "a" } };
  return { ...unit, responses: unit.responses.toReversed(), labels: { overall: "b" } };
}

export const isUnlabelled = (row: Row, layout: Layout, readers: RowReaders): boolean =>
  layout.form !== "preference" && trustedLabels(row, layout, readers).length === 0;
