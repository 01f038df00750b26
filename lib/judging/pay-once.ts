import type { NotAsked } from "../model/model.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

/** Where an answer is kept. */
export interface Place<T> {
  id: string;
  find(): Promise<T | undefined>;
  save(answer: T): Promise<void>;
}

export const logEntry = <T extends object>(store: Store, log: string, key: string): Place<T> => ({
  id: `${log}/${key}`,
  find: () => store.logs.get(log, key).then((text) => (text === undefined ? undefined : decode<T>(text))),
  save: (answer) => store.logs.add(log, key, encode(answer)),
});

interface Purchases {
  /** Calls under way, and answers that storage has not yet taken. */
  unsaved: Map<string, Promise<unknown>>;
  /** Each ends once its answer is stored, or storing it has failed. */
  underWay: Set<Promise<unknown>>;
  isClosing: boolean;
}

const purchases = new WeakMap<Store, Purchases>();

function purchasesFor(store: Store): Purchases {
  const found = purchases.get(store) ?? { unsaved: new Map(), underWay: new Set(), isClosing: false };
  purchases.set(store, found);
  return found;
}

export const isClosing = (store: Store): boolean => purchasesFor(store).isClosing;

/** For a process that is about to exit. No further call starts, and this ends once those in flight are stored. */
export async function storeCallsInFlight(store: Store): Promise<void> {
  const open = purchasesFor(store);
  open.isClosing = true;
  await Promise.allSettled(open.underWay);
}

export const isNotAsked = (result: object): result is NotAsked => "kind" in result && result.kind === "not-asked";

/**
 * Activities run at least once, and calls cost money. This gives what is stored in the place, or else asks, and
 * stores the answer. A second delivery joins the first, and if storage fails, the retry saves the answer in hand.
 */
export function payOnce<T extends object>(
  store: Store,
  place: Place<T>,
  ask: () => Promise<T | NotAsked>,
): Promise<T | NotAsked> {
  const { underWay, isClosing } = purchasesFor(store);
  // The work stays unfinished, as after a crash, so that a resume takes it up.
  if (isClosing) return new Promise(() => undefined);
  const purchase = findOrPay(store, place, ask).finally(() => underWay.delete(purchase));
  underWay.add(purchase);
  return purchase;
}

async function findOrPay<T extends object>(
  store: Store,
  { id, find, save }: Place<T>,
  ask: () => Promise<T | NotAsked>,
): Promise<T | NotAsked> {
  const answers = purchasesFor(store).unsaved;

  const findOrAsk = async (): Promise<{ result: T | NotAsked; isNew: boolean }> => {
    const stored = await find();
    return stored === undefined ? { result: await ask(), isNew: true } : { result: stored, isNew: false };
  };
  const pending = (answers.get(id) as ReturnType<typeof findOrAsk> | undefined) ?? findOrAsk();
  answers.set(id, pending);
  const { result, isNew } = await pending.catch((error) => {
    answers.delete(id);
    throw error;
  });

  if (isNew && !isNotAsked(result)) await save(result);
  answers.delete(id);
  return result;
}
