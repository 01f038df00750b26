import type { JudgeRef, RunRef } from "../judging/assignment.ts";
import type { Checkpoint } from "../judging/checkpoint.ts";
import type { CheckRef } from "../monitor/monitor.ts";
import type { DeliveryRef } from "../notify/outbox.ts";
import type { ImprovementRef } from "../qualify/improve/improvement.ts";
import type { Activities, ActivityName, Returned } from "./activities.ts";

export interface WorkflowInputs {
  qualify: RunRef;
  measure: RunRef;
  judgeAll: JudgeRef;
  lane: Checkpoint;
  translate: RunRef & { from: number; fault: string | null };
  improve: ImprovementRef;
  check: CheckRef;
  deliver: DeliveryRef;
}
export type WorkflowName = keyof WorkflowInputs;

/** All that a workflow can ask of its engine. There is at least one input, and all are worked on side by side. */
export type Step =
  | { kind: "activities"; name: ActivityName; inputs: object[] }
  | { kind: "children"; name: WorkflowName; inputs: object[] }
  | { kind: "sleep"; ms: number };

export type Flow<Result> = Generator<Step, Result, unknown>;

/** A workflow that returns an input is started again with that input, and with an empty history. */
export type Workflow<Input> = (input: Input) => Flow<Input | undefined>;

type InputOf<Name extends ActivityName> = Parameters<Activities[Name]>[1];
type ResultOf<Name extends ActivityName> = Awaited<ReturnType<Activities[Name]>>;

/** For storage that fails or throttles. Calls to models are retried inside their activity. */
const RETRY_MS = [500, 2000, 8000];

export function* sleep(ms: number): Flow<void> {
  yield { kind: "sleep", ms };
}

/** An activity returns its own failure as a value, so an error that is thrown means that the host's worker died. */
function* performAll(name: ActivityName, inputs: object[]): Flow<Returned[]> {
  try {
    return (yield { kind: "activities", name, inputs }) as Returned[];
  } catch {
    return [];
  }
}

/** Every activity can be run twice with the effect of once, so those that fail are simply run again. */
export function* callMany<Name extends ActivityName>(name: Name, inputs: InputOf<Name>[]): Flow<ResultOf<Name>[]> {
  const results: ResultOf<Name>[] = [];
  let open = [...inputs.entries()];
  for (let tries = 0; open.length > 0; tries++) {
    const returned = yield* performAll(
      name,
      open.map(([, input]) => input),
    );
    let failure: string | undefined;
    for (const [place, [index]] of open.entries()) {
      const outcome = returned[place] ?? { failure: "The host failed." };
      if ("result" in outcome) results[index] = outcome.result as ResultOf<Name>;
      else failure ??= outcome.failure;
    }
    if (failure === undefined) break;
    const wait = RETRY_MS[tries];
    if (wait === undefined) throw new Error(failure);
    yield* sleep(wait);
    open = open.filter(([index]) => !(index in results));
  }
  return results;
}

export function* call<Name extends ActivityName>(name: Name, input: InputOf<Name>): Flow<ResultOf<Name>> {
  return (yield* callMany(name, [input]))[0] as ResultOf<Name>;
}

export function* children<Name extends WorkflowName>(name: Name, inputs: WorkflowInputs[Name][]): Flow<void> {
  if (inputs.length > 0) yield { kind: "children", name, inputs };
}
