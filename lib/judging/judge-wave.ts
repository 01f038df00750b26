import { setImmediate } from "node:timers/promises";
import pMap from "p-map";
import { digest } from "../base/digest.ts";
import type { Services } from "../host/services.ts";
import type { Judgment } from "../judge/judgment.ts";
import { decode, encode } from "../store/format.ts";
import type { Assignment, JudgeRef } from "./assignment.ts";
import type { Call } from "./judgments.ts";
import { judgmentLog } from "./judgments.ts";
import { makeCall } from "./make-call.ts";
import { logEntry } from "./pay-once.ts";
import type { CallResult } from "./progress.ts";
import { recentProgress } from "./progress.ts";
import { laneShare } from "./wave-size.ts";

/** A wave may be sent again with only those of its calls that found no turn. */
type WaveRef = JudgeRef & { lane: number; wave: number; calls: Call[] };

/** An entry of a judge's log. Those of format 1 have no `execution`. */
interface Group {
  execution: number;
  calls: Call[];
  judgments: Judgment[];
}

interface Paid {
  call: Call;
  judgment: Judgment;
}

/** Stores each judgment as it arrives. Those that arrive together, or during a write, share one write. */
function groupWriter({ store }: Services, { run, judge, execution }: JudgeRef): (paid: Paid) => Promise<void> {
  let next: { group: Paid[]; written: Promise<void> } | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  function write(group: Paid[]): Promise<void> {
    next = undefined;
    const calls = group.map(({ call }) => call);
    const entry: Group = { execution, calls, judgments: group.map(({ judgment }) => judgment) };
    return store.logs.add(judgmentLog(run, judge), `${digest(calls)}-${execution}`, encode(entry));
  }

  return (paid) => {
    if (!next) {
      const group: Paid[] = [];
      next = { group, written: Promise.all([previous, setImmediate()]).then(() => write(group)) };
      previous = next.written.catch(() => undefined);
    }
    next.group.push(paid);
    return next.written;
  };
}

/** Only a wave that was begun before can have judgments in storage, so only such a wave looks for them. */
async function storedFor({ store }: Services, ref: WaveRef): Promise<Map<Call, Judgment | undefined>> {
  const begun = logEntry(store, `runs/${ref.run}/waves`, digest([ref.judge, ref.execution, ref.lane, ref.wave]));
  const found = new Map<Call, Judgment | undefined>();
  if (!(await begun.find())) {
    await begun.save({});
    return found;
  }
  const wanted = new Set(ref.calls);
  for await (const entries of store.logs.scan(judgmentLog(ref.run, ref.judge))) {
    // What an earlier execution lost in transport is asked again. What this one lost is not.
    const groups = entries.map(decode<Group>).filter(({ execution }) => execution === ref.execution);
    for (const { calls, judgments } of groups) {
      for (const [place, call] of calls.entries()) if (wanted.has(call)) found.set(call, judgments[place]);
    }
  }
  return found;
}

async function makeCalls(services: Services, ref: WaveRef, assignment: Assignment): Promise<CallResult[]> {
  const { run, execution, judge, calls } = ref;
  const stored = await storedFor(services, ref);
  const progress = await recentProgress(services.store, ref);
  const callsPerMinute = services.models(assignment.judge).pace.perMinute(progress.tokensPerCall);
  const write = groupWriter(services, ref);
  const judgeCall = (call: Call): Promise<CallResult> =>
    makeCall(services, { run, execution, judge, call }, assignment, {
      id: `${judgmentLog(run, judge)}/${call}-${execution}`,
      find: async () => stored.get(call),
      save: (judgment) => write({ call, judgment }),
    });

  const underWay: Promise<CallResult>[] = [];
  const share = laneShare({ assignment, progress, callsPerMinute });
  const concurrency = Math.ceil(
    Math.max(assignment.judge.orders.length, share, calls.length / assignment.sharesInAWave),
  );
  try {
    return await pMap(
      calls,
      (call) => {
        const result = judgeCall(call);
        underWay.push(result);
        return result;
      },
      { concurrency },
    );
  } finally {
    // When storage fails, the retry must not start while calls of this try are still in flight.
    await Promise.allSettled(underWay);
  }
}

const running = new Map<string, Promise<CallResult[]>>();

/** One activity makes all the calls of a wave. An activity for each would cost the engine seven storage requests. */
export function judgeWave(services: Services, ref: WaveRef, assignment: Assignment): Promise<CallResult[]> {
  const id = digest(ref);
  // A second delivery joins the first.
  const wave = running.get(id) ?? makeCalls(services, ref, assignment).finally(() => running.delete(id));
  running.set(id, wave);
  return wave;
}
