import { digest } from "../base/digest.ts";
import { entry } from "../base/json.ts";
import { isLabel, type Label, type LabelledUnit } from "../dataset/label.ts";
import { heldRatings, type RatedOutline, ratedAxesOf, ratingsOn } from "../dataset/ratings.ts";
import type { Dataset } from "../dataset/stored.ts";
import type { Unit } from "../dataset/unit.ts";
import { storeCache } from "../store/cache.ts";
import { encode, readBlob } from "../store/format.ts";
import type { Store } from "../store/store.ts";

/** What one rater said on one axis, about each unit of a dataset. */
interface LabelColumn {
  /** Null for the trusted labels, which are the ones that judges are scored against. */
  rater: string | null;
  axis: string;
  /** The pairs were shown the other way round. */
  swapped: boolean;
  /** By the unit's index; null where it has no label. */
  values: (Label | null)[];
}

/** One version of a dataset's labels. A version never changes: a correction makes another. */
export interface Labels {
  columns: LabelColumn[];
}

type OwnLabels = Pick<LabelledUnit, "labels" | "swappedLabels" | "raters" | "otherRatings">;

export function labelsIn(units: OwnLabels[], dataset: RatedOutline): Labels {
  const trusted = (axis: string, swapped: boolean): LabelColumn => {
    const values = units.map((unit) => entry(swapped ? unit.swappedLabels : unit.labels, axis) ?? null);
    return { rater: null, axis, swapped, values };
  };
  const rated = ratedAxesOf(dataset).flatMap((axis) =>
    dataset.raters.map((rater, place): LabelColumn => {
      const values = units.map((unit) => ratingsOn(unit, axis, dataset)[place] ?? null);
      return { rater, axis, swapped: false, values };
    }),
  );
  const byAxis = dataset.axes.flatMap((axis) => [trusted(axis, false), trusted(axis, true)]);
  return { columns: [...byAxis.filter(({ values }) => values.some(isLabel)), ...rated] };
}

export const withoutLabels = ({ labels, swappedLabels, raters, otherRatings, ...unit }: LabelledUnit): Unit => unit;

/** The labels of the unit with this index. */
export function labelsAt({ columns }: Labels, index: number): OwnLabels {
  const asListed: [string, Label][] = [];
  const swapped: [string, Label][] = [];
  const ratings = new Map<string, (Label | null)[]>();
  for (const column of columns) {
    const label = column.values[index] ?? null;
    if (column.rater !== null) ratings.set(column.axis, [...(ratings.get(column.axis) ?? []), label]);
    else if (label !== null) (column.swapped ? swapped : asListed).push([column.axis, label]);
  }
  return {
    labels: Object.fromEntries(asListed),
    ...(swapped.length > 0 && { swappedLabels: Object.fromEntries(swapped) }),
    ...heldRatings([...ratings]),
  };
}

const versions = storeCache<Labels>({ max: 8 });
const pathOf = (dataset: string, version: string): string => `datasets/${dataset}/labels/${version}.json`;

/** Gives the version's name, which follows from the labels themselves. */
export async function saveLabels(store: Store, dataset: string, labels: Labels): Promise<string> {
  const version = digest(labels);
  await store.blobs.put(pathOf(dataset, version), encode(labels));
  return version;
}

export function readLabels(store: Store, { id, labels: version }: Pick<Dataset, "id" | "labels">): Promise<Labels> {
  return versions.read(store, pathOf(id, version), () => readBlob(store, pathOf(id, version)));
}
