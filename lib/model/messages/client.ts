// Anthropic's SDK is not used: it is 38 MB, and all that is needed of it is one POST.
import type { Connection } from "../connection.ts";
import { NoResponse, post, type WholeResponse } from "../post.ts";
import type { ModelCall, ModelRequest, Protocol, RequestBody } from "../protocol.ts";
import { readMessage } from "./read-message.ts";

/** The version that Microsoft documents for Foundry. */
const API_VERSION = "2023-06-01";

function bodyOf({ deployment, prompt: { messages, schema }, parameters }: ModelRequest): RequestBody {
  const { maxTokens, temperature, reasoningEffort, responseFormat, extra } = parameters;
  // The protocol takes the opening system messages apart. A later one stays in its place, since moving it would
  // change the prompt.
  const firstTurn = Math.max(
    0,
    messages.findIndex(({ role }) => role !== "system"),
  );
  const system = messages.slice(0, firstTurn).map(({ content }) => ({ type: "text", text: content }));
  const output = {
    ...(reasoningEffort && { effort: reasoningEffort }),
    ...(responseFormat === "json_schema" && { format: { type: "json_schema", schema: schema ?? {} } }),
  };
  return {
    ...extra,
    model: deployment,
    ...(system.length > 0 && { system }),
    messages: messages.slice(firstTurn),
    max_tokens: maxTokens,
    ...(temperature !== undefined && { temperature }),
    ...(Object.keys(output).length > 0 && { output_config: { ...(extra?.output_config as object), ...output } }),
  };
}

function signInHeaders({ auth }: Connection, secret: string): Record<string, string> {
  if (auth.kind === "entra") return { authorization: `Bearer ${secret}` };
  return { "x-api-key": secret, ...(auth.kind === "key" && auth.isAzure && { "api-key": secret }) };
}

async function send(connection: Connection, secret: string, call: ModelCall): Promise<WholeResponse> {
  if (call.parameters.responseFormat === "json_object") {
    throw new NoResponse("rejected", "The Messages API has no response format json_object.", false);
  }
  const url = new URL(connection.messagesUrl);
  url.search = new URLSearchParams(connection.query).toString();
  const headers = {
    "content-type": "application/json",
    "anthropic-version": API_VERSION,
    ...signInHeaders(connection, secret),
  };
  return post(url.href, headers, JSON.stringify(bodyOf(call)), call.timeoutMs);
}

export const messagesApi: Protocol = { name: "messages", bodyOf, send, read: readMessage };
