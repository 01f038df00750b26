import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { unitAt } from "../dataset/stored.ts";
import type { Order } from "../dataset/unit.ts";
import { transcriptOf, type UnitTranscript } from "../judge/shown.ts";
import type { Store } from "../store/store.ts";
import { type AnswerChange, type Answers, answersOf, type Seat, saveAnswer } from "./answers.ts";
import type { Question } from "./question.ts";
import { drawnIn, itemsOf, type Round } from "./round.ts";
import { isUndecided, type Tally } from "./tally.ts";

/** The units that one link asks about. The labelling page shows any sheet, whatever its answers are for. */
export interface Sheet {
  question: Question;
  /** In the order in which they are shown. */
  items: number[];
  answers(): Promise<Answers>;
  unitAt(item: number): Promise<UnitTranscript>;
  orderOf(item: number): Order;
  /** False when another answer got there first, which is then kept. */
  save(item: number, change: AnswerChange): Promise<boolean>;
}

export const noSuchItem = (): Refusal => new Refusal("not-found", "This link does not ask about that unit.");

/** Which way round a pair is shown. It is the same on every visit. */
export const shuffledOrder = ({ kind }: Question, ...seed: unknown[]): Order =>
  kind === "pairwise" && digest(seed) >= "8" ? 1 : 0;

export const orderFor = ({ question, seed }: Round, place: number, item: number): Order =>
  shuffledOrder(question, seed, place, item);

function sheetOf(store: Store, round: Round, seat: Seat): Omit<Sheet, "items" | "orderOf"> {
  const { id, dataset, question } = round;
  return {
    question,
    answers: () => answersOf(store, id, seat),
    async unitAt(item) {
      const index = (await drawnIn(store, round))[item];
      if (index === undefined) throw noSuchItem();
      return transcriptOf(await unitAt(store, dataset, index), question.columns);
    },
    save: (item, change) => saveAnswer(store, id, seat, item, change),
  };
}

export const raterSheet = (store: Store, round: Round, place: number): Sheet => ({
  ...sheetOf(store, round, place),
  items: itemsOf(round, place),
  orderOf: (item) => orderFor(round, place, item),
});

/** The owner sees pairs as the file has them, because the raters' labels are shown in those terms. */
export const ownerSheet = (store: Store, round: Round, tallies: Tally[]): Sheet => ({
  ...sheetOf(store, round, "owner"),
  items: tallies.filter((tally) => tally.settlement || isUndecided(tally)).map(({ item }) => item),
  orderOf: () => 0,
});
