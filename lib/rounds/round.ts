import { z } from "zod";
import { storeCache } from "../store/cache.ts";
import { Collection } from "../store/collection.ts";
import { encode, readBlob } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { questionSchema } from "./question.ts";

const purposeSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("labelling") }),
  z.object({ kind: z.literal("review"), run: z.string(), isOfHoldout: z.literal(true).optional() }),
  z.object({ kind: z.literal("audit"), run: z.string().describe("The grading.") }),
]);

/** What may be told of a round. */
export const roundOutlineSchema = z.object({
  id: z.string(),
  createdAt: z.string(),
  name: z.string(),
  purpose: purposeSchema,
  dataset: z.string(),
  question: questionSchema,
  size: z.int().describe("The units that were drawn."),
  overlap: z.int().describe("How many of them every rater gets. The rest are dealt out."),
});

/** A round's units are its items, numbered from 0 in the random order in which they were drawn. */
export interface Round extends z.infer<typeof roundOutlineSchema> {
  /** A rater's links hold their stamp, so a new stamp revokes them. */
  raters: { name: string; stamp: string }[];
  /** It decides which way round each rater sees each pair, and never leaves the server. */
  seed: string;
}

export const roundsIn = (store: Store): Collection<Round> => new Collection(store, "rounds", "round");

/** The page on which the rater at this place in the round's list labels. */
export const raterPage = (id: string, place: number): string => `rounds/${id}/raters/${place + 1}`;

/** The items of the rater at `place`, in the order in which they are shown. The shared ones come first. */
export function itemsOf({ size, overlap, raters }: Round, place: number): number[] {
  const items = [...Array(overlap).keys()];
  for (let item = overlap + place; item < size; item += raters.length) items.push(item);
  return items;
}

const drawings = storeCache<{ indexes: number[] }>({ max: 16 });
const drawingPath = (id: string): string => `rounds/${id}/units.json`;

export const saveDrawn = (store: Store, id: string, indexes: number[]): Promise<void> =>
  store.blobs.put(drawingPath(id), encode({ indexes }));

/** For each item, the index of its unit in the dataset. */
export async function drawnIn(store: Store, { id }: Round): Promise<number[]> {
  return (await drawings.read(store, id, () => readBlob(store, drawingPath(id)))).indexes;
}
