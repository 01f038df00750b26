// Each function takes a value as release 0.1.0 stored it, and gives the same value in format 2. The shapes of format 1
// have no types here: they can no longer change, and the tests read them as that release wrote them.

import { digest } from "../base/digest.ts";
import type { Dataset } from "../dataset/stored.ts";
import type { JudgeSpec } from "../judge/judge.ts";
import type { Judgment } from "../judge/judgment.ts";
import type { Progress } from "../judging/progress.ts";
import type { CallParameters, Setup } from "../model/deployment.ts";
import type { Check, Monitor } from "../monitor/monitor.ts";
import type { StoredAttempt } from "../qualify/attempts.ts";
import type { Run, RunJudge } from "../run/run.ts";
import type { Spec } from "../spec/spec.ts";
import { judgeSpecsOf } from "../spec/spec.ts";

// biome-ignore lint/suspicious/noExplicitAny: see above.
export type Old = any;

export const isFormat1 = (text: string): boolean => /^\{\s*"formatVersion": ?1\s*,/.test(text);

export function parameters({ capField, ...rest }: Old): CallParameters {
  return { ...rest, dialect: capField === "max_tokens" ? "legacy-chat" : "chat" };
}

export const setup = (old: Old): Setup | null => old && { ...old, parameters: parameters(old.parameters) };

/** Progress records, checks and runs counted their resumes as attempts. */
const withExecution = ({ attempt, ...rest }: Old): Old => ({ ...rest, execution: attempt });

export const progress = (old: Old): Progress => ({ ...withExecution(old), setup: setup(old.setup) });

/** Its parameters were always those of its judge's setup. */
export const judgment = ({ parameters, ...rest }: Old): Judgment => rest;

/** Unlabelled rows were not stored, and there was one version of the labels. */
export const dataset = (old: Old): Dataset => ({
  ...old,
  size: old.summary.units,
  labels: old.summary.hash.slice(0, 16),
});

export const monitor = (old: Old): Monitor => ({
  ...old,
  baselines: old.baselines.map((baseline: Old) => ({ ...baseline, setup: setup(baseline.setup) })),
  active: old.active && withExecution(old.active),
  lastSeen: setup(old.lastSeen),
  // The budget was for each run, and is now for the three that a check may take.
  budget: old.frozen.spec.budget
    ? Object.fromEntries(Object.entries<number>(old.frozen.spec.budget).map(([kind, limit]) => [kind, 3 * limit]))
    : null,
  retry: null,
  measuredAt: old.checkedAt,
});

export function check(old: Old): Check {
  const axes = Object.entries<Old>(old.axes).map(([axis, drift]) => [axis, { ...drift, slices: [], belowBar: null }]);
  return { ...withExecution(old), axes: Object.fromEntries(axes) };
}

/** Its judges had no identities. Those of a run that still exists are put right when the history is recorded. */
export const attempt = (old: Old): StoredAttempt => ({
  ...old,
  candidates: old.judges.map((name: string) => ({ id: digest([name, old.promptHash]), passed: false })),
});

/** The name of the folder in which the gate kept a judge's latest verdict on each dataset. */
export function fingerprint(spec: Spec, judge: JudgeSpec): string {
  const { connection, deployment, recorded, rubric, patterns, parameters } = judge;
  const sorted = (record: object = {}): unknown[] => Object.entries(record).sort();
  const prompt = [rubric ?? spec.rubric, spec.axes, sorted(spec.criteria), spec.showReference, sorted(patterns)];
  const source = [connection?.toLowerCase(), deployment, sorted(recorded)];
  return digest([spec.name, source, prompt, sorted(parameters), spec.passMark]);
}

/** A judge's work was stored under its place in the spec, which therefore becomes its key. */
export async function run(
  { inherited, ...old }: Old,
  endpointOf: (connection?: string) => Promise<string | null>,
): Promise<Run> {
  const judges: RunJudge[] = [];
  for (const [place, { name, deployment, connection }] of judgeSpecsOf(old.spec).entries()) {
    if (!deployment) continue;
    const endpoint = await endpointOf(connection);
    judges.push({ name, key: String(place), endpoint, inherited: setup(inherited[place] ?? null), reuse: null });
  }
  return {
    ...withExecution(old),
    judges,
    reuse: null,
    ledger: old.id,
    result: old.result && { ...old.result, release: "0.1.0" },
  };
}
