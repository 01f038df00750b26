import type { Order } from "../dataset/unit.ts";
import type { Judgment } from "../judge/judgment.ts";
import { decode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

/** A unit's place in its dataset and an order, as one number: users' ids never become keys. */
export type Call = number;

export const callOf = (unitIndex: number, order: Order): Call => unitIndex * 2 + order;
export const unitIndexOf = (call: Call): number => Math.floor(call / 2);
export const orderOf = (call: Call): Order => (call % 2 === 0 ? 0 : 1);

export const judgmentLog = (run: string, judge: string): string => `runs/${run}/judgments/${judge}`;

/** Judgments taken from an earlier run are stored many to an entry, since there is no call to pay for once. */
export const reusedLog = (run: string, judge: string): string => `runs/${run}/reused/${judge}`;

export const judgmentKey = (unit: string, order: Order): string => `${order}/${unit}`;

/** Which of two judgments of one call to keep: the first answer or, if both are transport misses, the later one. */
function supersedes(candidate: Judgment, held: Judgment): boolean {
  const [isLost, heldIsLost] = [candidate, held].map(({ outcome }) => outcome.kind === "transport-miss");
  if (isLost !== heldIsLost) return !isLost;
  const isLater = (candidate.at ?? "") > (held.at ?? "");
  return isLost ? isLater : !isLater;
}

/** An entry of a log holds one judgment, or several that were stored together. */
function judgmentsIn(entry: string): Judgment[] {
  const stored = decode<Judgment | { judgments: Judgment[] }>(entry);
  return "judgments" in stored ? stored.judgments : [stored];
}

/** For a reader of very many judgments that shows none of them. A miss keeps its reply, which explains it. */
export const withoutTexts = (judgment: Judgment): Judgment =>
  judgment.outcome.kind === "verdict"
    ? { ...judgment, reply: null, promptVersion: null, outcome: { ...judgment.outcome, rationale: null } }
    : judgment;

/** One judgment per unit and order, over all executions, by `judgmentKey`. `kept` gives what to hold of each. */
export async function readJudgments(
  store: Store,
  run: string,
  judge: string,
  kept = (judgment: Judgment): Judgment => judgment,
): Promise<Map<string, Judgment>> {
  const judgments = new Map<string, Judgment>();
  for (const log of [reusedLog(run, judge), judgmentLog(run, judge)]) {
    for await (const entries of store.logs.scan(log)) {
      for (const judgment of entries.flatMap(judgmentsIn)) {
        const key = judgmentKey(judgment.unit, judgment.order);
        const held = judgments.get(key);
        if (!held || supersedes(judgment, held)) judgments.set(key, kept(judgment));
      }
    }
  }
  return judgments;
}
