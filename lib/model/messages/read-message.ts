import { z } from "zod";
import { cacheTokens, type Tokens } from "../deployment.ts";
import type { Exchange } from "../exchange.ts";

const count = z.number().nonnegative();
const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count.nullish(),
  cache_creation_input_tokens: count.nullish(),
  output_tokens_details: z.object({ thinking_tokens: count.nullish() }).nullish(),
});

const blockSchema = z.object({ type: z.string(), text: z.string().optional(), input: z.unknown().optional() });

const messageSchema = z.object({
  model: z.string().nullish(),
  content: z.array(blockSchema),
  stop_reason: z.string().nullish(),
  stop_details: z.object({ category: z.string() }).nullish().catch(null),
  usage: usageSchema.nullish().catch(null),
});

/** This protocol's `input_tokens` leaves out what was read from the cache or written to it. */
function tokensOf(usage: z.infer<typeof usageSchema>): Tokens {
  const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
  return {
    input: usage.input_tokens + (read ?? 0) + (written ?? 0),
    output: usage.output_tokens,
    reasoning: usage.output_tokens_details?.thinking_tokens ?? 0,
    ...cacheTokens(read, written),
  };
}

/** Thinking blocks give nothing, since they may hold a first guess at the verdict. */
function textIn({ type, text = "", input }: z.infer<typeof blockSchema>): string {
  if (type === "tool_use") return JSON.stringify(input) ?? "";
  return type === "text" ? text : "";
}

export function readMessage(body: unknown): Exchange | undefined {
  const message = messageSchema.safeParse(body).data;
  if (!message) return undefined;
  const { content, stop_reason: stop, stop_details: details } = message;
  const tokens = message.usage ? tokensOf(message.usage) : null;
  if (stop === "refusal") {
    const filteredFor = details ? [details.category] : [];
    return { kind: "failure", cause: "filtered", detail: "The model's safety filter refused.", filteredFor, tokens };
  }
  if (stop === "model_context_window_exceeded") {
    return { kind: "failure", cause: "too-long", detail: "The reply ran out of the model's context.", tokens };
  }
  if (stop === "schema_enforcement_failed" || stop === "pause_turn") {
    return { kind: "failure", cause: "server-error", detail: `The reply was left unfinished (${stop}).`, tokens };
  }
  return {
    kind: "reply",
    text: content.map(textIn).join(""),
    cutOff: stop === "max_tokens",
    hasReasoned: Boolean(tokens?.reasoning) || content.some(({ type }) => type.endsWith("thinking")),
    servedModel: message.model ?? null,
    tokens,
  };
}
