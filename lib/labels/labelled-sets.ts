import { z } from "zod";
import { sha256 } from "../base/digest.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { Label, LabelledUnit } from "../dataset/label.ts";
import { labelSchema, mirrored, trustedLabel } from "../dataset/label.ts";
import type { Dataset } from "../dataset/stored.ts";
import type { Unit } from "../dataset/unit.ts";
import { comparable } from "../dataset/unit.ts";
import { count, groupBy } from "../stats/share.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import { labelledUnits } from "./labelled-dataset.ts";

/**
 * Which units a dataset holds and how they are labelled, with no text in it. It outlasts the dataset, so that
 * editing, renaming or deleting a file cannot hide that its units were tried before.
 */
export interface LabelledSet extends Pick<DatasetSummary, "hash" | "kind" | "scale"> {
  /** For each unit, a short digest of its texts. */
  texts: string[];
  /** For each axis, the units' trusted labels. A pair's side a is the response whose text sorts first. */
  axes: { axis: string; labels: (Label | null)[] }[];
}

export const labelChangeSchema = z.object({
  unit: z.string(),
  axis: z.string(),
  before: labelSchema,
  after: labelSchema,
});
export type LabelChange = z.infer<typeof labelChangeSchema>;

const setsIn = (store: Store): Collection<LabelledSet> => new Collection(store, "labelled-sets", "labelled set");

/**
 * A unit's digest is the same whichever side each response is on. `orient` turns a label to the digest's sides, or
 * back.
 */
function outlineOf(unit: Unit): { key: string; orient<T extends Label | null>(label: T): T | "a" | "b" } {
  const [first = "", second = first] = unit.responses.map(({ text }) => comparable(text));
  const isMirrored = second < first;
  const texts = [comparable(unit.prompt), ...(isMirrored ? [second, first] : [first, second])];
  return { key: sha256(texts.join("\0")).slice(0, 12), orient: (label) => (isMirrored ? mirrored(label) : label) };
}

export const textsKeyOf = (unit: Unit): string => outlineOf(unit).key;

export function labelledSetOf({ hash, kind, scale, axes }: DatasetSummary, units: LabelledUnit[]): LabelledSet {
  const outlines = units.map((unit) => ({ unit, ...outlineOf(unit) }));
  const labelsOn = (axis: string): (Label | null)[] =>
    outlines.map(({ unit, orient }) => orient(trustedLabel(unit, axis) ?? null));
  const texts = outlines.map(({ key }) => key);
  return { hash, kind, scale, texts, axes: axes.map((axis) => ({ axis, labels: labelsOn(axis) })) };
}

export async function rememberSet(store: Store, dataset: Dataset): Promise<LabelledSet> {
  const known = await setsIn(store).find(dataset.summary.hash);
  if (known) return known;
  const set = labelledSetOf(dataset.summary, await labelledUnits(store, dataset));
  await setsIn(store).create(set.hash, set);
  return set;
}

/** Two sets count as the same units when they share at least half of the smaller one's texts. */
function areAlike(one: Set<string>, other: Set<string>): boolean {
  return 2 * count([...other], (text) => one.has(text)) >= Math.min(one.size, other.size);
}

export async function setsLike(store: Store, set: LabelledSet): Promise<LabelledSet[]> {
  const own = new Set(set.texts);
  const alike: LabelledSet[] = [];
  for await (const other of setsIn(store).each()) if (areAlike(own, new Set(other.texts))) alike.push(other);
  return alike;
}

/** Every remembered set that has any of these texts, with those that it has. */
export async function setsSharing(store: Store, texts: Set<string>): Promise<Map<string, string[]>> {
  const sharing = new Map<string, string[]>();
  for await (const other of setsIn(store).each()) {
    const shared = other.texts.filter((text) => texts.has(text));
    if (shared.length > 0) sharing.set(other.hash, shared);
  }
  return sharing;
}

/** Those of `others` that count as the same units as the set with this hash. */
export async function hashesLike(store: Store, hash: string, others: Set<string>): Promise<Set<string>> {
  const own = await textsOf(store, hash);
  const alike = new Set([hash]);
  for (const other of others) if (other !== hash && areAlike(own, await textsOf(store, other))) alike.add(other);
  return alike;
}

/** The labels that differ from an earlier set's, and how many of its units are neither here nor `elsewhere`. */
export function changesSince(
  earlier: LabelledSet,
  units: LabelledUnit[],
  axes: string[],
  elsewhere = new Set<string>(),
): { changes: LabelChange[]; dropped: number } {
  const places = groupBy([...earlier.texts.keys()], (place) => earlier.texts[place]);
  const copies = groupBy(
    units.map((unit) => ({ unit, ...outlineOf(unit) })),
    ({ key }) => key,
  );
  const compared = earlier.axes.filter(({ axis }) => axes.includes(axis));
  const changes = compared.flatMap(({ axis, labels }) =>
    [...copies].flatMap(([key, outlines]) => {
      // Copies of a unit may differ in their labels, so each earlier label is first matched with its like.
      const unmatched = groupBy(places.get(key) ?? [], (place) => labels[place] ?? undefined);
      const differing = outlines.flatMap(({ unit, orient }) => {
        const after = trustedLabel(unit, axis);
        return after === undefined || unmatched.get(orient(after))?.pop() !== undefined ? [] : { unit, orient, after };
      });
      const spare = [...unmatched].flatMap(([label, { length }]) => Array<Label>(length).fill(label));
      return differing.flatMap(({ unit, orient, after }, place) => {
        const before = spare[place];
        return before === undefined ? [] : { unit: unit.id, axis, before: orient(before), after };
      });
    }),
  );
  return { changes, dropped: count(earlier.texts, (key) => !copies.has(key) && !elsewhere.has(key)) };
}

/** The digests of a remembered set's units. */
export const textsOf = async (store: Store, hash: string): Promise<Set<string>> =>
  new Set((await setsIn(store).find(hash))?.texts);
