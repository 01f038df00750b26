import type { Store, Versioned } from "./store.ts";

/**
 * Reads through to `store`, but keeps the records and blobs that are written in memory, where they are dropped with
 * it. It is for a request that must leave storage as it was. Listings show only what `store` holds.
 */
export function scratchStore(store: Store): Store {
  const records = new Map<string, Versioned>();
  const blobs = new Map<string, string>();
  const refuse = (): Promise<never> => Promise.reject(new Error("This request may not change what is stored."));
  const recordAt = async (folder: string, id: string): Promise<Versioned | undefined> =>
    records.get(`${folder}/${id}`) ?? store.records.get(folder, id);

  return {
    records: {
      get: recordAt,
      async put(folder, id, text, version) {
        if (((await recordAt(folder, id))?.version ?? null) !== version) return false;
        records.set(`${folder}/${id}`, { text, version: text });
        return true;
      },
      list: (folder, page) => store.records.list(folder, page),
      remove: refuse,
    },
    logs: { get: (path, key) => store.logs.get(path, key), scan: (path) => store.logs.scan(path), add: refuse },
    blobs: {
      get: async (path) => blobs.get(path) ?? store.blobs.get(path),
      put: async (path, text) => void blobs.set(path, text),
    },
    removeFolder: refuse,
  };
}
