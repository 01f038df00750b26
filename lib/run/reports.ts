import { buildReport } from "../analysis/build-report.ts";
import type { Report } from "../analysis/schema/report.ts";
import { reportSchema } from "../analysis/schema/report.ts";
import { digest } from "../base/digest.ts";
import { jsonString } from "../base/json.ts";
import { Refusal } from "../base/refusal.ts";
import { VERSION } from "../base/version.ts";
import type { JudgeSpec } from "../judge/judge.ts";
import { findLedger } from "../judging/budget.ts";
import { judgeSpecsOf, type Spec } from "../spec/spec.ts";
import { encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { completedControls, loadEvidence } from "./load-evidence.ts";
import type { Result } from "./run.ts";
import { type Run, runsIn } from "./run.ts";

/** A run whose judgments are all in, for now. */
export async function endedRun(store: Store, id: string): Promise<Run> {
  const run = await runsIn(store).get(id);
  if (!run.result)
    throw new Refusal("conflict", `Run ${id} has not ended. Wait for it, or resume it if it was cut off.`);
  return run;
}

/** Derived once for each release and each state of the evidence, which a resume or a further control changes. */
export async function reportOf(store: Store, run: Run): Promise<Report> {
  const controls = (await completedControls(store, run)).map(({ id, execution }) => [id, execution]);
  const derivedFrom = digest([VERSION, run.execution, controls]);
  const path = `runs/${run.id}/report.json`;
  const cached = jsonString.safeParse(await store.blobs.get(path)).data;
  if (cached?.derivedFrom === derivedFrom && reportSchema.safeParse(cached.report).success) return cached.report;
  const report = buildReport(await loadEvidence(store, run));
  await store.blobs.put(path, encode({ derivedFrom, report }, 2));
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
  return release === VERSION ? result : resultIn(await reportOf(store, run));
}

/** The called judges that have an agreement figure, the reference among them. */
export function validJudges({ spec }: Run, { judges, ceiling }: Report): JudgeSpec[] {
  const measured = [...judges, ceiling?.reference].flatMap((judge) => (judge?.agreement ? judge.name : []));
  return judgeSpecsOf(spec).filter(({ name, deployment }) => deployment && measured.includes(name));
}

/** The spec for running some of a run's judges again: no ceiling, the bar as registered, the budget as last raised. */
export async function specForRerun(store: Store, run: Run, report: Report, judges: JudgeSpec[]): Promise<Spec> {
  const budget = (await findLedger(store, run.ledger))?.budget;
  return { ...run.spec, reference: undefined, bar: report.bar ?? 1, budget, judges };
}
