import type { TokenCredential } from "@azure/identity";
import OpenAI, { APIConnectionTimeoutError, APIError } from "openai";
import type { ChatCompletionCreateParamsNonStreaming as ChatRequest } from "openai/resources/chat/completions";
import { type Connection, redact } from "../connection.ts";
import type { CallParameters } from "../deployment.ts";
import type { Exchange, Failure, Prompt, Quota } from "../exchange.ts";
import { CAP_FIELDS } from "./dialects.ts";
import { BrokenReply, fetchWhole } from "./fetch-whole.ts";
import { readCompletion, readFailure } from "./read-response.ts";

export interface ChatCall {
  deployment: string;
  prompt: Prompt;
  parameters: CallParameters;
  timeoutMs: number;
}
export type ChatClient = (call: ChatCall) => Promise<{ exchange: Exchange; quota: Quota }>;

const DETAIL_CHARS = 400;

class Client extends OpenAI {
  /** The SDK drops an error body that has no `error` key, as Mistral's and Entra's have not. */
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return new APIError(status, body ?? { message: text }, undefined, headers);
  }
}

function toRequest({ deployment, prompt: { messages, schema }, parameters }: ChatCall): ChatRequest {
  const { dialect, maxTokens, temperature, reasoningEffort, responseFormat, extra } = parameters;
  const formats = {
    json_schema: { type: "json_schema", json_schema: { name: "verdict", strict: true, schema: schema ?? {} } },
    json_object: { type: "json_object" },
    text: undefined,
  } as const;
  return {
    ...extra,
    model: deployment,
    messages,
    [CAP_FIELDS[dialect]]: maxTokens,
    ...(temperature !== undefined && { temperature }),
    ...(reasoningEffort && { reasoning_effort: reasoningEffort }),
    ...(formats[responseFormat] && { response_format: formats[responseFormat] }),
  };
}

function quotaOf(headers: Headers | undefined): Quota {
  const limit = (name: string): number => Number(headers?.get(`x-ratelimit-limit-${name}`));
  return {
    ...(limit("requests") > 0 && { requests: limit("requests") }),
    ...(limit("tokens") > 0 && { tokens: limit("tokens") }),
  };
}

function readBreak(error: Error, timeoutMs: number): Failure {
  const cause = (error.cause ?? error) as NodeJS.ErrnoException;
  if (error instanceof APIConnectionTimeoutError) {
    return { kind: "failure", cause: "timeout", detail: `No whole reply in ${timeoutMs / 1000} s.`, billable: true };
  }
  if (cause instanceof BrokenReply)
    return { kind: "failure", cause: cause.kind, detail: cause.message, billable: true };
  if (error instanceof APIError) return { kind: "failure", cause: "network", detail: cause.message || `${cause.code}` };
  // All that is left to fail before a request is made is the signing in.
  return { kind: "failure", cause: "unauthorised", detail: error.message };
}

/** One request, one result, no retries: those belong to the caller, which also paces them. */
export function chatClient(connection: Connection, credential: () => Promise<TokenCredential>): ChatClient {
  const { auth } = connection;
  const entraToken = async (scope: string): Promise<() => Promise<string>> =>
    (await import("@azure/identity")).getBearerTokenProvider(await credential(), scope);
  let token: ReturnType<typeof entraToken> | undefined;
  const signIn = async (scope: string): Promise<string> => {
    token ??= entraToken(scope);
    return (await token)();
  };
  const openai = new Client({
    baseURL: connection.baseUrl,
    defaultQuery: connection.query,
    // Always given, or the SDK would send the ambient OPENAI_API_KEY to this host.
    apiKey: auth.kind === "entra" ? () => signIn(auth.scope) : auth.kind === "key" ? auth.key : "none",
    // Only the v1 API takes a key as a bearer token. Gateways and the dated API want this header.
    defaultHeaders: auth.kind === "key" && auth.isAzure ? { "api-key": auth.key } : undefined,
    organization: null,
    project: null,
    logLevel: "off",
    maxRetries: 0,
    fetch: fetchWhole,
  });

  async function send(call: ChatCall): Promise<[Exchange, Headers | undefined]> {
    try {
      const pending = openai.chat.completions.create(toRequest(call), { timeout: call.timeoutMs });
      const response = await pending.asResponse();
      return [readCompletion(await response.text(), response.headers), response.headers];
    } catch (error) {
      if (!(error instanceof APIError && error.status)) return [readBreak(error as Error, call.timeoutMs), undefined];
      return [readFailure(error.status, error.error, error.headers), error.headers];
    }
  }

  return async (call) => {
    const [exchange, headers] = await send(call);
    if (exchange.kind !== "reply") exchange.detail = redact(exchange.detail, connection).slice(0, DETAIL_CHARS);
    return { exchange, quota: quotaOf(headers) };
  };
}
