// Only the SDK's types are used. Its deadline would not cover a reply's body, and it takes a tenth of a call's time.
import type { ChatCompletionCreateParamsNonStreaming as ChatRequest } from "openai/resources/chat/completions";
import { baseUrlFor } from "../connection.ts";
import { CAP_FIELDS } from "../deployment.ts";
import type { ModelRequest, Protocol, RequestBody } from "../protocol.ts";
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

export const chatCompletions: Protocol = {
  name: "chat-completions",
  bodyOf,
  urlOf: (connection, deployment) => `${baseUrlFor(connection, deployment)}/chat/completions`,
  headersOf: (_auth, secret) => ({ authorization: `Bearer ${secret}` }),
  read: readCompletion,
};
