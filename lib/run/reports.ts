import pMap from "p-map";
import { buildReport } from "../analysis/build-report.ts";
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

const reportPath = ({ id }: Run): string => `runs/${id}/report.json`;

/** A report is derived again after an upgrade, a resume or a further control. */
const originOf = (run: Run, controls: Run[]): string =>
  digest([VERSION, run.execution, controls.map(({ id, execution }) => [id, execution])]);

export async function cachedReport(store: Store, run: Run, controls: Run[]): Promise<Report | undefined> {
  const cached = jsonString.safeParse(await store.blobs.get(reportPath(run))).data;
  const isCurrent = cached?.derivedFrom === originOf(run, controls) && reportSchema.safeParse(cached.report).success;
  return isCurrent ? cached.report : undefined;
}

export async function reportOf(store: Store, run: Run): Promise<Report> {
  const controls = await completedControls(store, run);
  const cached = await cachedReport(store, run, controls);
  if (cached) return cached;
  const report = buildReport(await loadEvidence(store, run, controls));
  await store.blobs.put(reportPath(run), encode({ derivedFrom: originOf(run, controls), report }, 2));
  return report;
}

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
