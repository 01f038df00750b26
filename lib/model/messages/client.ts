import type { ModelRequest, Protocol, RequestBody } from "../protocol.ts";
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

export const messagesApi: Protocol = {
  name: "messages",
  bodyOf,
  urlOf: ({ messagesUrl }) => messagesUrl,
  headersOf: ({ kind }, secret) => ({
    "anthropic-version": API_VERSION,
    ...(kind === "entra" ? { authorization: `Bearer ${secret}` } : { "x-api-key": secret }),
  }),
  read: readMessage,
};
