import { setTimeout as sleep } from "node:timers/promises";
import type { TokenCredential } from "@azure/identity";
import { LRUCache } from "lru-cache";
import type { Settings } from "../base/settings.ts";
import { whole } from "../base/wording.ts";
import { Capacity, type Flight } from "./capacity.ts";
import { type ModelClient, modelClient } from "./client.ts";
import { resolveConnection } from "./connection.ts";
import { type CallParameters, type Deployment, deploymentKey, type Tokens } from "./deployment.ts";
import type { Exchange, Failure, Reply, TransportCause } from "./exchange.ts";
import { estimateTokens, type Prompt } from "./exchange.ts";
import { Pace, type Sent } from "./pace.ts";

/** Ends a hold with what the call cost. Null means that this is unknown, so all that was held stays charged. */
export type Settle = (spent: Tokens | null) => Promise<void>;

/** A cap on spending. `hold` sets the most that a call can cost aside, and gives null when that is too much. */
export interface Meter {
  hold(most: Tokens, timeoutMs: number, deployment: string): Promise<Settle | null>;
}

export interface ModelQuestion {
  prompt: Prompt;
  parameters: CallParameters;
  timeoutSeconds?: number | undefined;
  /** Asked again just before each request, so that nothing is sent for a run that was stopped meanwhile. */
  stillWanted(): Promise<boolean>;
  /** Called after each request that the deployment took, whatever came of it. */
  onTried?(): void;
  meter?: Meter | undefined;
}

export interface NotAsked {
  kind: "not-asked";
  /** A busy deployment had no turn for the call in time. It can be asked again. */
  reason: "stopped" | "budget" | "busy";
}
export type Asked = ((Reply | Failure) & { latencyMs: number }) | NotAsked;
type Tried = (Exchange & { latencyMs: number }) | NotAsked;

/** A timeout gets fewer tries than other passing faults, since each one may be billed. */
const TRIES: Partial<Record<TransportCause, number>> = {
  "server-error": 6,
  network: 6,
  "bad-response": 3,
  timeout: 3,
};
const FIRST_RETRY_MS = 250;
/** How often a waiting call asks whether it is still wanted. */
const RECHECK_MS = 500;
const CHOKED: Asked = {
  kind: "failure",
  cause: "throttled",
  detail: "HTTP 429 to every call for five minutes.",
  latencyMs: 0,
};
const NO_TOKENS: Tokens = { input: 0, output: 0, reasoning: 0 };

const LONGEST_TIMEOUT_MS = 300_000;

/**
 * A call that is given up on may still be billed, so the deadline is generous. It is the longest until a deployment
 * has shown how slow it is, and again after a timeout. A larger cap allows a longer reply.
 */
export function defaultTimeoutMs(maxTokens: number, slowestMs: number | undefined): number {
  return Math.min(LONGEST_TIMEOUT_MS, Math.max(45_000 + 25 * maxTokens, 4 * (slowestMs ?? LONGEST_TIMEOUT_MS)));
}

/** The most that a call can use. A byte is at most one token, and each message adds a few for the chat format. */
function mostTokens({ prompt: { messages, schema }, parameters: { maxTokens, extra } }: ModelQuestion): Tokens {
  const texts = [...messages.map(({ content }) => content), JSON.stringify(schema), JSON.stringify(extra)];
  return { input: Buffer.byteLength(texts.join("")) + 16 * messages.length, output: maxTokens, reasoning: 0 };
}

function spentOn(result: Tried | undefined): Tokens | null {
  const mayBeBilled = result?.kind === "reply" || (result?.kind === "failure" && result.billable);
  return mayBeBilled ? (result.tokens ?? null) : NO_TOKENS;
}

type Turn = { sent: Sent; flight: Flight };

/** One deployment, shared by every run in the process: calls take turns at its pace, and are retried with care. */
export class Model {
  readonly pace = new Pace();
  readonly isMessagesOnly: boolean;
  readonly #capacity = new Capacity();
  readonly #client: ModelClient;
  readonly #deployment: string;
  #queue: Promise<unknown> = Promise.resolve();
  #slowestMs: number | undefined;
  /** Wakes the call that is next in turn, when it waits for another to end. */
  #wake: (() => void) | undefined;

  constructor(client: ModelClient, deployment: string, isMessagesOnly: boolean) {
    this.#client = client;
    this.#deployment = deployment;
    this.isMessagesOnly = isMessagesOnly;
  }

