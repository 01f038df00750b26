import { setTimeout as sleep } from "node:timers/promises";
import type { Services } from "../host/services.ts";
import type { Budget, Price, Tokens } from "../model/deployment.ts";
import { moneyFor } from "../model/deployment.ts";
import type { Meter } from "../model/model.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";

/** A call in flight is entered at the most that it can cost. If a crash loses its reply, it stays so. */
export interface Ledger {
  budget: Budget;
  spent: Required<Budget>;
  inFlight: number;
  /** Past this time, calls still counted as in flight were lost. */
  settledBy: number;
  /** A call of this execution was not made for lack of room. */
  reached: boolean;
}

const LEDGER = "ledger";
const QUEUE_ALLOWANCE_MS = 120_000;

const ledgersIn = (store: Store, run: string): Collection<Ledger> => new Collection(store, `runs/${run}`, "budget");

export const findLedger = (store: Store, run: string): Promise<Ledger | undefined> =>
  ledgersIn(store, run).find(LEDGER);

const IDLE = { inFlight: 0, settledBy: 0, reached: false };

/** A ledger that is there already stays as it is. */
export async function openLedger(store: Store, run: string, budget: Budget): Promise<void> {
  await ledgersIn(store, run).create(LEDGER, { budget, spent: { tokens: 0, money: 0 }, ...IDLE });
}

/** Readies a ledger for a resume. What `raised` names replaces that part of the budget. */
export async function reopenLedger(store: Store, run: string, raised: Budget = {}): Promise<void> {
  await ledgersIn(store, run).update(LEDGER, (ledger) => {
    Object.assign(ledger, { budget: { ...ledger.budget, ...raised } }, IDLE);
  });
}

function charge({ spent }: Ledger, tokens: Tokens, price: Price | undefined, sign: 1 | -1): void {
  spent.tokens += sign * (tokens.input + tokens.output);
  // A budget in money is refused unless every price is known.
  if (price) spent.money += sign * moneyFor(tokens, price);
}

const isOver = ({ spent, budget }: Ledger): boolean =>
  spent.tokens > (budget.tokens ?? Number.POSITIVE_INFINITY) ||
  spent.money > (budget.money ?? Number.POSITIVE_INFINITY);

export function meterFor({ store, now }: Services, run: string, price: Price | undefined): Meter {
  const update = <R>(change: (ledger: Ledger) => R): Promise<R> => ledgersIn(store, run).update(LEDGER, change);

  const tryToHold = (most: Tokens, timeoutMs: number): Promise<"held" | "wait" | "spent"> =>
    update((ledger) => {
      const after = structuredClone(ledger);
      charge(after, most, price, 1);
      // Calls in flight mostly cost less than was held, so there may be room once they end.
      if (isOver(after) && ledger.inFlight > 0 && now().getTime() < ledger.settledBy) return "wait";
      ledger.reached ||= isOver(after);
      if (isOver(after)) return "spent";
      const settledBy = Math.max(ledger.settledBy, now().getTime() + timeoutMs + QUEUE_ALLOWANCE_MS);
      Object.assign(ledger, { spent: after.spent, inFlight: ledger.inFlight + 1, settledBy });
      return "held";
    });

  return {
    async hold(most, timeoutMs) {
      let state = await tryToHold(most, timeoutMs);
      for (; state === "wait"; state = await tryToHold(most, timeoutMs)) await sleep(100);
      if (state === "spent") return null;
      return (spent) =>
        update((ledger) => {
          charge(ledger, most, price, -1);
          charge(ledger, spent, price, 1);
          ledger.inFlight--;
          // A reply in hand is worth more than this entry, and without the entry the ledger errs high.
        }).catch(() => undefined);
    },
  };
}
