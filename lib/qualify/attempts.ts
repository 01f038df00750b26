import pMap from "p-map";
import type { Attempt } from "../analysis/evidence.ts";
import { byCodeUnit, digest } from "../base/digest.ts";
import type { Dataset } from "../dataset/stored.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import { changesSince, rememberSet, setsLike } from "../labels/labelled-sets.ts";
import type { Registered } from "../run/load-evidence.ts";
import type { Run } from "../run/run.ts";
import { runsIn } from "../run/run.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";

type StoredAttempt = Omit<Attempt, "resultsKnown">;

/** A run keeps this many, or storage would grow with the square of the runs on one dataset. */
const MOST_LISTED = 20;

/** Kept apart from the runs, so that deleting a run does not hide that it was tried. */
export const attemptsOn = (store: Store, datasetHash: string): Collection<StoredAttempt> =>
  new Collection(store, `attempts/${datasetHash}`, "attempt");

async function withResultsKnown(store: Store, attempt: StoredAttempt): Promise<Attempt> {
  const run = await runsIn(store).find(attempt.run);
  return { ...attempt, resultsKnown: !run || run.result !== null || run.execution > 1 };
}

/** The latest attempts, and the one with the highest bar, which is what shows that a bar was lowered. */
function worthListing(attempts: StoredAttempt[]): StoredAttempt[] {
  const highest = attempts.toSorted((one, other) => other.bar - one.bar)[0];
  return attempts.filter((attempt, place) => attempt === highest || place >= attempts.length - MOST_LISTED);
}

/** What earlier qualifications on these units have to do with this one. */
export async function historyOf(
  store: Store,
  { id, spec, reuse }: Pick<Run, "id" | "spec" | "reuse">,
  dataset: Dataset,
): Promise<Omit<Registered, "registration">> {
  const set = await rememberSet(store, dataset);
  const alike = await setsLike(store, set);
  const attempts = (await pMap(alike, ({ hash }) => attemptsOn(store, hash).all(), { concurrency: 8 }))
    .flat()
    .filter(({ run }) => run !== id)
    .sort((one, other) => byCodeUnit(one.run, other.run));
  const earlierAttempts = await pMap(worthListing(attempts), (attempt) => withResultsKnown(store, attempt));
  const history = { earlierAttempts, attemptCount: attempts.length };

  // The labels to compare with are those against which the reused judgments were first seen.
  const last = attempts.find(({ run }) => run === reuse) ?? attempts.at(-1);
  const before = alike.find(({ hash }) => hash === last?.datasetHash);
  if (!last || !before || before.hash === set.hash) return history;
  if (digest([before.kind, before.scale]) !== digest([set.kind, set.scale])) return history;
  const changes = changesSince(before, await labelledUnits(store, dataset), spec.axes);
  return { ...history, relabelling: { since: last.run, ...changes } };
}
