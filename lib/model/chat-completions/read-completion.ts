import { z } from "zod";
import { jsonString } from "../../base/json.ts";
import { blockedIn } from "../content-filter.ts";
import { cacheTokens, type Tokens } from "../deployment.ts";
import type { Exchange } from "../exchange.ts";

const count = z.number().nonnegative();
const usageSchema = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count.nullish(),
  prompt_tokens_details: z.object({ cached_tokens: count.nullish(), cache_write_tokens: count.nullish() }).nullish(),
  completion_tokens_details: z.object({ reasoning_tokens: count.nullish() }).nullish(),
});

const parts = z.array(z.object({ type: z.string(), text: z.string().optional() }));
const thoughts = z.string().nullish().catch(null);
const messageSchema = z.object({
  content: z.union([z.string(), parts]).nullish(),
  refusal: z.string().nullish(),
  reasoning_content: thoughts,
  reasoning: thoughts,
  tool_calls: z
    .array(z.object({ function: z.object({ arguments: z.string() }) }))
    .nullish()
    .catch(null),
});
type Message = z.infer<typeof messageSchema>;

const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  content_filter_results: z.unknown().optional(),
  message: messageSchema.nullish(),
});

const completionSchema = z.object({
  model: z.string().nullish(),
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: usageSchema.nullish().catch(null),
});

const jsonObject = jsonString.pipe(z.looseObject({}));

function tokensOf(usage: z.infer<typeof usageSchema>): Tokens {
  const { prompt_tokens: input, prompt_tokens_details: cache } = usage;
  return {
    input,
    // Some vendors count reasoning in the total only.
    output: Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - input),
    reasoning: usage.completion_tokens_details?.reasoning_tokens ?? 0,
    ...cacheTokens(cache?.cached_tokens, cache?.cache_write_tokens),
  };
}

const thoughtsIn = (message: Message): string => message.reasoning_content || message.reasoning || "";

function textIn(message: Message, cutOff: boolean): string {
  const content = message.content ?? message.refusal ?? "";
  const said =
    typeof content === "string" ? content : content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const toolArguments = message.tool_calls?.map((call) => call.function.arguments) ?? [];
  const text = [said, ...toolArguments].filter(Boolean).join("\n");
  if (text.trim() || cutOff) return text;
  // Some servers put the whole reply among the thoughts. Anything but one bare JSON object there may be a first guess.
  return jsonObject.safeParse(thoughtsIn(message)).success ? thoughtsIn(message) : text;
}

export function readCompletion(body: unknown): Exchange | undefined {
  const completion = completionSchema.safeParse(body).data;
  if (!completion) return undefined;
  const [{ finish_reason: finish, message, content_filter_results: results }] = completion.choices;
  const tokens = completion.usage ? tokensOf(completion.usage) : null;
  if (finish === "content_filter") {
    const detail = "The content filter withheld the reply.";
    return { kind: "failure", cause: "filtered", detail, filteredFor: blockedIn(results), tokens };
  }
  if (finish === "error") return { kind: "failure", cause: "server-error", detail: "The provider failed mid-reply." };
  const cutOff = finish === "length";
  const text = textIn(message ?? {}, cutOff);
  return {
    kind: "reply",
    text,
    cutOff,
    hasReasoned: Boolean(tokens?.reasoning || thoughtsIn(message ?? {})) || /<\/?think(ing)?>/.test(text),
    servedModel: completion.model ?? null,
    tokens,
  };
}