  async ask(question: ModelQuestion): Promise<Asked> {
    for (let failures = 0; ; ) {
      const result = await this.#askWithinBudget(question);
      if (result.kind === "throttled") continue;
      if (result.kind !== "not-asked") question.onTried?.();
      if (result.kind !== "failure" || ++failures >= (TRIES[result.cause] ?? 1)) return result;
      await sleep(FIRST_RETRY_MS * 2 ** (failures - 1) * (0.5 + Math.random() / 2));
    }
  }

  #timeoutOf({ timeoutSeconds, parameters }: ModelQuestion): number {
    return Math.ceil(timeoutSeconds ? timeoutSeconds * 1000 : defaultTimeoutMs(parameters.maxTokens, this.#slowestMs));
  }

  async #askWithinBudget(question: ModelQuestion): Promise<Tried> {
    if (!question.meter) return this.#askOnce(question);
    const settle = await question.meter.hold(mostTokens(question), this.#timeoutOf(question), this.#deployment);
    if (!settle) return { kind: "not-asked", reason: "budget" };
    let result: Tried | undefined;
    try {
      result = await this.#askOnce(question);
      return result;
    } finally {
      await settle(spentOn(result));
    }
  }

  async #askOnce(question: ModelQuestion): Promise<Tried> {
    const { prompt, parameters } = question;
    const tokens = estimateTokens(prompt) + parameters.maxTokens;
    const turn = await this.#takeTurn(tokens, question);
    if ("kind" in turn) return turn;

    const { sent, flight } = turn;
    const call = { deployment: this.#deployment, prompt, parameters, timeoutMs: flight.timeoutMs };
    const { exchange, quota } = await this.#client(call);
    const now = performance.now();
    const latencyMs = Math.round(now - sent.at);
    this.#endFlight(flight, exchange, latencyMs);
    Object.assign(this.pace.quota, quota);
    const overQuota =
      exchange.kind === "throttled" || (exchange.kind === "failure" && exchange.cause === "quota-spent");
    if (overQuota && tokens > (quota.tokens ?? Number.POSITIVE_INFINITY)) {
      const detail = `The prompt and its cap need about ${whole(tokens)} tokens; the quota is ${whole(quota.tokens)} a minute.`;
      return { kind: "failure", cause: "over-quota", detail, latencyMs };
    }
    if (exchange.kind === "throttled") this.pace.refused(sent, exchange.retryAfterMs, now);
    else this.pace.answered(now);
    return { ...exchange, latencyMs };
  }

  #endFlight(flight: Flight, exchange: Exchange, latencyMs: number): void {
    const hasTimedOut = exchange.kind === "failure" && exchange.cause === "timeout";
    if (exchange.kind === "reply") this.#capacity.replied(flight, latencyMs);
    else if (hasTimedOut) this.#capacity.timedOut(flight);
    else this.#capacity.dropped();
    if (exchange.kind === "reply" || hasTimedOut) this.#slowestMs = Math.max(this.#slowestMs ?? 0, latencyMs);
    this.#wake?.();
  }

  /** A deployment that states a quota answers 429 when it has too much, so only its pace limits it. */
  #isFull(): boolean {
    return this.#capacity.isFull && Object.keys(this.pace.quota).length === 0;
  }

  #untilAFlightEnds(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, RECHECK_MS);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #takeTurn(tokens: number, question: ModelQuestion): Promise<Turn | Asked> {
    const turn = this.#queue.then(async (): Promise<Turn | Asked> => {
      while (await question.stillWanted()) {
        if (this.pace.isChoked(performance.now())) return CHOKED;
        const wait = this.pace.waitFor(tokens, performance.now());
        if (wait > 0) await sleep(Math.min(wait, RECHECK_MS));
        else if (this.#isFull()) await this.#untilAFlightEnds();
        else {
          const flight = this.#capacity.send(this.#timeoutOf(question));
          return { sent: this.pace.send(tokens, performance.now()), flight };
        }
      }
      return { kind: "not-asked", reason: "stopped" };
    });
    this.#queue = turn.catch(() => null);
    return turn;
  }
}

export type Models = (target: Deployment) => Model;

/** Gives all callers of a deployment the same `Model`, so that they share its quota and back off together. */
export function createModels(settings: Settings, credential: () => Promise<TokenCredential>): Models {
  const models = new LRUCache<string, Model>({ max: 1000 });

  function open({ connection: name, deployment }: Deployment): Model {
    const connection = resolveConnection(settings, name);
    return new Model(modelClient(connection, credential), deployment, connection.isMessagesOnly);
  }

  return (target) => {
    const key = deploymentKey(target);
    const model = models.get(key) ?? open(target);
    models.set(key, model);
    return model;
  };
}
