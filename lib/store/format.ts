import { Refusal } from "../base/refusal.ts";
import type { Store } from "./store.ts";

/** Raise it, and convert the older shape in lib/migration, whenever a stored shape changes. */
const FORMAT_VERSION = 2;

export const encode = (value: object, indent?: number): string =>
  JSON.stringify({ formatVersion: FORMAT_VERSION, ...value }, null, indent);

export function decode<T>(text: string): T {
  const { formatVersion, ...value } = JSON.parse(text);
  if (formatVersion !== FORMAT_VERSION) {
    throw new Refusal("conflict", `This data has format version ${formatVersion}. Upgrade judgeproof to open it.`);
  }
  return value;
}

/** Reads a blob that a record speaks of, and that must therefore be there. */
export async function readBlob<T>(store: Store, path: string): Promise<T> {
  const text = await store.blobs.get(path);
  if (text === undefined) throw new Error(`${path} is missing from storage.`);
  return decode<T>(text);
}
