import type { Sample } from "../analysis/grading/evidence.ts";
import { labelsAt, readLabels } from "../labels/labels.ts";
import { datasetOf } from "../run/answers.ts";
import type { Store } from "../store/store.ts";
import type { GradingRun } from "./tabulate.ts";

/** The labels of a random sample of the graded rows. The file's own count only if the user said that they are one. */
export async function sampleOf(store: Store, run: GradingRun): Promise<Sample> {
  const sample: Sample = new Map();
  if (!run.purpose.randomLabels) return sample;
  const dataset = await datasetOf(store, run);
  const labels = await readLabels(store, dataset);
  for (let index = 0; index < dataset.size; index++) {
    const own = labelsAt(labels, index);
    if (Object.keys(own.labels).length > 0) sample.set(index, own);
  }
  return sample;
}
