import type { Services } from "../host/services.ts";
import { groupBy } from "../stats/share.ts";
import type { Assignment, JudgeRef } from "./assignment.ts";
import { followCap } from "./follow-cap.ts";
import { type Call, unitIndexOf } from "./judgments.ts";
import { type CallResult, countUnit, haltFor, noticeProgress, progressIn } from "./progress.ts";
import { readTodo } from "./todo.ts";
import { waveSize } from "./wave-size.ts";

export interface Checkpoint extends JudgeRef {
  lane: number;
  /** The number of the wave that is asked for. */
  wave: number;
  /** The results of this lane's previous wave. */
  results: CallResult[];
  calls: Call[];
}

/** Counts a lane's wave, applies the guards, and claims its next calls. An empty list means that the lane is done. */
export async function checkpoint(services: Services, input: Checkpoint, assignment: Assignment): Promise<Call[]> {
  const { store, models, log } = services;
  const [todo, wanted] = await Promise.all([readTodo(store, input), assignment.isWanted()]);
  const answered = input.results.map((result, place) => ({ result, index: unitIndexOf(input.calls[place] ?? 0) }));
  const byUnit = groupBy(answered, ({ index }) => index);

  const { claim, halted, hasNewCap } = await progressIn(store, input.run).update(input.judge, (progress) => {
    const last = progress.claims[input.lane];
    if (progress.execution !== input.execution) return {};
    // A second delivery gets the first one's answer, and counts nothing.
    if (last && last.wave >= input.wave) return { claim: last };

    for (const [index, calls] of byUnit) {
      const results = calls.map(({ result }) => result);
      countUnit(progress.tally, index, results, assignment);
    }
    const hasNewCap = followCap(progress, input.results);
    const halt = progress.halt ? null : haltFor(progress, assignment.guards);
    progress.halt ??= halt;

    delete progress.claims[input.lane];
    const callsPerMinute = models(assignment.judge).pace.perMinute(progress.tokensPerCall);
    const from = progress.nextUnclaimed;
    const size = waveSize({ assignment, progress, callsPerMinute }, todo.length - from);
    progress.nextUnclaimed = wanted && !progress.halt ? Math.min(todo.length, from + size) : from;
    progress.claims[input.lane] = { wave: input.wave, from, to: progress.nextUnclaimed };
    return { claim: progress.claims[input.lane], halted: halt?.reason, hasNewCap };
  });

  if (halted || hasNewCap) noticeProgress(store);
  if (halted) log("info", "judge halted", { run: input.run, judge: input.judge, reason: halted });
  return claim ? todo.slice(claim.from, claim.to) : [];
}
