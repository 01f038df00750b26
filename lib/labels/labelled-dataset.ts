import { digest } from "../base/digest.ts";
import type { DatasetOptions, DatasetSummary } from "../dataset/dataset.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { hasLabel } from "../dataset/label.ts";
import { loadDataset, sourceDigest } from "../dataset/load-dataset.ts";
import type { Dataset } from "../dataset/stored.ts";
import { allUnits, datasetsIn, saveUnits } from "../dataset/stored.ts";
import type { DatasetFile } from "../dataset/table.ts";
import type { Services } from "../host/services.ts";
import type { Store } from "../store/store.ts";
import { labelsAt, labelsIn, readLabels, saveLabels, withoutLabels } from "./labels.ts";

/** The record goes last, so a dataset that can be found is whole. Saving the same id again changes nothing. */
export async function saveDataset(
  { store, now }: Services,
  id: string,
  summary: DatasetSummary,
  units: LabelledUnit[],
  source?: string,
): Promise<Dataset> {
  const known = await datasetsIn(store).find(id);
  if (known) return known;
  const [labels] = await Promise.all([
    saveLabels(store, id, labelsIn(units, summary)),
    saveUnits(store, id, units.map(withoutLabels)),
  ]);
  const dataset = { id, createdAt: now().toISOString(), summary, size: units.length, labels, source };
  await datasetsIn(store).create(id, dataset);
  return dataset;
}

/** The id follows from the bytes and how they were read, so a file that is uploaded for every run is stored once. */
export async function uploadDataset(
  services: Services,
  files: DatasetFile[],
  options: DatasetOptions,
  like?: DatasetSummary,
): Promise<Dataset> {
  const { summary, units, unlabelled } = await loadDataset(files, options, like);
  const source = sourceDigest(files, options);
  return saveDataset(services, digest([options, summary, source]), summary, [...units, ...unlabelled], source);
}

/** Every unit, each joined with any labels that it has. */
export async function unitsWithLabels(store: Store, dataset: Dataset): Promise<LabelledUnit[]> {
  const [units, labels] = await Promise.all([allUnits(store, dataset), readLabels(store, dataset)]);
  return units.map((unit, index) => ({ ...unit, ...labelsAt(labels, index) }));
}

export const labelledUnits = async (store: Store, dataset: Dataset): Promise<LabelledUnit[]> =>
  (await unitsWithLabels(store, dataset)).filter(hasLabel);
