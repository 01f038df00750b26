import pMap from "p-map";
import type { Attempt, HoldoutSeen, RunEvidence } from "../analysis/evidence.ts";
import type { Report } from "../analysis/schema/report.ts";
import { reachesBar } from "../analysis/verdict/summary.ts";
import { byCodeUnit, digest } from "../base/digest.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { Dataset } from "../dataset/stored.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import type { LabelledSet } from "../labels/labelled-sets.ts";
import { changesSince, rememberSet, setsLike, setsSharing } from "../labels/labelled-sets.ts";
import { otherPartOf } from "../labels/parts.ts";
import { showingsIn } from "../labels/showings.ts";
import type { Registered } from "../run/load-evidence.ts";
import type { Run } from "../run/run.ts";
import { runJudgesOf, runsIn } from "../run/run.ts";
import type { Spec } from "../spec/spec.ts";
import { isReference, judgesOf } from "../spec/spec.ts";
import { count } from "../stats/share.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";

export interface StoredAttempt extends Omit<Attempt, "resultsKnown"> {
  /** The identity of each of `judges`, and whether it passed. `passed` is false until the judge has a result. */
  candidates: { id: string; passed: boolean }[];
  /** The panel that its report picked, and how many it picked from. They all count among that panel's tries. */
  suggested?: { ids: string[]; among: number } | undefined;
}

/** One judge under two names gets two chances, so it is two candidates. */
export function candidatesOf(spec: Spec, dataset: DatasetSummary): { name: string; id: string }[] {
  const judges = judgesOf(spec, dataset).filter((judge) => !isReference(judge, spec));
  const called = runJudgesOf(judges, {});
  return judges.map(({ name, id }) => ({ name, id: called.find((judge) => judge.name === name)?.key ?? id }));
}

/** As much of an attempt as the count of tries needs. */
type Try = Pick<StoredAttempt, "run" | "candidates" | "suggested">;

export function triesAfter(
  attempts: Try[],
  candidates: { name: string; id: string }[],
): NonNullable<RunEvidence["tries"]> {
  const earlier = attempts.flatMap((attempt) => attempt.candidates);
  const tried = new Set([...earlier, ...candidates].map(({ id }) => id)).size;
  const pickedFrom = (id: string): number =>
    attempts.reduce((most, { suggested }) => (suggested?.ids.includes(id) ? Math.max(most, suggested.among) : most), 0);
  return candidates.map(({ name, id }) => ({
    judge: name,
    count: tried + count(earlier, (other) => other.id === id && !other.passed) + pickedFrom(id),
  }));
}

/** A run keeps this many, or storage would grow with the square of the runs on one dataset. */
const MOST_LISTED = 20;

/** Kept apart from the runs, so that deleting a run does not hide that it was tried. */
export const attemptsOn = (store: Store, datasetHash: string): Collection<StoredAttempt> =>
  new Collection(store, `attempts/${datasetHash}`, "attempt");

async function withResultsKnown(store: Store, { candidates, suggested, ...attempt }: StoredAttempt): Promise<Attempt> {
  const run = await runsIn(store).find(attempt.run);
  return { ...attempt, resultsKnown: !run || run.result !== null || run.execution > 1 };
}

/** The latest attempts, and the one with the highest bar, which is what shows that a bar was lowered. */
function worthListing(attempts: StoredAttempt[]): StoredAttempt[] {
  const highest = attempts.toSorted((one, other) => other.bar - one.bar)[0];
  return attempts.filter((attempt, place) => attempt === highest || place >= attempts.length - MOST_LISTED);
}

/** Oldest first. */
export async function attemptsIn(store: Store, sets: Pick<LabelledSet, "hash">[]): Promise<StoredAttempt[]> {
  const attempts = await pMap(sets, ({ hash }) => attemptsOn(store, hash).all(), { concurrency: 8 });
  return attempts.flat().sort((one, other) => byCodeUnit(one.run, other.run));
}

export async function recordPasses(store: Store, { id, registration, judges, panelSearch }: Report): Promise<void> {
  if (!registration) return;
  await attemptsOn(store, registration.datasetHash).update(id, (attempt) => {
    const { candidates } = attempt;
    if (panelSearch?.suggestion) attempt.suggested = { ids: panelSearch.suggestion.ids, among: panelSearch.searched };
    for (const [place, candidate] of candidates.entries()) candidate.passed = reachesBar(judges[place]?.verdict);
  });
}

