import { unitPages } from "../dataset/stored.ts";
import { leftOutFor } from "../judge/left-out.ts";
import type { Setup } from "../model/deployment.ts";
import { estimateTokens } from "../model/exchange.ts";
import { storeCache } from "../store/cache.ts";
import { encode, readBlob } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import type { Assignment, JudgeRef } from "./assignment.ts";
import { type Call, callOf, judgmentKey, readJudgments, withoutTexts } from "./judgments.ts";
import type { Counts } from "./progress.ts";
import { type CallResult, countUnit, emptyTally, resultOf } from "./progress.ts";

export type Survey = Counts & {
  todo: Call[];
  promptTokens: number;
  /** The model behind each stored answer that named one. */
  servedModels: string[];
};

const lists = storeCache<Call[]>({ max: 64 });
const pathOf = ({ run, judge, execution }: JudgeRef): string => `runs/${run}/todo/${judge}-${execution}.json`;

/** Counts what is stored already, and lists what is missing or was lost in transport. */
export async function surveyWork(
  store: Store,
  ref: JudgeRef,
  assignment: Assignment,
  setup: Setup | null,
): Promise<Survey> {
  const { judge, dataset, includes, axis, stopRule } = assignment;
  const stored = await readJudgments(store, ref.run, ref.judge, withoutTexts);
  const leftOut = assignment.isTest ? leftOutFor(judge, setup?.servedModel ?? null) : () => false;
  const tally = emptyTally();
  const todo: Call[] = [];
  const asked: number[] = [];
  let promptTokens = 0;

  for await (const page of unitPages(store, dataset)) {
    for (const [unit, index] of page) {
      if (!includes(index) || leftOut(unit)) continue;
      const results: CallResult[] = [];
      for (const order of judge.orders) {
        const outcome = stored.get(judgmentKey(unit.id, order))?.outcome;
        if (outcome && outcome.kind !== "transport-miss") results.push(resultOf(outcome, axis));
        else todo.push(callOf(index, order));
      }
      countUnit(tally, index, results, assignment);
      promptTokens += estimateTokens(judge.template.for(unit, 0));
      asked.push(index);
    }
  }
  return {
    planned: asked.length * judge.orders.length,
    tally,
    allowedLosses: stopRule?.allowedLosses(asked) ?? null,
    todo,
    servedModels: [...stored.values()].flatMap(({ servedModel }) => servedModel ?? []),
    promptTokens: promptTokens / Math.max(1, asked.length),
  };
}

export const saveTodo = (store: Store, ref: JudgeRef, calls: Call[]): Promise<void> =>
  store.blobs.put(pathOf(ref), encode({ calls }));

export function readTodo(store: Store, ref: JudgeRef): Promise<Call[]> {
  return lists.read(store, pathOf(ref), async () => (await readBlob<{ calls: Call[] }>(store, pathOf(ref))).calls);
}
