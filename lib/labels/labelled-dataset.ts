import { createHash } from "node:crypto";
import type { DatasetOptions, DatasetSummary } from "../dataset/dataset.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { hasLabel } from "../dataset/label.ts";
import { loadDataset } from "../dataset/load-dataset.ts";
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
): Promise<Dataset> {
  const known = await datasetsIn(store).find(id);
  if (known) return known;
  const [labels] = await Promise.all([
    saveLabels(store, id, labelsIn(units, summary)),
    saveUnits(store, id, units.map(withoutLabels)),
  ]);
  const dataset = { id, createdAt: now().toISOString(), summary, size: units.length, labels };
  await datasetsIn(store).create(id, dataset);
  return dataset;
}

/** The id follows from the bytes and how they were read, so a file that is uploaded for every run is stored once. */
export async function uploadDataset(
  services: Services,
  files: DatasetFile[],
  options: DatasetOptions,
): Promise<Dataset> {
  const { summary, units, unlabelled } = await loadDataset(files, options);
  const hash = createHash("sha256").update(JSON.stringify([options, summary]));
  for (const { bytes } of files) hash.update(bytes);
  return saveDataset(services, hash.digest("hex").slice(0, 16), summary, [...units, ...unlabelled]);
}

/** Every unit, each joined with any labels that it has. */
export async function unitsWithLabels(store: Store, dataset: Dataset): Promise<LabelledUnit[]> {
  const [units, labels] = await Promise.all([allUnits(store, dataset), readLabels(store, dataset)]);
  return units.map((unit, index) => ({ ...unit, ...labelsAt(labels, index) }));
}

export const labelledUnits = async (store: Store, dataset: Dataset): Promise<LabelledUnit[]> =>
  (await unitsWithLabels(store, dataset)).filter(hasLabel);
