import type { NotAsked } from "../model/model.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

/** Calls under way, and answers that storage has not yet taken. */
const unsaved = new WeakMap<Store, Map<string, Promise<unknown>>>();

export const isNotAsked = (result: object): result is NotAsked => "kind" in result && result.kind === "not-asked";

/**
 * Activities run at least once, and calls cost money. This gives what is stored under the key, or else asks, and
 * stores the answer. A second delivery joins the first, and if storage fails, the retry saves the answer in hand.
 */
export async function payOnce<T extends object>(
  store: Store,
  { log, key }: { log: string; key: string },
  ask: () => Promise<T | NotAsked>,
): Promise<T | NotAsked> {
  const answers = unsaved.get(store) ?? new Map<string, Promise<unknown>>();
  unsaved.set(store, answers);
  const id = `${log}/${key}`;

  const findOrAsk = async (): Promise<{ result: T | NotAsked; isNew: boolean }> => {
    const stored = await store.logs.get(log, key);
    return stored === undefined ? { result: await ask(), isNew: true } : { result: decode<T>(stored), isNew: false };
  };
  const pending = (answers.get(id) as ReturnType<typeof findOrAsk> | undefined) ?? findOrAsk();
  answers.set(id, pending);
  const { result, isNew } = await pending.catch((error) => {
    answers.delete(id);
    throw error;
  });

  if (isNew && !isNotAsked(result)) await store.logs.add(log, key, encode(result));
  answers.delete(id);
  return result;
}
