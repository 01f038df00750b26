import { sha256 } from "../base/digest.ts";
import type { Label, LabelledUnit } from "./label.ts";
import type { LabelReader } from "./label-reader.ts";
import type { Field } from "./layouts/column-names.ts";
import { type Layout, responseFields } from "./layouts/layout.ts";
import { BadRow, cellOf, cellText, type Row } from "./table.ts";
import { asReply, readText, splitOpening } from "./texts.ts";
import { plainText, type Text, textDigest } from "./unit.ts";

export interface Readers {
  labels: LabelReader;
  raters: LabelReader;
}

/** The row as a unit, whose id is the file's own or empty. Throws `BadRow`. */
export function readRow(row: Row, index: number, layout: Layout, readers: Readers): LabelledUnit {
  const { form, fields } = layout;
  const labels = readLabels(row, layout.labels, readers.labels);

  const name = (field: Field): string => cellText(cellOf(row, fields[field])).trim().normalize();
  const { prompt, responses } = readTexts(row, layout);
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

function readTexts(row: Row, { form, fields }: Layout): { prompt: Text; responses: Text[] } {
  const text = (column: string | undefined): Text => {
    const cell = cellOf(row, column);
    if (column && cell === undefined) throw new BadRow(`has no ${column}`);
    return column ? readText(cell) : "";
  };
  const prompt = text(fields.prompt);
  const responses = responseFields(form).map((field) => text(fields[field]));
  if (prompt === "" && responses.every((response) => response === "")) throw new BadRow("has no text to judge");

  const [a, b] = responses;
  const mayHoldPrompt = !fields.prompt || (form === "preference" && typeof a !== "string");
  const split = mayHoldPrompt && a && b ? splitOpening(a, b) : undefined;
  return split ?? { prompt, responses: form === "preference" ? responses.map(asReply) : responses };
}

/** The chosen response comes first. A coin seeded by the texts gives it its side, or every label would be a. */
function assignSides(unit: LabelledUnit): LabelledUnit {
  const seed = textDigest(unit.prompt);
  const [chosen = "", rejected = ""] = unit.responses.map(({ text }) => sha256(seed + textDigest(text)));
  if (chosen === rejected) return { ...unit, labels: { overall: "tie" } };
  if (chosen < rejected) return { ...unit, labels: { overall: "a" } };
  return { ...unit, responses: unit.responses.toReversed(), labels: { overall: "b" } };
}

export const isUnlabelled = (row: Row, { form, labels }: Layout, reader: LabelReader): boolean =>
  form !== "preference" && readLabels(row, labels, reader).length === 0;
