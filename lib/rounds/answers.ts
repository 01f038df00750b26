import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { labelSchema } from "../dataset/label.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import type { Question } from "./question.ts";

export const NOTE_CHARS = 1000;

/** What one person has said so far about one unit. */
export const answerSchema = z.object({
  labels: z.array(labelSchema.nullable()).describe("One for each axis that was asked about."),
  skipped: z.boolean(),
  note: z.string().max(NOTE_CHARS),
});
export type Answer = z.infer<typeof answerSchema>;

/** By item. */
export type Answers = Map<number, Answer>;

export const noAnswer = ({ axes }: Question): Answer => ({ labels: axes.map(() => null), skipped: false, note: "" });

export const isFinished = (answer: Answer | undefined): boolean =>
  answer !== undefined && (answer.skipped || !answer.labels.includes(null));

/** An answer, with the one that its sender saw in its place. */
export interface AnswerChange {
  seen: Answer;
  answer: Answer;
}

/** Nobody replaces an answer that they have not seen. A change that is sent twice is accepted twice. */
export const mayReplace = (stored: Answer | undefined, { seen, answer }: AnswerChange): boolean =>
  stored === undefined || isDeepStrictEqual(stored, seen) || isDeepStrictEqual(stored, answer);

/** Whose answers: a rater's, by their place in the round, or those with which the owner settles units. */
export type Seat = number | "owner";

/** Saving an answer rewrites one small record, and reading all of them takes few requests. */
const ITEMS_PER_RECORD = 50;

const recordsOf = (store: Store, round: string, seat: Seat): Collection<{ answers: Record<number, Answer> }> =>
  new Collection(store, `rounds/${round}/answers/${seat}`, "answer");

export async function answersOf(store: Store, round: string, seat: Seat): Promise<Answers> {
  const records = await recordsOf(store, round, seat).all();
  const entries = records.flatMap(({ answers }) => Object.entries(answers));
  return new Map(entries.map(([item, answer]) => [Number(item), answer]));
}

/** False when another answer got there first, which is then kept. */
export async function saveAnswer(
  store: Store,
  round: string,
  seat: Seat,
  item: number,
  change: AnswerChange,
): Promise<boolean> {
  const records = recordsOf(store, round, seat);
  const id = String(Math.floor(item / ITEMS_PER_RECORD));
  if (!(await records.find(id))) await records.create(id, { answers: {} });
  return records.update(id, ({ answers }) => {
    if (!mayReplace(answers[item], change)) return false;
    answers[item] = change.answer;
    return true;
  });
}
