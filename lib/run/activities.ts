import type { Report } from "../analysis/schema/report.ts";
import { resultsIn } from "../analysis/verdict/ranking.ts";
import { VERSION } from "../base/version.ts";
import type { Services } from "../host/services.ts";
import { stagesOf } from "../judge/panel.ts";
import type { JudgeRef, RunRef } from "../judging/assignment.ts";
import { findLedger, openLedger } from "../judging/budget.ts";
import { type DeliveryRef, messageLink, postToOutbox } from "../notify/outbox.ts";
import { isReference } from "../spec/spec.ts";
import { isJudgeAtWork, judgeAtWork } from "./answers.ts";
import { noticeStop } from "./assignment.ts";
import { currentResult, resultIn } from "./reports.ts";
import { howToResume } from "./resume-command.ts";
import type { Result, RunJudge } from "./run.ts";
import { isCurrent, type Run, runsIn } from "./run.ts";

export interface Stages {
  untranslated: boolean;
  reference: JudgeRef[];
  /** Each list is judged when the one before it has ended. */
  candidates: JudgeRef[][];
}

/** Recorded judges appear in no stage: there is nothing to ask them. */
export async function openRun({ store, log }: Services, ref: RunRef): Promise<Stages> {
  const run = await runsIn(store).get(ref.run);
  if (run.spec.budget) await openLedger(store, run.ledger, run.spec.budget);
  log("info", "run started", { ...ref });
  const refsTo = (holds: (judge: RunJudge) => boolean): JudgeRef[] =>
    run.judges.filter(holds).map(({ key }) => ({ ...ref, judge: key }));
  const candidates = run.judges.filter((judge) => !isReference(judge, run.spec));
  const stages = isJudgeAtWork(run) ? stagesOf(await judgeAtWork(store, run.spec)) : [candidates];
  // A judge that is in two stages is asked only in the first, since every unit that reaches the second was asked there.
  const stageOf = ({ name }: RunJudge): number => stages.findIndex((stage) => stage.some((one) => one.name === name));
  return {
    untranslated: run.dataset === null,
    reference: refsTo((judge) => isReference(judge, run.spec)),
    candidates: stages.map((_, place) => refsTo((judge) => stageOf(judge) === place)),
  };
}

async function announce(services: Services, run: Run, ref: RunRef): Promise<DeliveryRef[]> {
  const { id, spec, status, result, failure } = run;
  services.log("info", "run ended", { ...ref, status, outcome: result?.outcome ?? null });
  if (run.notify.length === 0 || run.execution !== ref.execution) return [];
  const lines = result ? [result.headline, ...result.verdicts.map(({ judge, verdict }) => `${judge}: ${verdict}`)] : [];
  if (status === "paused") lines.push(howToResume(id, (await findLedger(services.store, run.ledger))?.budget));
  return postToOutbox(services, { owner: `runs/${id}`, id: `ended-${ref.execution}` }, run.notify, {
    title: `Run "${spec.name}" ${status}`,
    tone: result?.outcome === "pass" ? "good" : "info",
    sections: [{ heading: `Run ${id}`, lines: failure ? [failure, howToResume(id)] : lines }],
    link: await messageLink(services, "Open the run", `runs/${id}`),
    event: {
      type: "run.ended",
      data: { id, name: spec.name, status, result: await currentResult(services.store, run) },
    },
  });
}

export interface Ending {
  result: Result;
  /** Some judge has calls left to make. */
  isUnfinished: boolean;
}

export const endingOf = (report: Report): Ending => ({
  result: resultIn(report),
  isUnfinished: resultsIn(report).some(({ verdict }) => verdict === "INCOMPLETE"),
});

/** Ends the execution. `conclude` derives the result, and is done before anyone can see that the run has ended. */
export async function closeRun(
  services: Services,
  ref: RunRef,
  conclude: (services: Services, run: Run) => Promise<Ending>,
): Promise<DeliveryRef[]> {
  const { store, now } = services;
  const before = await runsIn(store).get(ref.run);
  if (before.execution !== ref.execution) return [];
  const { result, isUnfinished } = await conclude(services, before);
  // The ledger may be shared with runs that needed more than this one.
  const paused = isUnfinished && (await findLedger(store, before.ledger))?.reached;
  const run = await runsIn(store).update(ref.run, (run) => {
    if (run.execution !== ref.execution) return run;
    if (run.status === "running") run.status = paused ? "paused" : "completed";
    run.endedAt ??= now().toISOString();
    run.result = { ...result, release: VERSION };
    return run;
  });
  return announce(services, run, ref);
}

/** Ends an execution that could not go on. What it stored stays, for a resume. */
export async function failRun(services: Services, input: RunRef & { failure: string }): Promise<DeliveryRef[]> {
  const { failure, ...ref } = input;
  const run = await runsIn(services.store).update(ref.run, (run) => {
    if (isCurrent(run, ref))
      Object.assign(run, { status: "interrupted", failure, endedAt: services.now().toISOString() });
    return run;
  });
  noticeStop(services.store);
  return announce(services, run, ref);
}
