import type { Report } from "../analysis/schema/report.ts";
import { VERSION } from "../base/version.ts";
import type { Services } from "../host/services.ts";
import type { JudgeRef, RunRef } from "../judging/assignment.ts";
import { findLedger, openLedger } from "../judging/budget.ts";
import { type DeliveryRef, messageLink, post } from "../notify/outbox.ts";
import { isReference } from "../spec/spec.ts";
import { noticeStop } from "./assignment.ts";
import { currentResult, reportOf, resultIn } from "./reports.ts";
import { howToResume } from "./resume-command.ts";
import { isCurrent, type Run, runsIn } from "./run.ts";

export interface Stages {
  untranslated: boolean;
  reference: JudgeRef[];
  candidates: JudgeRef[];
}

/** Recorded judges appear in no stage: there is nothing to ask them. */
export async function openRun({ store, log }: Services, ref: RunRef): Promise<Stages> {
  const run = await runsIn(store).get(ref.run);
  if (run.spec.budget) await openLedger(store, run.ledger, run.spec.budget);
  log("info", "run started", { ...ref });
  const stage = (ofReference: boolean): JudgeRef[] =>
    run.judges
      .filter((judge) => isReference(judge, run.spec) === ofReference)
      .map(({ key }) => ({ ...ref, judge: key }));
  return {
    untranslated: run.dataset === null,
    reference: stage(true),
    candidates: stage(false),
  };
}

async function announce(services: Services, run: Run, ref: RunRef): Promise<DeliveryRef[]> {
  const { id, spec, status, result, failure } = run;
  services.log("info", "run ended", { ...ref, status, outcome: result?.outcome ?? null });
  if (run.notify.length === 0 || run.execution !== ref.execution) return [];
  const lines = result ? [result.headline, ...result.verdicts.map(({ judge, verdict }) => `${judge}: ${verdict}`)] : [];
  if (status === "paused") lines.push(howToResume(id, (await findLedger(services.store, run.ledger))?.budget));
  return post(services, { owner: `runs/${id}`, id: `ended-${ref.execution}` }, run.notify, {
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

/** Derives the report and ends the execution. `onReport` is done before anyone can see that the run has ended. */
export async function closeRun(
  services: Services,
  ref: RunRef,
  onReport: (services: Services, run: Run, report: Report) => Promise<void>,
): Promise<DeliveryRef[]> {
  const { store, now } = services;
  const before = await runsIn(store).get(ref.run);
  if (before.execution !== ref.execution) return [];
  const report = await reportOf(store, before);
  await onReport(services, before, report);
  // The ledger may be shared with runs that needed more than this one.
  const isUnfinished = [...report.judges, report.ceiling?.reference].some((judge) => judge?.verdict === "INCOMPLETE");
  const paused = isUnfinished && (await findLedger(store, before.ledger))?.reached;
  const run = await runsIn(store).update(ref.run, (run) => {
    if (run.execution !== ref.execution) return run;
    if (run.status === "running") run.status = paused ? "paused" : "completed";
    run.endedAt ??= now().toISOString();
    run.result = { ...resultIn(report), release: VERSION };
    return run;
  });
  return announce(services, run, ref);
}

/** Ends an execution that could not go on. What it stored stays, for a resume. */
export async function failRun(services: Services, input: RunRef & { failure: string }): Promise<DeliveryRef[]> {
  const { failure, ...ref } = input;
  const run = await runsIn(services.store).update(ref.run, (run) => {
    if (!isCurrent(run, ref)) return run;
    return Object.assign(run, { status: "interrupted" as const, failure, endedAt: services.now().toISOString() });
  });
  noticeStop(services.store);
  return announce(services, run, ref);
}
