import pMap from "p-map";
import { type Label, majorityLabel } from "../dataset/label.ts";
import type { Store } from "../store/store.ts";
import { type Answer, type Answers, answersOf, isFinished } from "./answers.ts";
import { drawnIn, type Round } from "./round.ts";

/** All that has been said about one of a round's units. */
export interface Tally {
  item: number;
  /** The unit's index in the dataset. */
  index: number;
  /** In the order of the round's raters. */
  answers: (Answer | undefined)[];
  /** The owner's answer, which overrides the raters'. */
  settlement: Answer | undefined;
}

export const ratersAnswers = (store: Store, { id, raters }: Round): Promise<Answers[]> =>
  pMap(raters, (_, place) => answersOf(store, id, place), { concurrency: 4 });

/** A tally for each unit about which something has been said. */
export async function talliesOf(store: Store, round: Round, byRater?: Answers[]): Promise<Tally[]> {
  const [indexes, given, settlements] = await Promise.all([
    drawnIn(store, round),
    byRater ?? ratersAnswers(store, round),
    answersOf(store, round.id, "owner"),
  ]);
  return indexes.flatMap((index, item) => {
    const [answers, settlement] = [given.map((own) => own.get(item)), settlements.get(item)];
    return settlement || answers.some(Boolean) ? { item, index, answers, settlement } : [];
  });
}

/** Each rater's label on the axis at this place in the question. */
export const ratingsIn = ({ answers }: Tally, axis: number): (Label | null)[] =>
  answers.map((answer) => answer?.labels[axis] ?? null);

/** Undefined when nobody gave a label, or the raters are evenly split and the owner has not settled it. */
export const labelIn = (tally: Tally, axis: number): Label | undefined =>
  tally.settlement?.labels[axis] ?? majorityLabel(ratingsIn(tally, axis));

/** The raters split evenly on some axis, or only skipped. Split scores have a median, but nobody gave that score. */
export function isUndecided(tally: Tally): boolean {
  const isSplit = (_: unknown, axis: number): boolean => {
    const ratings = ratingsIn(tally, axis);
    const majority = majorityLabel(ratings);
    return majority === undefined || !ratings.includes(majority);
  };
  return tally.answers.find(isFinished)?.labels.some(isSplit) ?? false;
}

export const needsSettling = (tally: Tally): boolean =>
  isUndecided(tally) && (tally.settlement?.labels.includes(null) ?? true);
