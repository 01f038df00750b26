// Workflows decide and activities do: this file is replayed, so it may use no clock, no chance and no I/O.

import type { JudgeRef, RunRef } from "../judging/assignment.ts";
import type { Checkpoint } from "../judging/checkpoint.ts";
import type { Call } from "../judging/judgments.ts";
import type { CallResult } from "../judging/progress.ts";
import type { CheckRef } from "../monitor/monitor.ts";
import type { DeliveryRef } from "../notify/outbox.ts";
import type { ImprovementRef } from "../qualify/improve/improvement.ts";
import type { Stages } from "../run/activities.ts";
import { call, callMany, children, type Flow, sleep, type Workflow, type WorkflowInputs } from "./steps.ts";

/** Opens a run, has `work` judge it, and ends it with a report, or with the reason why it could not go on. */
function* asRun(ref: RunRef, work: (stages: Stages) => Flow<void>): Flow<undefined> {
  let deliveries: DeliveryRef[];
  try {
    yield* work(yield* call("openRun", ref));
    deliveries = yield* call("closeRun", ref);
  } catch (error) {
    deliveries = yield* call("failRun", { ...ref, failure: (error as Error).message });
  }
  yield* children("deliver", deliveries);
}

function* judgeInStages(stages: JudgeRef[][]): Flow<void> {
  for (const stage of stages) yield* children("judgeAll", stage);
}

/** The ceiling is measured and the bar registered before any candidate is called. */
const qualify = (ref: RunRef): Flow<undefined> =>
  asRun(ref, function* ({ reference, candidates }) {
    yield* children("judgeAll", reference);
    const { registered } = yield* call("registerBar", ref);
    if (registered) yield* judgeInStages(candidates);
  });

/** A control, a grading, or one of a monitor's runs. It has no bar, and qualifies no judge. */
const measure = (ref: RunRef): Flow<undefined> =>
  asRun(ref, function* ({ untranslated, candidates }) {
    if (untranslated) yield* children("translate", [{ ...ref, from: 0, fault: null }]);
    if (!untranslated || (yield* call("isTranslated", ref)).isTranslated) yield* judgeInStages(candidates);
  });

/** Probes one judge's deployment, then has its lanes work through the units. */
function* judgeAll(ref: JudgeRef): Flow<undefined> {
  const lanes = yield* call("openJudge", ref);
  yield* children(
    "lane",
    lanes.map((lane) => ({ ...ref, lane, wave: 0, calls: [], results: [] })),
  );
}

/** One checkpoint and one wave. It then starts anew, so that history stays the size of a wave. */
function* lane(checkpoint: Checkpoint): Flow<Checkpoint | undefined> {
  const { run, execution, judge, lane, wave } = checkpoint;
  const calls = yield* call("checkpoint", checkpoint);
  if (calls.length === 0) return undefined;
  const results = new Map<Call, CallResult>();
  // A call that found its deployment busy for minutes comes back unmade, and is sent to wait again.
  for (let open = calls; open.length > 0; open = open.filter((number) => isBusy(results.get(number)))) {
    const made = yield* call("judgeWave", { run, execution, judge, lane, wave, calls: open });
    for (const [place, result] of made.entries()) results.set(open[place] as Call, result);
  }
  return { ...checkpoint, wave: wave + 1, calls, results: [...results.values()] };
}

const isBusy = (result: CallResult | undefined): boolean => result?.kind === "not-asked" && result.reason === "busy";

/** Translates one wave and starts anew. It ends when no unit is left, or when a whole wave fails. */
function* translate(input: WorkflowInputs["translate"]): Flow<WorkflowInputs["translate"] | undefined> {
  const { run, execution, from } = input;
  const units = yield* call("nextToTranslate", input);
  const results = yield* callMany(
    "translateUnit",
    units.map((unit) => ({ run, execution, unit })),
  );
  const fault = results.find((result) => result.fault)?.fault ?? input.fault;
  if (results.some((result) => !result.fault)) return { run, execution, from: from + units.length, fault };
  yield* call("closeTranslation", { run, execution, fault });
  return undefined;
}

/** Has a rubric rewritten, with a qualification of each draft on the open units, and one of the best on the holdout. */
function* improve(ref: ImprovementRef): Flow<undefined> {
  try {
    let next = yield* call("advanceImprovement", ref);
    while (!next.isOver) {
      yield* children("qualify", next.runs);
      next = yield* call("advanceImprovement", ref);
    }
  } catch (error) {
    yield* call("endImprovement", { ...ref, status: "interrupted", failure: (error as Error).message });
  }
}

/** A baseline, or a drift check: one run, and two more if there is a drop to confirm. */
function* check(ref: CheckRef): Flow<undefined> {
  let next = yield* call("advanceCheck", ref);
  while (next.runs.length > 0) {
    yield* children("measure", next.runs);
    next = yield* call("advanceCheck", ref);
  }
  yield* children("deliver", next.deliveries);
  yield* call("releaseCheck", ref);
}

/** A few quick tries on one channel. What still waits after them is retried by the timer. */
function* deliver(ref: DeliveryRef): Flow<undefined> {
  for (const wait of [1000, 4000, null]) {
    const { tryAgain } = yield* call("sendMessage", ref);
    if (!tryAgain || wait === null) return;
    yield* sleep(wait);
  }
}

export const workflows: { [Name in keyof WorkflowInputs]: Workflow<WorkflowInputs[Name]> } = {
  qualify,
  measure,
  judgeAll,
  lane,
  translate,
  improve,
  check,
  deliver,
};
