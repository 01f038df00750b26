import type { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { decode, encode } from "./format.ts";
import type { PageRequest, Store } from "./store.ts";

export interface Page<T> {
  items: T[];
  /** Pass it as `after` for the next page; null on the last. */
  next: string | null;
}

interface QueuedChange<T> {
  apply(draft: T): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const waitingChanges = new WeakMap<Store, Map<string, QueuedChange<never>[]>>();

/** The typed records of one folder. */
export class Collection<T extends object> {
  readonly #store: Store;
  readonly #folder: string;
  readonly #noun: string;

  constructor(store: Store, folder: string, noun: string) {
    this.#store = store;
    this.#folder = folder;
    this.#noun = noun;
  }

  async find(id: string): Promise<T | undefined> {
    const stored = await this.#store.records.get(this.#folder, id);
    return stored && decode<T>(stored.text);
  }

  async get(id: string): Promise<T> {
    const value = await this.find(id);
    if (!value) throw this.#missing(id);
    return value;
  }

  /** False when the id is taken. */
  create(id: string, value: T): Promise<boolean> {
    return this.#store.records.put(this.#folder, id, encode(value, 2), null);
  }

  /**
   * Applies `change` to the latest value, again if another writer got in first. It must refuse before it alters
   * the draft, because changes that arrive together share one draft and one write.
   */
  update<R>(id: string, change: (draft: T) => R): Promise<R> {
    const queues = waitingChanges.get(this.#store) ?? new Map();
    waitingChanges.set(this.#store, queues);
    const key = `${this.#folder}/${id}`;
    return new Promise<R>((resolve, reject) => {
      const queue: QueuedChange<T>[] = queues.get(key) ?? [];
      queue.push({ apply: change, resolve, reject });
      if (queues.has(key)) return;
      queues.set(key, queue);
      void this.#drain(id, queue, () => queues.delete(key));
    });
  }

  async page({ after, limit }: PageRequest): Promise<Page<T>> {
    const rows = await this.#store.records.list(this.#folder, { after, limit: limit + 1 });
    const items = rows.slice(0, limit).map(({ text }) => decode<T>(text));
    return { items, next: rows.length > limit ? (rows[limit - 1]?.id ?? null) : null };
  }

  /** Highest id first, a page at a time, for a search that may end early. */
  async *each(): AsyncGenerator<T> {
    let page = await this.page({ limit: 50 });
    yield* page.items;
    while (page.next !== null) {
      page = await this.page({ after: page.next, limit: 50 });
      yield* page.items;
    }
  }

  /** Highest id first. */
  async all(): Promise<T[]> {
    return (await this.page({ limit: Number.POSITIVE_INFINITY })).items;
  }

  /** Like `all`, for work that one damaged record must not stop. It gives the ids of those that cannot be read. */
  async readable(schema: z.ZodType): Promise<{ items: T[]; damaged: string[] }> {
    const found: { items: T[]; damaged: string[] } = { items: [], damaged: [] };
    for (const { id, text } of await this.#store.records.list(this.#folder, { limit: Number.POSITIVE_INFINITY })) {
      try {
        found.items.push(schema.parse(decode<T>(text)) as T);
      } catch {
        found.damaged.push(id);
      }
    }
    return found;
  }

  /** Removes the record, and all that is stored in the folder of the same name. */
  async remove(id: string): Promise<void> {
    await this.#store.removeFolder(`${this.#folder}/${id}`);
    await this.#store.records.remove(this.#folder, id);
  }

  async #drain(id: string, queue: QueuedChange<T>[], onEmpty: () => void): Promise<void> {
    while (queue.length > 0) {
      const changes = queue.splice(0);
      await this.#commit(id, changes).catch((error) => {
        for (const { reject } of changes) reject(error);
      });
    }
    onEmpty();
  }

  async #commit(id: string, changes: QueuedChange<T>[]): Promise<void> {
    for (;;) {
      const stored = await this.#store.records.get(this.#folder, id);
      if (!stored) throw this.#missing(id);
      const draft = decode<T>(stored.text);
      const settlements = changes.map(({ apply, resolve, reject }) => {
        try {
          const result = structuredClone(apply(draft));
          return () => resolve(result);
        } catch (error) {
          return () => reject(error);
        }
      });
      const text = encode(draft, 2);
      if (text === stored.text || (await this.#store.records.put(this.#folder, id, text, stored.version))) {
        for (const settle of settlements) settle();
        return;
      }
    }
  }

  #missing(id: string): Refusal {
    return new Refusal("not-found", `There is no ${this.#noun} ${id}.`);
  }
}
