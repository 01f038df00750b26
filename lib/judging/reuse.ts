import { sha256 } from "../base/digest.ts";
import { datasetsIn, unitPages } from "../dataset/stored.ts";
import type { Order, Unit } from "../dataset/unit.ts";
import type { CalledJudge } from "../judge/judge.ts";
import type { Judgment } from "../judge/judgment.ts";
import type { ChatMessage } from "../model/exchange.ts";
import { encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import type { Assignment, JudgeRef } from "./assignment.ts";
import { judgmentKey, readJudgments, reusedLog } from "./judgments.ts";

/** The same judge's work in an earlier run. */
export interface ReuseSource {
  run: string;
  /** The key under which that run stores it. */
  judge: string;
  dataset: string;
}

/** Gives the earlier judgment that stands for a call, if there is one. */
export type EarlierAnswers = (unit: Unit, order: Order) => Judgment | undefined;

/**
 * A judgment stands for any call with the very same request, so it is found again when rows are reordered or renamed,
 * or a pair's sides are swapped. A transport miss is asked again. A parse miss is reused, because asking until a
 * reply can be read would give the judge second chances on its hardest units.
 */
export async function earlierAnswers(store: Store, source: ReuseSource, judge: CalledJudge): Promise<EarlierAnswers> {
  const { template, orders } = judge;
  // The lengths keep the messages apart. Writing them as JSON would take longer than all the rest.
  const spelt = ({ role, content }: ChatMessage): string => `${role} ${content.length} ${content}`;
  const requestOf = (unit: Unit, order: Order): string =>
    sha256(template.for(unit, order).messages.map(spelt).join(""));
  const stored = await readJudgments(store, source.run, source.judge);
  const byRequest = new Map<string, Map<string, Judgment>>();
  for await (const page of unitPages(store, await datasetsIn(store).get(source.dataset))) {
    for (const [unit] of page) {
      for (const order of orders) {
        const judgment = stored.get(judgmentKey(unit.id, order));
        if (!judgment || judgment.outcome.kind === "transport-miss") continue;
        const request = requestOf(unit, order);
        byRequest.set(request, (byRequest.get(request) ?? new Map()).set(judgmentKey(unit.id, order), judgment));
      }
    }
  }
  return (unit, order) => {
    const candidates = byRequest.get(requestOf(unit, order));
    // Copies of a unit may have been answered differently, and each keeps its own answer.
    const found = candidates?.get(judgmentKey(unit.id, order)) ?? candidates?.values().next().value;
    const taken = { unit: unit.id, order, promptVersion: template.version };
    return found && { ...found, ...taken, reusedFrom: found.reusedFrom ?? source.run };
  };
}

/** Copies what can be reused into this run, which then needs nothing of the earlier one. Gives how many it took. */
export async function copyReused(store: Store, ref: JudgeRef, assignment: Assignment): Promise<number> {
  const { reuse, judge, dataset, includes } = assignment;
  if (!reuse) return 0;
  const earlier = await earlierAnswers(store, reuse, judge);
  let taken = 0;
  for await (const page of unitPages(store, dataset)) {
    const asked = page.filter(([, index]) => includes(index));
    const judgments = asked.flatMap(([unit]) => judge.orders.flatMap((order) => earlier(unit, order) ?? []));
    if (judgments.length > 0)
      await store.logs.add(reusedLog(ref.run, ref.judge), `${page[0]?.[1]}`, encode({ judgments }));
    taken += judgments.length;
  }
  return taken;
}
