import { z } from "zod";
import type { Purpose } from "../analysis/evidence.ts";
import { verdictSchema } from "../analysis/schema/figures.ts";
import { reportSchema } from "../analysis/schema/report.ts";
import type { Settings } from "../base/settings.ts";
import type { Judge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import type { RunRef } from "../judging/assignment.ts";
import { progressIn } from "../judging/progress.ts";
import type { ReuseSource } from "../judging/reuse.ts";
import { endpointOf } from "../model/connection.ts";
import type { Setup } from "../model/deployment.ts";
import type { Channel } from "../notify/channels.ts";
import type { Spec } from "../spec/spec.ts";
import { count } from "../stats/share.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";

export const resultSchema = z.object({
  outcome: reportSchema.shape.outcome,
  headline: z.string(),
  verdicts: z.array(z.object({ judge: z.string(), verdict: verdictSchema })),
});
export type Result = z.infer<typeof resultSchema>;

/** A called judge as one run holds it. */
export interface RunJudge {
  name: string;
  /** Its progress and judgments are stored under this. */
  key: string;
  /** Where its connection led when the run started; null if that is not known. */
  endpoint: string | null;
  /** What an earlier run's probe found, for this one to start from. */
  inherited: Setup | null;
  reuse: ReuseSource | null;
  /** For a qualification: how long its deployment's track record was when the run started. */
  position?: number;
  /** The earlier runs through which its judgments were reused, and the lowest `position` among them. */
  ancestry?: { runs: string[]; position: number | undefined };
}

export interface Run {
  id: string;
  createdAt: string;
  spec: Spec;
  purpose: Purpose;
  judges: RunJudge[];
  stopEarly: boolean;
  /** The run whose judgments this one was told to reuse. */
  reuse: string | null;
  notify: Channel[];
  /** The run whose ledger it spends from: itself, or the first of the runs that one command started. */
  ledger: string;
  /** The dataset that is judged: the spec's, or its translation, which is null until it is made. */
  dataset: string | null;
  controls: string[];
  status: "running" | "completed" | "paused" | "cancelled" | "interrupted";
  /** Rises with each resume. Work of an earlier execution stops when it sees that. */
  execution: number;
  /** The orchestration behind the execution. */
  instance: string;
  startedAt: string;
  endedAt: string | null;
  failure: string | null;
  /** What the run ended with, and the release that derived it. */
  result: (Result & { release: string }) | null;
}

export const runsIn = (store: Store): Collection<Run> => new Collection(store, "runs", "run");

export const isCurrent = (run: Run | undefined, { execution }: RunRef): run is Run =>
  run?.execution === execution && run.status === "running";

export const instanceOf = ({ run, execution }: RunRef): string => `run-${run}-${execution}`;

/** A judge's key is its identity. If a spec has one judge under two names, each gets a key and is asked separately. */
export function runJudgesOf(judges: Judge[], settings: Settings): RunJudge[] {
  return judges.filter(isCalled).map(({ name, id, connection }, place, all) => {
    const twins = count(all.slice(0, place), (other) => other.id === id);
    const key = twins === 0 ? id : `${id}-${twins + 1}`;
    return { name, key, endpoint: endpointOf(settings, connection), inherited: null, reuse: null };
  });
}

export const keyIn = (run: Run, name: string): string | undefined =>
  run.judges.find((judge) => judge.name === name)?.key;

/** What the probe found of one of a run's judges; null if it was never reached. */
export async function setupIn(store: Store, run: Run, name: string): Promise<Setup | null> {
  const key = keyIn(run, name);
  return (key && (await progressIn(store, run.id).find(key))?.setup) || null;
}

type Given = Pick<Run, "id" | "spec" | "purpose" | "judges"> &
  Partial<Pick<Run, "stopEarly" | "reuse" | "notify" | "instance" | "ledger">>;

export function newRun(given: Given, now: Date): Run {
  const translated = given.purpose.kind === "control" && given.purpose.control.kind === "translation";
  return {
    stopEarly: false,
    reuse: null,
    notify: [],
    ledger: given.id,
    instance: instanceOf({ run: given.id, execution: 1 }),
    ...given,
    createdAt: now.toISOString(),
    dataset: translated ? null : given.spec.dataset,
    controls: [],
    status: "running",
    execution: 1,
    startedAt: now.toISOString(),
    endedAt: null,
    failure: null,
    result: null,
  };
}

export function beginNextExecution(run: Run, now: Date, instance?: string): void {
  run.execution++;
  run.instance = instance ?? instanceOf({ run: run.id, execution: run.execution });
  Object.assign(run, { status: "running", startedAt: now.toISOString(), endedAt: null, failure: null, result: null });
}
