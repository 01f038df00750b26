import type { WorkReport } from "../analysis/schema/judge.ts";
import type { Scorecard } from "../analysis/verdict/scorecard.ts";
import { digest } from "../base/digest.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { Headers } from "../judge/columns.ts";
import type { CalledJudge } from "../judge/judge.ts";
import { progressIn } from "../judging/progress.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import type { Run } from "./run.ts";

/** One run's result for one judge, in a form that can be read against any bar. */
export interface TrackedResult {
  /** Only a candidate in a qualification can open the gate, and not on open units. */
  qualifies: boolean;
  /** A digest of the units as they were shown, with their labels, clusters and groups. */
  task: string;
  /** What the default request shows depends on the columns, so they are needed to tell whose result this is. */
  dataset: Pick<DatasetSummary, "hash" | "kind" | "scale" | "part"> & Headers;
  passMark: number | undefined;
  /** How many entries there were before its oldest judgment was asked for. All later ones can speak against it. */
  from: number;
  oldestAt: string;
  /** False when all its judgments were taken from an earlier run. */
  isFresh: boolean;
  tries: number;
  /** For a judge that was stopped early: how it did on the units that it was asked about. */
  partial?: { hits: number; n: number };
  /** For a panel: the identities of its single judges. What speaks against one of them speaks against the panel. */
  members?: string[] | undefined;
  /** Whose agreement the ceilings are: a reference judge's identity, or the raters. */
  ceilingOf: string | null;
  /** The deciding axes. A judge that was stopped early has no scorecard. */
  axes: { axis: string; bar: number | null; ceiling: number | null; scorecard: Scorecard | null }[];
}

/** Something that was seen of a deployment. */
export interface Sighting {
  /** The same sighting always has the same key, so that it is entered once. */
  key: string;
  /** Such as "run X", for a sentence. */
  source: string;
  /** The run, and then every run that its reused judgments came through. */
  runs: string[];
  connection: string | undefined;
  endpoint: string | null;
  /** The identity of the judge that was asked. */
  judge: string;
  servedModels: string[];
  isGone: boolean;
  /** What it shows against that judge, whatever the bar, as the end of a sentence. */
  objection: string | null;
  result: TrackedResult | null;
}

export interface TrackEntry extends Sighting {
  /** It counts from 1, in the order in which the entries were stored, so a wrong clock cannot change it. */
  position: number;
}

/**
 * An activity that runs twice does so soon after the first time, so only this many entries are searched for its key.
 */
const RECENT = 50;

/** All that was ever seen of the deployments with this name. It holds no text of any unit, and is never deleted. */
export const trackRecordOf = (store: Store, deployment: string): Collection<TrackEntry> =>
  new Collection(store, `track-records/${digest(deployment)}`, "entry");

export async function trackLength(store: Store, deployment: string): Promise<number> {
  return (await trackRecordOf(store, deployment).page({ limit: 1 })).items[0]?.position ?? 0;
}

export async function track(store: Store, deployment: string, sighting: Sighting): Promise<void> {
  const entries = trackRecordOf(store, deployment);
  for (;;) {
    const { items } = await entries.page({ limit: RECENT });
    if (items.some(({ key }) => key === sighting.key)) return;
    const position = (items[0]?.position ?? 0) + 1;
    if (await entries.create(String(position).padStart(9, "0"), { ...sighting, position })) return;
  }
}

/** What a run has seen of one single judge's deployment, apart from any result. Undefined if it never got that far. */
export async function sightingIn(
  store: Store,
  run: Run,
  judge: CalledJudge,
  { calls, guard, misses, servedModels }: Omit<WorkReport, "name" | "deployment" | "cost">,
): Promise<Sighting | undefined> {
  const held = run.judges.find(({ name }) => name === judge.name);
  const progress = held && (await progressIn(store, run.id).find(held.key));
  if (!held || !progress) return undefined;
  const { halt } = progress;
  const isFresh = calls.called > calls.reused;
  const served = isFresh ? servedModels.map(({ model }) => model) : [];
  return {
    key: digest([run.id, held.key, calls, halt?.reason]),
    source: `run ${run.id}`,
    runs: [run.id, ...(calls.reused > 0 ? (held.ancestry?.runs ?? []) : [])],
    connection: judge.connection,
    endpoint: held.endpoint,
    judge: judge.id,
    servedModels: halt?.reason === "model-changed" ? [halt.now] : served,
    isGone: guard === "transport" && misses.find(({ kind }) => kind === "transport")?.cause === "not-found",
    objection: guard === "parse" && isFresh ? "got replies that could not be read." : null,
    result: null,
  };
}
