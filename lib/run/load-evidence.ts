import pMap from "p-map";
import type { Evidence, JudgeEvidence, Registration, RunEvidence } from "../analysis/evidence.ts";
import { Refusal } from "../base/refusal.ts";
import { VERSION } from "../base/version.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { readJudgments } from "../judging/judgments.ts";
import { progressIn } from "../judging/progress.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import { datasetOf } from "./answers.ts";
import type { RunJudge } from "./run.ts";
import { type Run, runsIn } from "./run.ts";

/** What a qualification wrote down before it called any candidate. */
export type Registered = { registration: Registration } & Pick<
  RunEvidence,
  "earlierAttempts" | "attemptCount" | "tries" | "holdoutSeen" | "relabelling"
>;

export const registrationIn = (store: Store, run: string): Collection<Registered> =>
  new Collection(store, `runs/${run}`, "record");

/** `units` saves reading them again for another run of the same dataset. */
export async function loadRunEvidence(store: Store, run: Run, units?: LabelledUnit[]): Promise<RunEvidence> {
  if (run.purpose.kind === "grading") {
    throw new Refusal("conflict", `Run ${run.id} is a grading. This takes a run that tested judges against labels.`);
  }
  const dataset = await datasetOf(store, run);
  const loadJudge = async ({ name, key }: RunJudge): Promise<JudgeEvidence> => {
    const progress = await progressIn(store, run.id).find(key);
    const judgments = [...(await readJudgments(store, run.id, key)).values()];
    return { name, setup: progress?.setup ?? null, halt: progress?.halt ?? null, judgments };
  };
  const registered = run.purpose.kind === "qualification" && (await registrationIn(store, run.id).find("registration"));
  const [labelled, judges] = await Promise.all([
    units ?? labelledUnits(store, dataset),
    pMap(run.judges, loadJudge, { concurrency: 2 }),
  ]);
  return {
    id: run.id,
    createdAt: run.createdAt,
    purpose: run.purpose,
    spec: run.spec,
    dataset: dataset.summary,
    ...(registered || { registration: null, earlierAttempts: [] }),
    ...(run.result &&
      run.result.release !== VERSION && { formerly: { release: run.result.release, verdicts: run.result.verdicts } }),
    units: labelled,
    judges,
  };
}

export async function completedControls(store: Store, run: Run): Promise<Run[]> {
  const controls = await pMap(run.controls, (id) => runsIn(store).find(id), { concurrency: 8 });
  return controls.filter((control): control is Run => control?.status === "completed");
}

export async function loadEvidence(store: Store, run: Run): Promise<Evidence> {
  const evidence: Evidence = { ...(await loadRunEvidence(store, run)), controls: [] };
  for (const other of await completedControls(store, run)) {
    if (other.purpose.kind !== "control") continue;
    const units = other.dataset === run.dataset ? evidence.units : undefined;
    evidence.controls.push({ control: other.purpose.control, run: await loadRunEvidence(store, other, units) });
  }
  return evidence;
}
