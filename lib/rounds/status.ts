import pMap from "p-map";
import { z } from "zod";
import { raterComparisons } from "../analysis/scoring/raters.ts";
import { isLabel } from "../dataset/label.ts";
import { unitAt } from "../dataset/stored.ts";
import { rateOf } from "../stats/rate.ts";
import { krippendorffAlpha } from "../stats/reliability.ts";
import { count } from "../stats/share.ts";
import type { Store } from "../store/store.ts";
import { answerSchema, isFinished } from "./answers.ts";
import { itemsOf, type Round, roundOutlineSchema } from "./round.ts";
import { orderFor } from "./sheet.ts";
import { labelIn, needsSettling, ratersAnswers, ratingsIn, type Tally, talliesOf } from "./tally.ts";

/** Only this many units are listed, but the counts include them all. */
const MOST_LISTED = 200;

const remarkSchema = z.object({
  item: z.int().describe("The unit's number in the round."),
  unit: z.string().describe("Its id."),
  row: z.int().describe("Its row in the file, counted from 1."),
  answers: z
    .array(answerSchema.extend({ rater: z.string(), sawSwapped: z.boolean() }))
    .describe("A pair's labels name the file's sides. Its note may name them as the rater saw them."),
});
export type Remark = z.infer<typeof remarkSchema>;

export const roundSummarySchema = roundOutlineSchema.omit({ question: true }).extend({
  raters: z.array(z.object({ name: z.string(), assigned: z.int(), labelled: z.int(), skipped: z.int() })),
});
export type RoundSummary = z.infer<typeof roundSummarySchema>;

export const roundStatusSchema = roundSummarySchema.extend({
  question: roundOutlineSchema.shape.question,
  axes: z.array(
    z.object({
      axis: z.string(),
      labelled: z.int().describe("The units that have a label from this round."),
      compared: z.int().describe("The units that two or more raters labelled."),
      agreement: z
        .object({ rate: z.number(), interval: z.tuple([z.number(), z.number()]) })
        .nullable()
        .describe("Each rater against the majority of the others."),
      alpha: z.number().nullable().describe("Krippendorff's."),
    }),
  ),
  unsettled: z.int().describe("The units on which the raters split evenly, or which they only skipped."),
  toSettle: z.array(remarkSchema).describe(`The first ${MOST_LISTED} of those.`),
  noted: z.array(remarkSchema).describe(`The first ${MOST_LISTED} other units that have a note.`),
});
export type RoundStatus = z.infer<typeof roundStatusSchema>;

export async function summariseRound(store: Store, round: Round): Promise<RoundSummary> {
  const { raters, seed, question, ...outline } = round;
  const byRater = await ratersAnswers(store, round);
  const progress = raters.map(({ name }, place) => {
    const finished = [...(byRater[place]?.values() ?? [])].filter(isFinished);
    const skipped = count(finished, (answer) => answer.skipped);
    return { name, assigned: itemsOf(round, place).length, labelled: finished.length - skipped, skipped };
  });
  return { ...outline, raters: progress };
}

export function namedAnswers(round: Round, { item, answers }: Tally): Remark["answers"] {
  return round.raters.flatMap(({ name }, place) => {
    const answer = answers[place];
    return answer ? { rater: name, ...answer, sawSwapped: orderFor(round, place, item) === 1 } : [];
  });
}

function remarksOn(store: Store, round: Round, tallies: Tally[]): Promise<Remark[]> {
  async function remarkOn(tally: Tally): Promise<Remark> {
    const { id, row } = await unitAt(store, round.dataset, tally.index);
    return { item: tally.item, unit: id, row: row + 1, answers: namedAnswers(round, tally) };
  }
  return pMap(tallies.slice(0, MOST_LISTED), remarkOn, { concurrency: 4 });
}

export async function roundStatus(store: Store, round: Round): Promise<RoundStatus> {
  const { question } = round;
  const tallies = await talliesOf(store, round);
  const axes = question.axes.map(({ name }, axis) => {
    const rated = tallies.map((tally) => ({ ratings: ratingsIn(tally, axis).filter(isLabel) }));
    const comparisons = raterComparisons(rated);
    const agreement = comparisons.length > 0 ? rateOf(comparisons, ({ agrees }) => agrees) : null;
    return {
      axis: name,
      labelled: count(tallies, (tally) => labelIn(tally, axis) !== undefined),
      compared: count(rated, ({ ratings }) => ratings.length > 1),
      agreement: agreement && { rate: agreement.rate, interval: agreement.interval },
      alpha: krippendorffAlpha(rated.map(({ ratings }) => ratings)),
    };
  });
  const unsettled = tallies.filter(needsSettling);
  const noted = tallies.filter((tally) => !needsSettling(tally) && tally.answers.some((answer) => answer?.note));
  return {
    ...(await summariseRound(store, round)),
    question,
    axes,
    unsettled: unsettled.length,
    toSettle: await remarksOn(store, round, unsettled),
    noted: await remarksOn(store, round, noted),
  };
}
