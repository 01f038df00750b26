import { z } from "zod";
import type { AxisErrors, Qualified } from "../analysis/grading/evidence.ts";
import type { AxisReport, JudgeReport } from "../analysis/schema/judge.ts";
import type { Report } from "../analysis/schema/report.ts";
import type { Decision } from "../analysis/scoring/decisions.ts";
import type { Slice } from "../analysis/verdict/scorecard.ts";
import { sideLabelled } from "../analysis/verdict/scorecard.ts";
import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { Dataset } from "../dataset/stored.ts";
import { datasetsIn, unitPages } from "../dataset/stored.ts";
import type { GateWithModels } from "../gate/gate.ts";
import { askGateWithModels } from "../gate/gate.ts";
import type { Services } from "../host/services.ts";
import type { Judge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import { singlesIn } from "../judge/panel.ts";
import { withSameRequest } from "../judge/same-request.ts";
import { monitorsIn } from "../monitor/monitor.ts";
import { callableJudge, endedRun, reportOf, specForRerun } from "../run/reports.ts";
import type { Run } from "../run/run.ts";
import { trackRecordOf } from "../run/track-record.ts";
import type { Spec } from "../spec/spec.ts";
import { firstJudgeOf, isReference } from "../spec/spec.ts";
import { Collection } from "../store/collection.ts";
import { idSchema } from "../store/ids.ts";
import type { Store } from "../store/store.ts";

export const graderSchema = z.union(
  [
    z.strictObject({ run: idSchema, judge: z.string() }).describe("A judge with a valid result in a qualification."),
    z.strictObject({ monitor: idSchema }).describe("The judge that this monitor watches."),
  ],
  { error: "must be { run, judge } or { monitor }" },
);
export type GraderName = z.infer<typeof graderSchema>;

/** A judge that can be put to work, with the run that measured it. */
export interface Grader {
  run: Run;
  report: Report;
  result: JudgeReport;
  /** Its judges are this one, and then its members. */
  spec: Spec;
  judge: Judge;
  /** It was shown a prompt with each unit. */
  needsPrompt: boolean;
}

export async function graderNamed(store: Store, name: GraderName): Promise<Grader> {
  const source = "monitor" in name ? (await monitorsIn(store).get(name.monitor)).frozen : name;
  const run = await endedRun(store, source.run);
  const report = await reportOf(store, run);
  const { given, result } = callableJudge(run, report, source.judge, "put to work");
  const spec = await specForRerun(store, run, report, [given]);
  const judge = firstJudgeOf(spec, report.dataset);
  const showsPrompt = singlesIn(judge).some((single) => isCalled(single) && single.template.showsPrompt);
  const needsPrompt = showsPrompt && (await hasPrompts(store, await datasetsIn(store).get(spec.dataset)));
  return { run, report, result, spec, judge, needsPrompt };
}

/** The units are stored shuffled, so a page of them shows whether a file has prompts. */
export async function hasPrompts(store: Store, dataset: Dataset): Promise<boolean> {
  for await (const page of unitPages(store, dataset)) return page.some(([{ prompt }]) => prompt !== "");
  return false;
}

function unitsInWords({ kind, scale }: DatasetSummary): string {
  if (kind === "pairwise") return "pairs of responses";
  return scale ? `responses with scores from ${scale.min} to ${scale.max}` : "single responses to pass or fail";
}

/** Refuses units about which the judge could not be sent the request that it was qualified with. */
export function refuseIfUnlike(
  { judge, report, needsPrompt }: Grader,
  summary: DatasetSummary,
  hasPrompt: boolean,
): void {
  function refuse(cause: string): never {
    throw new Refusal("invalid", `${judge.name} cannot judge this. ${cause}`);
  }
  if (summary.columns.chosen !== undefined) {
    refuse("Chosen and rejected responses have no sides. Read their columns as response_a and response_b.");
  }
  if (digest([summary.kind, summary.scale]) !== digest([report.kind, report.dataset.scale])) {
    refuse(`It has ${unitsInWords(summary)}, but the judge was qualified on ${unitsInWords(report.dataset)}.`);
  }
  if (needsPrompt && !hasPrompt) refuse("It has no prompt, and the judge was qualified with prompts.");
  for (const single of singlesIn(judge).filter(isCalled)) withSameRequest(single, report.dataset, summary);
}

function errorsIn({ axis, scorecard, confusion, picks }: AxisReport): AxisErrors {
  const side = (label: string): Slice | undefined => scorecard?.sides.find(({ name }) => name === sideLabelled(label));
  const [passSide, failSide] = [side("pass"), side("fail")];
  const table: Record<string, Record<string, number>> = confusion
    ? { pass: { pass: confusion.tp, fail: confusion.fn }, fail: { pass: confusion.fp, fail: confusion.tn } }
    : (picks ?? {});
  const counts = Object.entries(table).flatMap(([trusted, row]) =>
    Object.entries(row).map(([judged, units]) => ({ trusted: trusted as Decision, judged: judged as Decision, units })),
  );
  return { axis, rates: passSide && failSide ? { passSide, failSide } : null, counts };
}

/** Asks about the spec that the judge was qualified with, since that has the bar as the user wrote it. */
export const gateOf = (services: Services, { run, judge }: Pick<Grader, "run" | "judge">): Promise<GateWithModels> =>
  askGateWithModels(services, { spec: run.spec, judge: judge.name });

/** The latest thing that was found against the judge or a member since its qualification began, as a sentence. */
async function objectionSince(store: Store, { run, judge }: Grader): Promise<string | undefined> {
  for (const single of singlesIn(judge).filter(isCalled)) {
    const from = run.judges.find(({ name }) => name === single.name)?.position ?? 0;
    for await (const entry of trackRecordOf(store, single.deployment).each()) {
      if (entry.position <= from) break;
      if (entry.objection && [judge.id, single.id].includes(entry.judge))
        return `Since then, ${entry.source} ${entry.objection}`;
    }
  }
  return undefined;
}

/** Error rates correct a grading only while they describe the judge as it is now, on rows that it has not met. */
async function doubtAbout(store: Store, grader: Grader, gate: GateWithModels | undefined): Promise<string | undefined> {
  if (grader.report.dataset.part?.name === "open") {
    return (
      "The judge's error rates were measured on open units, to which its rubric may have been fitted. " +
      "Confirm it on the holdout, and grade with that run."
    );
  }
  // A judge that never passed has no gate to close.
  const change = gate ? !gate.open && gate.reason : await objectionSince(store, grader);
  return change ? `The error rates from run ${grader.run.id} may no longer hold. ${change}` : undefined;
}

/** What is known of the judge now. A PASS that the gate no longer accepts is not one that it holds. */
export async function qualifiedOf(services: Services, grader: Grader): Promise<Qualified> {
  const { run, result, judge } = grader;
  const gate = result.verdict === "PASS" && !isReference(judge, run.spec) ? await gateOf(services, grader) : undefined;
  const served = (result.members ?? [result]).map(({ name, servedModels }) => [
    name,
    servedModels.map(({ model }) => model),
  ]);
  return {
    judge: judge.id,
    pass: {
      holds: gate?.open ?? false,
      reason: gate?.reason ?? `Its result in run ${run.id} is ${result.verdict}. ${result.reason}`,
    },
    servedModels: Object.fromEntries(served),
    axes: result.axes.map(errorsIn),
    doubt: await doubtAbout(services.store, grader, gate),
  };
}

export const qualifiedIn = (store: Store, grading: string): Collection<Qualified> =>
  new Collection(store, `runs/${grading}`, "record");
