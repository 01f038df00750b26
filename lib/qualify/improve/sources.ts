import { digest } from "../../base/digest.ts";
import { Refusal } from "../../base/refusal.ts";
import { counted } from "../../base/wording.ts";
import { likenessOf } from "../../dataset/clusters.ts";
import { allUnits, type Dataset } from "../../dataset/stored.ts";
import { comparable } from "../../dataset/unit.ts";
import type { Spec } from "../../spec/spec.ts";
import { count } from "../../stats/share.ts";
import { Collection } from "../../store/collection.ts";
import type { Store } from "../../store/store.ts";
import { rubricOf } from "./rubric.ts";

/** The units that a writer read to write a rubric. It holds no text, and outlasts the improvement. */
interface Sources {
  /** The share that was held out then. */
  holdout: number;
  /** A digest of each unit's texts. */
  units: string[];
}

const sourcesIn = (store: Store): Collection<Sources> => new Collection(store, "rubric-sources", "rubric");
const keyOf = (rubric: string): string => digest(comparable(rubric));

/** A rubric also rests on all that the rubrics in `earlier` were written from. */
export async function rememberSources(store: Store, rubric: string, own: Sources, earlier: string[]): Promise<void> {
  const inherited = await Promise.all(earlier.map((text) => sourcesIn(store).find(keyOf(text))));
  const units = [own, ...inherited].flatMap((sources) => sources?.units ?? []);
  await sourcesIn(store).create(keyOf(rubric), own);
  await sourcesIn(store).update(keyOf(rubric), (sources) => {
    sources.units = [...new Set([...sources.units, ...units])];
  });
}

/**
 * Taking `holdout` out of a spec, or raising it, would let a rubric pass on the very units that it was written from.
 * Open units give no PASS, so anything may be run on them.
 */
export async function refuseIfFitted(store: Store, spec: Spec, dataset: Dataset): Promise<void> {
  if (dataset.summary.part?.name === "open") return;
  for (const judge of spec.judges) {
    const rubric = rubricOf(judge, spec, dataset.summary.kind);
    const sources = rubric && (await sourcesIn(store).find(keyOf(rubric)));
    if (!sources) continue;
    const read = new Set(sources.units);
    const units = await allUnits(store, { ...dataset, size: dataset.summary.units });
    const fitted = count(units, (unit) => read.has(likenessOf(unit).content));
    if (fitted === 0) continue;
    const message = `was ${sources.holdout} when the rubric was written. Keep it so, or take those units out of the file`;
    throw new Refusal(
      "invalid",
      `The rubric of ${judge.name} was written from ${counted(fitted, "unit")} that would now decide its verdict.`,
      [{ field: "holdout", message }],
    );
  }
}
