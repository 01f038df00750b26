import { isLabelledFor } from "../analysis/scoring/decisions.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import { isCalled } from "../judge/judge.ts";
import type { Assignment, JudgeRef, RunRef } from "../judging/assignment.ts";
import { meterFor } from "../judging/budget.ts";
import { labelsAt, readLabels } from "../labels/labels.ts";
import type { Price } from "../model/deployment.ts";
import type { Meter } from "../model/model.ts";
import { judgesOf, mainAxis } from "../spec/spec.ts";
import { stopCache } from "../store/cache.ts";
import type { Store } from "../store/store.ts";
import type { Run } from "./run.ts";
import { instanceOf, isCurrent, runsIn } from "./run.ts";

const currentRuns = stopCache<boolean>();

export function runIsWanted(store: Store, ref: RunRef): Promise<boolean> {
  return currentRuns.read(store, instanceOf(ref), async () => isCurrent(await runsIn(store).find(ref.run), ref));
}

/** Makes a stop that this process has just stored take effect here at once. */
export const noticeStop = (store: Store): void => currentRuns.clear(store);

/** Undefined for a run with no budget, which then pays for no bookkeeping. */
export const meterOf = (services: Services, run: Run, price: Price | undefined): Meter | undefined =>
  run.spec.budget && meterFor(services, run.ledger, price);

/** Has one of a run's judges asked about every unit that is labelled on a deciding axis. */
export async function assignmentIn(services: Services, run: Run, ref: JudgeRef): Promise<Assignment> {
  const { store } = services;
  const dataset = await datasetsIn(store).get(run.dataset ?? run.spec.dataset);
  const held = run.judges.find(({ key }) => key === ref.judge);
  const judge = judgesOf(run.spec, dataset.summary)
    .filter(isCalled)
    .find(({ name }) => name === held?.name);
  if (!held || !judge) throw new Error(`Run ${run.id} has no judge ${ref.judge}.`);
  const labels = await readLabels(store, dataset);
  const axis = mainAxis(run.spec);
  return {
    judge,
    dataset,
    includes: (index) => isLabelledFor(run.spec, labelsAt(labels, index)),
    isTest: true,
    isBatched: false,
    axis,
    guards: run.spec.guards,
    stopRule: null,
    meter: meterOf(services, run, judge.price),
    judgesAtOnce: run.judges.length,
    // A control changes one thing, so it keeps its run's parameters. A monitor's check may adapt to the deployment.
    inherited: held.inherited && { setup: held.inherited, isFixed: run.purpose.kind === "control" },
    reuse: held.reuse,
    isWanted: () => runIsWanted(store, ref),
  };
}
