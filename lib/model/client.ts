import type { TokenCredential } from "@azure/identity";
import { LRUCache } from "lru-cache";
import { chatCompletions } from "./chat-completions/client.ts";
import type { Connection } from "./connection.ts";
import { unlessPromptWasCut } from "./cut-prompt.ts";
import type { Dialect } from "./deployment.ts";
import type { Exchange, Quota } from "./exchange.ts";
import { messagesApi } from "./messages/client.ts";
import { NoResponse, post, type WholeResponse } from "./post.ts";
import type { ModelCall, Protocol } from "./protocol.ts";
import { readResponse } from "./read-response.ts";
import { type Redactor, redactor } from "./redact.ts";

export type ModelClient = (call: ModelCall) => Promise<{ exchange: Exchange; quota: Quota }>;

export const protocolOf = (dialect: Dialect): Protocol => (dialect === "messages" ? messagesApi : chatCompletions);

function quotaOf(headers: Headers): Quota {
  const limit = (name: string): number => Number(headers.get(`x-ratelimit-limit-${name}`));
  return {
    ...(limit("requests") > 0 && { requests: limit("requests") }),
    ...(limit("tokens") > 0 && { tokens: limit("tokens") }),
  };
}

/**
 * A server that reports 0 input tokens is not counting. Its usage is taken as unknown, so that a budget still charges
 * it.
 */
const withoutFalseUsage = (exchange: Exchange): Exchange =>
  exchange.kind !== "throttled" && exchange.tokens?.input === 0 ? { ...exchange, tokens: null } : exchange;

/** Gives the connection's key, or an Entra token that is renewed as it expires. */
function signInTo({ auth }: Connection, credential: () => Promise<TokenCredential>): () => Promise<string> {
  if (auth.kind !== "entra") return async () => (auth.kind === "key" ? auth.key : "none");
  let provider: Promise<() => Promise<string>> | undefined;
  return async () => {
    provider ??= import("@azure/identity").then(async ({ getBearerTokenProvider }) =>
      getBearerTokenProvider(await credential(), auth.scope),
    );
    return (await provider)();
  };
}

function send(connection: Connection, protocol: Protocol, secret: string, call: ModelCall): Promise<WholeResponse> {
  const { auth, query } = connection;
  if (protocol === messagesApi && call.parameters.responseFormat === "json_object") {
    throw new NoResponse("rejected", "The Messages API has no response format json_object.", false);
  }
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    "user-agent": "judgeproof",
    ...protocol.headersOf(auth, secret),
    // Only the v1 API takes a key as a bearer token. Gateways and the dated API want this header.
    ...(auth.kind === "key" && auth.isAzure && { "api-key": secret }),
  };
  const url = [protocol.urlOf(connection, call.deployment), new URLSearchParams(query).toString()].filter(Boolean);
  return post(url.join("?"), headers, JSON.stringify(protocol.bodyOf(call)), call.timeoutMs);
}

/** One request, one result, no retries: those belong to the caller, which also paces them. */
export function modelClient(connection: Connection, credential: () => Promise<TokenCredential>): ModelClient {
  const signIn = signInTo(connection, credential);
  const redactors = new LRUCache<string, Redactor>({ max: 2, memoMethod: (secret) => redactor(connection, secret) });

  return async (call) => {
    const protocol = protocolOf(call.parameters.dialect);
    let secret = "none";
    try {
      secret = await signIn();
      const response = await send(connection, protocol, secret, call);
      const exchange = unlessPromptWasCut(withoutFalseUsage(readResponse(response, protocol)), call.prompt);
      return { exchange: redactors.memo(secret)(exchange), quota: quotaOf(response.headers) };
    } catch (error) {
      // All else that can fail is signing in, or a key that no header can carry.
      const failure: Exchange =
        error instanceof NoResponse
          ? error.failure
          : { kind: "failure", cause: "unauthorised", detail: (error as Error).message };
      return { exchange: redactors.memo(secret)(failure), quota: {} };
    }
  };
}
