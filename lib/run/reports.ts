import pMap from "p-map";
import { buildReport } from "../analysis/build-report.ts";
import type { Evidence } from "../analysis/evidence.ts";
import type { JudgeReport } from "../analysis/schema/judge.ts";
import type { Report } from "../analysis/schema/report.ts";
import { reportSchema } from "../analysis/schema/report.ts";
import { canBeCalled, resultsIn } from "../analysis/verdict/ranking.ts";
import { digest } from "../base/digest.ts";
import { jsonString } from "../base/json.ts";
import { Refusal } from "../base/refusal.ts";
import type { Settings } from "../base/settings.ts";
import { VERSION } from "../base/version.ts";
import type { Judge, JudgeSpec } from "../judge/judge.ts";
import { withMembers } from "../judge/panel.ts";
import { findLedger } from "../judging/budget.ts";
import { judgeSpecsOf, type Spec } from "../spec/spec.ts";
import { encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { completedControls, loadEvidence } from "./load-evidence.ts";
import type { Result, RunJudge } from "./run.ts";
import { type Run, runJudgesOf, runsIn, setupIn } from "./run.ts";

/** Gives the run, and refuses one that has not ended. */
export async function endedRun(store: Store, id: string): Promise<Run> {
  const run = await runsIn(store).get(id);
  if (!run.result)
    throw new Refusal("conflict", `Run ${id} has not ended. Wait for it, or resume it if it was cut off.`);
  return run;
}

const reportPath = (run: string): string => `runs/${run}/report.json`;

/** It changes with any judgment, even one that an interrupted execution stored after the report was derived. */
function evidenceDigest(evidence: Evidence): string {
  const runs = [evidence, ...evidence.controls.map(({ run }) => run)];
  const judges = runs.flatMap((run) => run.judges).map(({ halt, judgments }) => [halt, judgments.map(({ at }) => at)]);
  return digest([VERSION, runs.map(({ id, registration }) => [id, registration]), judges]);
}

async function cachedReport(
  store: Store,
  run: string,
  key: "derivedFrom" | "evidence",
  wanted: string,
): Promise<Report | undefined> {
  const cached = jsonString.safeParse(await store.blobs.get(reportPath(run))).data;
  return cached?.[key] === wanted && reportSchema.safeParse(cached.report).success ? cached.report : undefined;
}

/** The report is cached. It is derived again after an upgrade, a resume or a further control. */
export async function reportOf(store: Store, run: Run): Promise<Report> {
  const controls = (await completedControls(store, run)).map(({ id, execution }) => [id, execution]);
  const derivedFrom = digest([VERSION, run.execution, controls]);
  const cached = await cachedReport(store, run.id, "derivedFrom", derivedFrom);
  if (cached) return cached;
  const evidence = await loadEvidence(store, run);
  const report = buildReport(evidence);
  await store.blobs.put(reportPath(run.id), encode({ derivedFrom, evidence: evidenceDigest(evidence), report }, 2));
  return report;
}

/** The report that exactly this evidence gives. It stores nothing. */
export const reportOnEvidence = async (store: Store, evidence: Evidence): Promise<Report> =>
  (await cachedReport(store, evidence.id, "evidence", evidenceDigest(evidence))) ?? buildReport(evidence);

export const resultIn = ({ outcome, headline, judges }: Report): Result => ({
  outcome,
  headline,
  verdicts: judges.map(({ name, verdict }) => ({ judge: name, verdict })),
});

/** The result as this release derives it, so that a list of runs never contradicts their reports. */
export async function currentResult(store: Store, run: Run): Promise<Result | null> {
  if (!run.result) return null;
  const { release, ...result } = run.result;
  return release === VERSION || run.purpose.kind === "grading" ? result : resultIn(await reportOf(store, run));
}

/** The judges that can be called and have an agreement figure, the reference among them. */
export function validJudges({ spec }: Run, report: Report): JudgeSpec[] {
  const valid = resultsIn(report).filter((judge) => judge.agreement && canBeCalled(judge));
  return judgeSpecsOf(spec).filter(({ name }) => valid.some((judge) => judge.name === name));
}

/** One of a qualification's valid judges, with its result. `use` is a word such as "frozen", for the refusal. */
export function callableJudge(
  run: Run,
  report: Report,
  name: string,
  use: string,
): { given: JudgeSpec; result: JudgeReport } {
  const callable = run.purpose.kind === "qualification" ? validJudges(run, report) : [];
  const given = callable.find((judge) => judge.name === name);
  const result = resultsIn(report).find((judge) => judge.name === name);
  if (given && result) return { given, result };
  const names = callable.map((judge) => judge.name).join(", ");
  const message = `must be a deployment with a valid result in a qualification, or a panel of those. This run has: ${names || "none"}`;
  throw new Refusal("invalid", `Judge ${name} cannot be ${use}.`, [{ field: "judge", message }]);
}

/** The judges of a new run, which start from the parameters that they had in an earlier one. */
export function judgesLike(store: Store, earlier: Run, judges: Judge[], settings: Settings): Promise<RunJudge[]> {
  return pMap(runJudgesOf(judges, settings), async (judge) => ({
    ...judge,
    inherited: await setupIn(store, earlier, judge.name),
  }));
}

/** The spec for running some of a run's judges again: no ceiling, the bar as registered, the budget as last raised. */
export async function specForRerun(store: Store, run: Run, report: Report, judges: JudgeSpec[]): Promise<Spec> {
  const budget = (await findLedger(store, run.ledger))?.budget;
  const needed = new Set(judges.flatMap((judge) => withMembers(judge, run.spec.judges)));
  return { ...run.spec, reference: undefined, bar: report.bar ?? 1, budget, judges: [...needed] };
}
