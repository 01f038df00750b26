import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { asMessage, type ChatRequest, capOf, chatRequestSchema, completion, countTokens } from "./chat.ts";
import { type Quota, QuotaMeter } from "./quota.ts";

export interface SimulatedRequest {
  /** The text of every message, system message first, with a blank line between them. */
  prompt: string;
  body: ChatRequest;
  headers: IncomingHttpHeaders;
  /** This request's place, from 1, among those that the deployment's quota let in. */
  count: number;
}

/** A `Response` is sent as it is, and streamed; `Response.error()` drops the connection. */
export type SimulatedAnswer = string | { reply: string; reasoningTokens: number } | Response;

export interface SimulatedDeployment {
  answer(request: SimulatedRequest): SimulatedAnswer | Promise<SimulatedAnswer>;
  /** Default: the deployment's name. */
  servedModel?: string;
  latencyMs?: number | (() => number);
  quota?: Quota;
  /** As Claude on Foundry, it has the Messages API and no chat completions. */
  isClaude?: boolean;
}

export interface Traffic {
  requests: number;
  /** Given a completion or a raw 2xx, even if the caller had gone: what would be paid for. */
  answered: number;
  /** Refused by the quota. */
  throttled: number;
  peakInFlight: number;
  /** Answers to a prompt that had been answered before. */
  repeated: number;
}

export interface Simulator {
  /** The origin, as it would stand in AZURE_OPENAI_ENDPOINT. Any key is accepted, but there must be one. */
  url: string;
  /** May be changed while it runs. Traffic is kept by name, so it outlasts a replacement. */
  deployments: Record<string, SimulatedDeployment>;
  traffic(name: string): Traffic;
  close(): Promise<void>;
}

class Account {
  readonly traffic: Traffic = { requests: 0, answered: 0, throttled: 0, peakInFlight: 0, repeated: 0 };
  readonly meter = new QuotaMeter();
  readonly answeredPrompts = new Set<string>();
  admitted = 0;
  inFlight = 0;
}

const ROUTE = /(?:\/deployments\/([^/]+))?(?:\/chat\/completions|(\/anthropic\/v1\/messages))(?:\?|$)/;

/** A stand-in for a Foundry resource, on loopback. No model is behind it. */
export async function startSimulator(deployments: Record<string, SimulatedDeployment>): Promise<Simulator> {
  const accounts = new Map<string, Account>();
  const accountOf = (name: string): Account => {
    const account = accounts.get(name) ?? new Account();
    accounts.set(name, account);
    return account;
  };

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.headers["api-key"] && !/^Bearer \S/.test(request.headers.authorization ?? "")) {
      return refuse(response, 401, "401", "Access denied: the request has no key.");
    }
    const path = ROUTE.exec(request.url ?? "");
    if (request.method !== "POST" || !path) return refuse(response, 404, "404", "Resource not found");
    const { data: body } = chatRequestSchema.safeParse(await json(request).catch(() => null));
    if (!body) return refuse(response, 400, "BadRequest", "The body is not a chat completions request.");

    const name = path[1] ? decodeURIComponent(path[1]) : (body.model ?? "");
    const account = accountOf(name);
    account.traffic.requests++;
    const deployment = Object.hasOwn(simulator.deployments, name) ? simulator.deployments[name] : undefined;
    if (deployment && Boolean(deployment.isClaude) !== Boolean(path[2])) {
      return refuse(response, 404, "api_not_supported", "Requested API is currently not supported");
    }
    if (deployment) return serve({ name, deployment, account, body }, response);
    refuse(response, 404, "DeploymentNotFound", "The API deployment for this resource does not exist.");
  }

  const server = createServer((request, response) => {
    route(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else refuse(response, 500, "InternalServerError", String(error));
    });
  });
  // Node's five seconds would close idle connections just as a client that was told to wait reuses them.
  server.keepAliveTimeout = 120_000;
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");

  const simulator: Simulator = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    deployments: { ...deployments },
    traffic: (name) => ({ ...accountOf(name).traffic }),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  return simulator;
}

interface Call {
  name: string;
  deployment: SimulatedDeployment;
  account: Account;
  body: ChatRequest;
}

async function serve({ name, deployment, account, body }: Call, response: ServerResponse): Promise<void> {
  const { traffic } = account;
  const system = body.system?.map(({ text }) => text) ?? [];
  const prompt = [...system, ...body.messages.map(({ content }) => content)].join("\n\n");
  if (deployment.quota) {
    const tokens = countTokens(prompt) + (capOf(body) ?? 0);
    const { admitted, headers } = account.meter.admit(deployment.quota, tokens, performance.now());
    response.setHeaders(new Map(Object.entries(headers)));
    if (!admitted) {
      traffic.throttled++;
      return refuse(response, 429, "429", `Rate limit exceeded. Please retry after ${headers["retry-after"]} seconds.`);
    }
  }

  const count = ++account.admitted;
  traffic.peakInFlight = Math.max(traffic.peakInFlight, ++account.inFlight);
  response.once("close", () => account.inFlight--);
  const latency = typeof deployment.latencyMs === "function" ? deployment.latencyMs() : deployment.latencyMs;
  if (latency) await sleep(latency, undefined, { ref: false });
  const answer = await deployment.answer({ prompt, body, headers: response.req.headers, count });

  const raw = typeof answer === "object" && "status" in answer;
  if (!raw || answer.ok) {
    account.answeredPrompts.add(hash("sha256", prompt, "base64"));
    traffic.repeated = ++traffic.answered - account.answeredPrompts.size;
  }
  if (raw) return relay(answer, response);
  const generated = typeof answer === "string" ? { reply: answer, reasoningTokens: 0 } : answer;
  const completed = completion({ model: deployment.servedModel ?? name, prompt, ...generated }, capOf(body));
  sendJson(response, 200, deployment.isClaude ? asMessage(completed) : completed);
}

async function relay(answer: Response, response: ServerResponse): Promise<void> {
  if (answer.status === 0) return void response.destroy();
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
  if (answer.body) await pipeline(Readable.fromWeb(answer.body), response);
  else response.end();
}

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number, code: string, message: string): void {
  sendJson(response, status, { error: { code, message } });
}
