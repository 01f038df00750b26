import { LRUCache } from "lru-cache";
import type { Store } from "./store.ts";

export interface StoreCache<T> {
  /** Callers that ask at once share one load. A failed load is not kept. */
  read(store: Store, key: string, load: () => Promise<T>): Promise<T>;
  clear(store: Store): void;
}

/** Keeps what thousands of activities would otherwise each read again. */
export function storeCache<T>(options: { max: number; ttl?: number }): StoreCache<T> {
  const caches = new WeakMap<Store, LRUCache<string, Promise<T>>>();
  return {
    read(store, key, load) {
      const cache = caches.get(store) ?? new LRUCache<string, Promise<T>>(options);
      caches.set(store, cache);
      const cached = cache.get(key);
      if (cached) return cached;
      const loading = load();
      cache.set(key, loading);
      loading.catch(() => cache.delete(key));
      return loading;
    },
    clear: (store) => caches.get(store)?.clear(),
  };
}

/** For a flag that stops work. Another instance notices the stop within half a second. */
export const stopCache = <T>(): StoreCache<T> => storeCache<T>({ max: 256, ttl: 500 });
