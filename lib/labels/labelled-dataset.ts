import { digest } from "../base/digest.ts";
import { VERSION } from "../base/version.ts";
import { consumeSource } from "../dataset/consume-source.ts";
import type { DatasetOptions, DatasetSummary } from "../dataset/dataset.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { hasLabel } from "../dataset/label.ts";
import { datasetIn, type LoadedDataset, sourceDigest } from "../dataset/load-dataset.ts";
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

/** The rows are let go when this returns, before the units are saved. */
async function loadAndFree(
  files: DatasetFile[],
  options: DatasetOptions,
  like?: DatasetSummary,
): Promise<LoadedDataset> {
  return datasetIn(await consumeSource(files, options), options, like);
}

/**
 * The id follows from the bytes and how they were read, so a file that is uploaded for every run is read once.
 * A large file is left empty, also for a client in the same process, which must read it again if it needs it.
 */
export async function uploadDataset(
  services: Services,
  files: DatasetFile[],
  options: DatasetOptions,
  like?: DatasetSummary,
): Promise<Dataset> {
  const source = sourceDigest(files, options);
  const id = digest([VERSION, source, files.map(({ name }) => name), options, like]);
  const known = await datasetsIn(services.store).find(id);
  if (known) return known;
  const { summary, units, unlabelled } = await loadAndFree(files, options, like);
  return saveDataset(services, id, summary, [...units, ...unlabelled], source);
}

/** Every unit, each joined with any labels that it has. */
export async function unitsWithLabels(store: Store, dataset: Dataset): Promise<LabelledUnit[]> {
  const [units, labels] = await Promise.all([allUnits(store, dataset), readLabels(store, dataset)]);
  return units.map((unit, index) => ({ ...unit, ...labelsAt(labels, index) }));
}

export const labelledUnits = async (store: Store, dataset: Dataset): Promise<LabelledUnit[]> =>
  (await unitsWithLabels(store, dataset)).filter(hasLabel);
