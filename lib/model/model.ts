import { setTimeout as sleep } from "node:timers/promises";
import type { TokenCredential } from "@azure/identity";
import { LRUCache } from "lru-cache";
import type { Settings } from "../base/settings.ts";
import type { ChatClient } from "./chat-completions/client.ts";
import { type Connection, resolveConnection } from "./connection.ts";
import type { CallParameters, Deployment, Tokens } from "./deployment.ts";
import type { Exchange, Failure, Reply, TransportCause } from "./exchange.ts";
import { estimateTokens, type Prompt } from "./exchange.ts";
import { Pace, type Sent } from "./pace.ts";

/** A cap on spending. `hold` sets the most that a call can cost aside, and gives null when that is too much. */
export interface Meter {
  hold(most: Tokens, timeoutMs: number): Promise<((spent: Tokens) => Promise<void>) | null>;
}

export interface Question {
  prompt: Prompt;
  parameters: CallParameters;
  timeoutSeconds?: number | undefined;
  /** Asked again just before each request, so that nothing is sent for a run that was stopped meanwhile. */
  stillWanted(): Promise<boolean>;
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
const CHOKED: Asked = {
  kind: "failure",
  cause: "throttled",
  detail: "HTTP 429 to every call for five minutes.",
  latencyMs: 0,
};
const NO_TOKENS: Tokens = { input: 0, output: 0, reasoning: 0 };

/** A larger cap allows a longer reply. */
const timeoutOf = ({ timeoutSeconds, parameters }: Question): number =>
  Math.ceil(timeoutSeconds ? timeoutSeconds * 1000 : Math.min(300_000, 45_000 + 25 * parameters.maxTokens));

/** No tokeniser makes more than a token of a byte; the rest is for the chat format's own tokens. */
const mostTokens = ({ prompt, parameters }: Question): Tokens => ({
  input:
    Buffer.byteLength(prompt.messages.map(({ content }) => content).join("") + JSON.stringify(prompt.schema)) +
    16 * prompt.messages.length,
  output: parameters.maxTokens,
  reasoning: 0,
});

function spentOn(exchange: Tried | undefined, most: Tokens): Tokens {
  if (exchange?.kind === "reply") return exchange.tokens ?? most;
  return exchange?.kind === "failure" && exchange.billable ? most : NO_TOKENS;
}

/** One deployment, shared by every run in the process: calls take turns at its pace, and are retried with care. */
export class Model {
  readonly pace = new Pace();
  readonly #client: Promise<ChatClient>;
  readonly #deployment: string;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(client: Promise<ChatClient>, deployment: string) {
    this.#client = client;
    this.#deployment = deployment;
  }

  async ask(question: Question): Promise<Asked> {
    for (let failures = 0; ; ) {
      const result = await this.#askWithinBudget(question);
      if (result.kind === "throttled") continue;
      if (result.kind !== "failure" || ++failures >= (TRIES[result.cause] ?? 1)) return result;
      await sleep(FIRST_RETRY_MS * 2 ** (failures - 1) * (0.5 + Math.random() / 2));
    }
  }

  async #askWithinBudget(question: Question): Promise<Tried> {
    if (!question.meter) return this.#askOnce(question);
    const most = mostTokens(question);
    const settle = await question.meter.hold(most, timeoutOf(question));
    if (!settle) return { kind: "not-asked", reason: "budget" };
    let result: Tried | undefined;
    try {
      result = await this.#askOnce(question);
      return result;
    } finally {
      await settle(spentOn(result, most));
    }
  }

  async #askOnce(question: Question): Promise<Tried> {
    const { prompt, parameters } = question;
    const tokens = estimateTokens(prompt) + parameters.maxTokens;
    const client = await this.#client;
    const sent = await this.#takeTurn(tokens, question.stillWanted);
    if ("kind" in sent) return sent;

    const call = { deployment: this.#deployment, prompt, parameters, timeoutMs: timeoutOf(question) };
    const { exchange, quota } = await client(call);
    const now = performance.now();
    const latencyMs = Math.round(now - sent.at);
    Object.assign(this.pace.quota, quota);
    const overQuota =
      exchange.kind === "throttled" || (exchange.kind === "failure" && exchange.cause === "quota-spent");
    if (overQuota && tokens > (quota.tokens ?? Number.POSITIVE_INFINITY)) {
      const detail = `The prompt and its cap need about ${tokens} tokens; the quota is ${quota.tokens} a minute.`;
      return { kind: "failure", cause: "too-long", detail, latencyMs };
    }
    if (exchange.kind === "throttled") this.pace.refused(sent, exchange.retryAfterMs, now);
    else this.pace.answered(now);
    return { ...exchange, latencyMs };
  }

  #takeTurn(tokens: number, stillWanted: () => Promise<boolean>): Promise<Sent | Asked> {
    const turn = this.#queue.then(async (): Promise<Sent | Asked> => {
      while (await stillWanted()) {
        if (this.pace.isChoked(performance.now())) return CHOKED;
        const wait = this.pace.waitFor(tokens, performance.now());
        if (wait <= 0) return this.pace.send(tokens, performance.now());
        await sleep(Math.min(wait, 500));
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

  /** The SDK is loaded with the first model, so that commands which call none start sooner. */
  const lazyClient = async (connection: Connection): Promise<ChatClient> =>
    (await import("./chat-completions/client.ts")).chatClient(connection, credential);

  return ({ connection, deployment }) => {
    const key = `${connection?.toLowerCase() ?? ""}/${deployment}`;
    const model = models.get(key) ?? new Model(lazyClient(resolveConnection(settings, connection)), deployment);
    models.set(key, model);
    return model;
  };
}
