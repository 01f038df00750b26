import type { Verdict } from "../analysis/schema/figures.ts";
import type { Report } from "../analysis/schema/report.ts";
import { digest } from "../base/digest.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { Services } from "../host/services.ts";
import type { JudgeSpec } from "../judge/judge.ts";
import type { Run } from "../run/run.ts";
import type { Spec } from "../spec/spec.ts";
import { promptVersionOf } from "../spec/spec.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";

/** A spec as the gate needs it. */
export type Task = Omit<Spec, "dataset">;

/** The verdict that stands for one judge and prompt on one labelled set. Resuming or deleting a run cannot hide it. */
export interface GateResult {
  run: string;
  verdict: Verdict;
  at: string;
  bar: number;
  /** How the bar was arrived at, when it is a fraction of a ceiling. */
  ofCeiling: { fraction: number; reference: string | null } | null;
  promptVersion: string;
  dataset: Pick<DatasetSummary, "hash" | "kind" | "scale" | "units">;
}

/** All that makes a judge's verdicts what they are. Its name and price do not. */
export function fingerprint(spec: Task, judge: JudgeSpec): string {
  const { connection, deployment, recorded, rubric, patterns, parameters } = judge;
  const sorted = (record: object = {}): unknown[] => Object.entries(record).sort();
  const prompt = [rubric ?? spec.rubric, spec.axes, sorted(spec.criteria), spec.showReference, sorted(patterns)];
  const source = [connection?.toLowerCase(), deployment, sorted(recorded)];
  return digest([spec.name, source, prompt, sorted(parameters), spec.passMark]);
}

export function ceilingRule(spec: Task): GateResult["ofCeiling"] {
  if (typeof spec.bar === "number") return null;
  return { fraction: spec.bar.ofCeiling, reference: spec.reference ? fingerprint(spec, spec.reference) : null };
}

/** By the dataset's hash. */
export const resultsOn = (store: Store, spec: Task, judge: JudgeSpec): Collection<GateResult> =>
  new Collection(store, `rulings/${fingerprint(spec, judge)}`, "result");

/** A broken run says nothing either way, so it leaves what stood before. */
export async function recordResults({ store, now }: Services, run: Run, report: Report): Promise<void> {
  const { spec } = run;
  const { hash, kind, scale, units } = report.dataset;
  if (run.purpose.kind !== "qualification" || report.bar === null) return;
  for (const [index, judge] of spec.judges.entries()) {
    const verdict = report.judges[index]?.verdict;
    if (!judge.deployment || !verdict || verdict === "INVALID" || verdict === "INCOMPLETE") continue;
    const result: GateResult = {
      run: run.id,
      verdict,
      // A pass is as old as its oldest judgment, so resuming an old run cannot lift it over a later failure.
      at: verdict === "PASS" ? run.createdAt : now().toISOString(),
      bar: report.bar,
      ofCeiling: ceilingRule(spec),
      promptVersion: promptVersionOf(spec, judge, report.dataset),
      dataset: { hash, kind, scale, units },
    };
    const results = resultsOn(store, spec, judge);
    if (await results.create(hash, result)) continue;
    await results.update(hash, (stored) => {
      if (stored.at <= result.at) Object.assign(stored, result);
    });
  }
}