/** A try, with the digests of the units in question that it showed to a judge. */
type TryOnUnits = Try & { shown: string[] };

/** The showings of any of these units. A showing gives no verdict, so it counts its judge once and is no failed try. */
async function showingsOf(store: Store, texts: Set<string>): Promise<TryOnUnits[]> {
  const tries: TryOnUnits[] = [];
  for await (const { run, judge, texts: own } of showingsIn(store).each()) {
    const shown = own.filter((text) => texts.has(text));
    if (shown.length > 0) tries.push({ run, candidates: [{ id: judge, passed: true }], shown });
  }
  return tries;
}

interface OtherTries {
  others: Try[];
  holdoutSeen?: HoldoutSeen;
}

/** A showing counts against units that are no holdout if it showed at least half of them. */
async function triesShowingMost(store: Store, set: LabelledSet): Promise<OtherTries> {
  const texts = new Set(set.texts);
  return { others: (await showingsOf(store, texts)).filter(({ shown }) => 2 * shown.length >= texts.size) };
}

/**
 * A try counts against a holdout if it showed even one of its units, as an attempt with a smaller share did. `open` has
 * the digests of the open units.
 */
async function triesShowingAny(
  store: Store,
  run: string,
  holdout: LabelledSet,
  open: Set<string>,
): Promise<OtherTries> {
  // Units that differ only in their context have one digest, which says nothing when it is on both sides.
  const texts = new Set(holdout.texts.filter((text) => !open.has(text)));
  const sharing = await setsSharing(store, texts);
  const sets = [...sharing.keys()].map((hash) => ({ hash }));
  const attempts = (await attemptsIn(store, sets))
    .filter((attempt) => attempt.run !== run)
    .map((attempt) => ({ ...attempt, shown: sharing.get(attempt.datasetHash) ?? [] }));
  const others = [...attempts, ...(await showingsOf(store, texts))].sort((one, other) =>
    byCodeUnit(one.run, other.run),
  );
  if (!others[0]) return { others };
  const shown = new Set(others.flatMap((other) => other.shown));
  const units = count(holdout.texts, (text) => shown.has(text));
  return { others, holdoutSeen: { units, runs: others.length, first: others[0].run } };
}

/** What earlier qualifications on these units have to do with this one. */
export async function historyOf(
  store: Store,
  { id, spec, reuse }: Pick<Run, "id" | "spec" | "reuse">,
  dataset: Dataset,
): Promise<Omit<Registered, "registration">> {
  const set = await rememberSet(store, dataset);
  const alike = await setsLike(store, set);
  const attempts = (await attemptsIn(store, alike)).filter(({ run }) => run !== id);
  const otherPart = await otherPartOf(store, dataset);
  const elsewhere = new Set(otherPart && (await rememberSet(store, otherPart)).texts);
  const isHoldout = dataset.summary.part?.name === "holdout";
  const { others, ...seen } = await (isHoldout
    ? triesShowingAny(store, id, set, elsewhere)
    : triesShowingMost(store, set));
  const counted = [...new Map([...others, ...attempts].map((attempt) => [attempt.run, attempt])).values()];
  const earlierAttempts = await pMap(worthListing(attempts), (attempt) => withResultsKnown(store, attempt));
  const history = {
    earlierAttempts,
    attemptCount: attempts.length,
    tries: triesAfter(counted, candidatesOf(spec, dataset.summary)),
    ...seen,
  };

  // The labels to compare with are those against which the reused judgments were first seen.
  const last = attempts.find(({ run }) => run === reuse) ?? attempts.at(-1);
  const before = alike.find(({ hash }) => hash === last?.datasetHash);
  if (!last || !before || before.hash === set.hash) return history;
  if (digest([before.kind, before.scale]) !== digest([set.kind, set.scale])) return history;
  const changes = changesSince(before, await labelledUnits(store, dataset), spec.axes, elsewhere);
  return { ...history, relabelling: { since: last.run, ...changes } };
}
