// An answer as the fields of a form. A browser names a pair's responses as it showed them, and never learns their
// order.

import { Refusal } from "../../base/refusal.ts";
import { type Label, labelSchema, mirrored } from "../../dataset/label.ts";
import type { Order } from "../../dataset/unit.ts";
import { type Answer, type AnswerChange, NOTE_CHARS } from "../../rounds/answers.ts";
import { isOffered, type Question } from "../../rounds/question.ts";

export const labelField = (axis: number): string => `label-${axis}`;

/** Turns an answer from the file's terms into those of a page in this order, or back. */
export const inOrder = (answer: Answer, order: Order): Answer =>
  order === 0 ? answer : { ...answer, labels: answer.labels.map(mirrored) };

export function fieldsOf({ labels, skipped, note }: Answer): URLSearchParams {
  const fields = new URLSearchParams({ note });
  for (const [axis, label] of labels.entries()) if (label !== null) fields.set(labelField(axis), String(label));
  if (skipped) fields.set("skip", "1");
  return fields;
}

function labelFrom(text: string | null, question: Question): Label | null {
  if (!text?.trim()) return null;
  // Adding 0 turns -0 into the 0 that storage would give back.
  const { data: label } = labelSchema.safeParse(question.scale ? Number(text) + 0 : text);
  if (label !== undefined && isOffered(label, question)) return label;
  throw new Refusal("invalid", "That is not one of the answers that the page offers. Nothing was saved.");
}

function answerFrom(fields: URLSearchParams, question: Question): Answer {
  const skipped = fields.has("skip");
  const labels = question.axes.map((_, axis) => (skipped ? null : labelFrom(fields.get(labelField(axis)), question)));
  const note = (fields.get("note") ?? "").trim();
  if (note.length > NOTE_CHARS) throw new Refusal("invalid", `A note can have at most ${NOTE_CHARS} characters.`);
  return { labels, skipped, note };
}

/** The field `seen` holds the fields of the answer that the page showed before. */
export const changeFrom = (fields: URLSearchParams, question: Question, order: Order): AnswerChange => ({
  seen: inOrder(answerFrom(new URLSearchParams(fields.get("seen") ?? ""), question), order),
  answer: inOrder(answerFrom(fields, question), order),
});
