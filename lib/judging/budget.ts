import { setTimeout as sleep } from "node:timers/promises";
import { entry } from "../base/json.ts";
import type { Services } from "../host/services.ts";
import type { Budget, Price, Tokens } from "../model/deployment.ts";
import { moneyFor } from "../model/deployment.ts";
import type { Meter } from "../model/model.ts";
import { LARGEST_CAP } from "../model/token-cap.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";

/** A call in flight is charged at the most that it can cost. If a crash loses its reply, that charge stays. */
export interface Ledger {
  budget: Budget;
  spent: Required<Budget>;
  inFlight: number;
  /** Past this time, calls still counted as in flight were lost. */
  settledBy: number;
  /** A call of this execution was not made for lack of room. */
  reached: boolean;
  /** By the deployment's name. */
  habits?: Record<string, Habit>;
}

/** Whether a deployment keeps to its token cap. The hidden reasoning of some models does not. */
interface Habit {
  replies: number;
  inFlight: number;
  /** The tokens of its longest reply that ran past the cap. */
  longestOverrun: number;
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
    for (const habit of Object.values(ledger.habits ?? {})) habit.inFlight = 0;
  });
}

type Amount = Required<Budget>;

/** A budget in money is refused unless every price is known. */
const amountFor = (tokens: Tokens, price: Price | undefined): Amount => ({
  tokens: tokens.input + tokens.output,
  money: price ? moneyFor(tokens, price) : 0,
});

/** All of a prompt may be written to the cache, which can cost more than plain input. */
function mostFor(input: number, output: number, price: Price | undefined): Amount {
  const plain = amountFor({ input, output, reasoning: 0 }, price);
  const written = amountFor({ input, output, reasoning: 0, cacheWrite: input }, price);
  return written.money > plain.money ? written : plain;
}

function charge({ spent }: Ledger, { tokens, money }: Amount, sign: 1 | -1): void {
  spent.tokens += sign * tokens;
  spent.money += sign * money;
}

const hasRoomFor = ({ spent, budget }: Ledger, { tokens, money }: Amount): boolean =>
  spent.tokens + tokens <= (budget.tokens ?? Number.POSITIVE_INFINITY) &&
  spent.money + money <= (budget.money ?? Number.POSITIVE_INFINITY);

function habitIn(ledger: Ledger, deployment: string): Habit {
  const habit = entry(ledger.habits, deployment) ?? { replies: 0, inFlight: 0, longestOverrun: 0 };
  ledger.habits = { ...ledger.habits, [deployment]: habit };
  return habit;
}

/** The probe's replies are about an easy unit, and show little of how long the model thinks. */
const PROBE_REPLIES = 2;

export function meterFor({ store, now }: Services, run: string, price: Price | undefined): Meter {
  const update = <R>(change: (ledger: Ledger) => R): Promise<R> => ledgersIn(store, run).update(LEDGER, change);

  const tryToHold = (most: Tokens, timeoutMs: number, deployment: string): Promise<Amount | "wait" | "spent"> =>
    update((ledger) => {
      const habit = habitIn(ledger, deployment);
      const held = mostFor(most.input, Math.max(most.output, 2 * habit.longestOverrun), price);
      const fits = hasRoomFor(ledger, held);
      // If replies that run past their cap could break the budget, a deployment gets only as many calls at once as it
      // has already answered.
      const isUnproven = habit.inFlight >= Math.max(1, habit.replies - PROBE_REPLIES);
      const isRisky =
        isUnproven && !hasRoomFor(ledger, mostFor(most.input, (ledger.inFlight + 1) * LARGEST_CAP, price));
      // Calls in flight mostly cost less than was held, so there may be room once they end.
      if ((!fits || isRisky) && ledger.inFlight > 0 && now().getTime() < ledger.settledBy) return "wait";
      ledger.reached ||= !fits;
      if (!fits) return "spent";
      charge(ledger, held, 1);
      ledger.settledBy = Math.max(ledger.settledBy, now().getTime() + timeoutMs + QUEUE_ALLOWANCE_MS);
      ledger.inFlight++;
      habit.inFlight++;
      return held;
    });

  return {
    async hold(most, timeoutMs, deployment) {
      let state = await tryToHold(most, timeoutMs, deployment);
      while (state === "wait") {
        await sleep(100);
        state = await tryToHold(most, timeoutMs, deployment);
      }
      if (state === "spent") return null;
      const held = state;
      return (spent) =>
        update((ledger) => {
          const habit = habitIn(ledger, deployment);
          ledger.inFlight--;
          habit.inFlight--;
          // A server that never states its usage can show nothing more by being asked slowly.
          if (spent?.output !== 0) habit.replies++;
          if (!spent) return;
          charge(ledger, held, -1);
          charge(ledger, amountFor(spent, price), 1);
          if (spent.output > most.output) habit.longestOverrun = Math.max(habit.longestOverrun, spent.output);
          // A failed write is ignored, so that the reply is not lost with it. The ledger then shows too much as spent.
        }).catch(() => undefined);
    },
  };
}
