// A grading, or a monitor's trial of a rubric, qualifies no judge. It still shows how a judge does on some units, and
// whoever has seen that can pick the luckiest judge to qualify on them. So it counts among the tries on those units.

import type { Dataset } from "../dataset/stored.ts";
import { unitPages } from "../dataset/stored.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import { setsSharing, textsKeyOf } from "./labelled-sets.ts";

/** It holds no text, and outlasts its run. */
export interface Showing {
  run: string;
  /** The identity of the judge whose verdicts were shown. */
  judge: string;
  /** A digest of each unit's texts, as in a labelled set. */
  texts: string[];
}

export const showingsIn = (store: Store): Collection<Showing> => new Collection(store, "showings", "showing");

/** Only units that have a label, in this dataset or in another, are kept. Verdicts on the rest say nothing of luck. */
export async function rememberShowing(store: Store, run: string, judge: string, dataset: Dataset): Promise<void> {
  const keys: string[] = [];
  for await (const page of unitPages(store, dataset)) keys.push(...page.map(([unit]) => textsKeyOf(unit)));
  // The units that have labels are stored first.
  const labelledHere = keys.slice(0, dataset.summary.units);
  const labelledElsewhere = [...(await setsSharing(store, new Set(keys))).values()].flat();
  const texts = [...new Set([...labelledHere, ...labelledElsewhere])];
  if (texts.length > 0) await showingsIn(store).create(run, { run, judge, texts });
}
