import pMap from "p-map";
import { z } from "zod";
import { storeCache } from "../store/cache.ts";
import { Collection } from "../store/collection.ts";
import { encode, readBlob } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { datasetSummarySchema } from "./dataset.ts";
import type { Unit } from "./unit.ts";

export const datasetSchema = z.object({
  id: z.string(),
  createdAt: z.string(),
  summary: datasetSummarySchema,
  size: z.int().describe("The units that are stored, labelled or not."),
  labels: z.string().describe("The version of the labels that came with the file."),
  source: z.string().optional().describe("A digest of the file that was uploaded."),
});
export type Dataset = z.infer<typeof datasetSchema>;

/** Units are stored in the order in which they are judged, so a run needs few pages at a time. */
const PAGE_UNITS = 250;
const pages = storeCache<Unit[]>({ max: 48 });

export const datasetsIn = (store: Store): Collection<Dataset> => new Collection(store, "datasets", "dataset");

const pagePath = (id: string, page: number): string => `datasets/${id}/units/${page}.json`;
export const pageNumbers = (size: number): number[] => [...Array(Math.ceil(size / PAGE_UNITS)).keys()];

function readPage(store: Store, id: string, page: number): Promise<Unit[]> {
  const path = pagePath(id, page);
  return pages.read(store, path, async () => (await readBlob<{ units: Unit[] }>(store, path)).units);
}

export async function saveUnits(store: Store, id: string, units: Unit[]): Promise<void> {
  const savePage = (page: number): Promise<void> =>
    store.blobs.put(pagePath(id, page), encode({ units: units.slice(page * PAGE_UNITS, (page + 1) * PAGE_UNITS) }));
  await pMap(pageNumbers(units.length), savePage, { concurrency: 4 });
}

export async function unitAt(store: Store, id: string, index: number): Promise<Unit> {
  const unit = (await readPage(store, id, Math.floor(index / PAGE_UNITS)))[index % PAGE_UNITS];
  if (!unit) throw new Error(`Dataset ${id} has no unit ${index}.`);
  return unit;
}

/** The units with their indexes, a page at a time. */
export async function* unitPages(store: Store, { id, size }: Dataset): AsyncGenerator<[Unit, number][]> {
  for (const page of pageNumbers(size)) {
    yield (await readPage(store, id, page)).map((unit, place) => [unit, page * PAGE_UNITS + place]);
  }
}

export async function allUnits(store: Store, { id, size }: Dataset): Promise<Unit[]> {
  return (await pMap(pageNumbers(size), (page) => readPage(store, id, page), { concurrency: 4 })).flat();
}
