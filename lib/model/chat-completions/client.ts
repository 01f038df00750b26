import OpenAI from "openai";
import type { ChatCompletionCreateParamsNonStreaming as ChatRequest } from "openai/resources/chat/completions";
import { baseUrlFor, type Connection } from "../connection.ts";
import { CAP_FIELDS } from "../dialects.ts";
import { post, type WholeResponse } from "../post.ts";
import type { ModelCall, ModelRequest, Protocol, RequestBody } from "../protocol.ts";
import { readCompletion } from "./read-completion.ts";

function bodyOf({ deployment, prompt: { messages, schema }, parameters }: ModelRequest): ChatRequest & RequestBody {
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

/** The SDK adds headers about this machine, and any in OPENAI_CUSTOM_HEADERS, which were meant for another host. */
const SENT_HEADERS = ["content-type", "accept", "user-agent"];

// The key is always given, or the SDK would look for the ambient OPENAI_API_KEY.
const sdk = new OpenAI({ apiKey: "unused", organization: null, project: null, logLevel: "off" });

/** The SDK builds the request. It does not send it, since its deadline would not cover the reply's body. */
async function send(connection: Connection, secret: string, call: ModelCall): Promise<WholeResponse> {
  const { auth, query } = connection;
  const path = `${baseUrlFor(connection, call.deployment)}/chat/completions`;
  const { url, req } = await sdk.buildRequest({ method: "post", path, query, body: bodyOf(call) });
  const headers = {
    ...Object.fromEntries(SENT_HEADERS.map((name) => [name, req.headers.get(name) ?? ""])),
    authorization: `Bearer ${secret}`,
    // Only the v1 API takes a key as a bearer token. Gateways and the dated API want this header.
    ...(auth.kind === "key" && auth.isAzure && { "api-key": secret }),
  };
  return post(url, headers, String(req.body), call.timeoutMs);
}

export const chatCompletions: Protocol = { name: "chat-completions", bodyOf, send, read: readCompletion };
