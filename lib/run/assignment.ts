import { isLabelledFor } from "../analysis/scoring/decisions.ts";
import type { Dataset } from "../dataset/stored.ts";
import { datasetsIn, unitPages } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import type { CalledJudge, SingleJudge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import { stagesOf } from "../judge/panel.ts";
import { withSameRequest } from "../judge/same-request.ts";
import type { Assignment, JudgeRef, RunRef } from "../judging/assignment.ts";
import { meterFor } from "../judging/budget.ts";
import { withoutTexts } from "../judging/judgments.ts";
import { progressIn } from "../judging/progress.ts";
import { labelsAt, readLabels } from "../labels/labels.ts";
import type { Price } from "../model/deployment.ts";
import type { Meter } from "../model/model.ts";
import { judgesOf, mainAxis } from "../spec/spec.ts";
import { stopCache } from "../store/cache.ts";
import type { Store } from "../store/store.ts";
import { answersIn, datasetOf, isJudgeAtWork, judgeAtWork } from "./answers.ts";
import type { Run } from "./run.ts";
import { instanceOf, isCurrent, runsIn } from "./run.ts";

const currentRuns = stopCache<boolean>();

export function runIsWanted(store: Store, ref: RunRef): Promise<boolean> {
  return currentRuns.read(store, instanceOf(ref), async () => isCurrent(await runsIn(store).find(ref.run), ref));
}

/** Makes a stop that this process has just stored take effect here at once. */
export const noticeStop = (store: Store): void => currentRuns.clear(store);

const brokenPanels = stopCache<boolean>();

/** A panel has no result without all its members, so the others' calls would be paid for nothing. */
function hasLostMember(store: Store, ref: RunRef): Promise<boolean> {
  return brokenPanels.read(store, instanceOf(ref), async () => {
    const members = await progressIn(store, ref.run).all();
    // The budget is shared, and stops each member by itself.
    return members.some(({ execution, halt }) => execution === ref.execution && halt && halt.reason !== "budget");
  });
}

/** Undefined for a run with no budget, which then pays for no bookkeeping. */
export const meterOf = (services: Services, run: Run, price: Price | undefined): Meter | undefined =>
  run.spec.budget && meterFor(services, run.ledger, price);

/** A grading's judge is the one that was qualified, whatever the columns of the file that it grades. */
async function calledJudgeIn(store: Store, run: Run, name: string, dataset: Dataset): Promise<CalledJudge> {
  const isGrading = run.purpose.kind === "grading";
  const { summary } = isGrading ? await datasetsIn(store).get(run.spec.dataset) : dataset;
  const judge = judgesOf(run.spec, summary).find((other) => other.name === name);
  if (!judge || !isCalled(judge)) throw new Error(`Run ${run.id} has no judge ${name} to call.`);
  return isGrading ? withSameRequest(judge, summary, dataset.summary) : judge;
}

/** A grading's waves are longer, because it has many units and its judge is already known to work. */
const SHARES_IN_A_GRADING_WAVE = 8;

/** A grading's judge is asked about every unit. Any other is asked about those with a label on a deciding axis. */
export async function assignmentIn(services: Services, run: Run, ref: JudgeRef): Promise<Assignment> {
  const { store } = services;
  const dataset = await datasetOf(store, run);
  const held = run.judges.find(({ key }) => key === ref.judge);
  if (!held) throw new Error(`Run ${run.id} has no judge ${ref.judge}.`);
  const judge = await calledJudgeIn(store, run, held.name, dataset);
  const isGrading = run.purpose.kind === "grading";
  const isPanelGrading = isGrading && run.judges.length > 1;
  const labels = await readLabels(store, dataset);
  const axis = mainAxis(run.spec);
  return {
    judge,
    dataset,
    includes: (index) => isGrading || isLabelledFor(run.spec, labelsAt(labels, index)),
    isTest: !isGrading,
    sharesInAWave: isGrading ? SHARES_IN_A_GRADING_WAVE : 1,
    axis,
    guards: run.spec.guards,
    stopRule: null,
    meter: meterOf(services, run, judge.price),
    judgesAtOnce: run.judges.length,
    // A control or a grading keeps the parameters of its qualification. A monitor's check may adapt to the deployment.
    inherited: held.inherited && { setup: held.inherited, isFixed: isGrading || run.purpose.kind === "control" },
    reuse: held.reuse,
    isWanted: async () => (await runIsWanted(store, ref)) && !(isPanelGrading && (await hasLostMember(store, ref))),
  };
}

/** Where a cascade is at work, a later stage is asked only about the units that the earlier stages are not sure of. */
export async function narrowedToStage(store: Store, run: Run, assignment: Assignment): Promise<Assignment> {
  if (!isJudgeAtWork(run)) return assignment;
  const isThisJudge = ({ name }: SingleJudge): boolean => name === assignment.judge.name;
  if (stagesOf(await judgeAtWork(store, run.spec))[0]?.some(isThisJudge)) return assignment;
  // The stage before has only just ended, and may have ended with a halt.
  brokenPanels.clear(store);
  const { answerOn } = await answersIn(store, run, withoutTexts);
  const reached = new Set<number>();
  for await (const page of unitPages(store, assignment.dataset)) {
    for (const [unit, index] of page) {
      if (answerOn(unit).consulted.some(({ single }) => isThisJudge(single))) reached.add(index);
    }
  }
  return { ...assignment, includes: (index) => reached.has(index) && assignment.includes(index) };
}
