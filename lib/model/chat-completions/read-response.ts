import { z } from "zod";
import { jsonString } from "../../base/json.ts";
import type { Tokens } from "../deployment.ts";
import type { Exchange, Failure, Parameter, TransportCause } from "../exchange.ts";
import { blockedIn, blockedInError } from "./content-filter.ts";

const count = z.number().nonnegative();
const usageSchema = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count.nullish(),
  completion_tokens_details: z.object({ reasoning_tokens: count.nullish() }).nullish(),
});

const parts = z.array(z.object({ type: z.string(), text: z.string().optional() }));
const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  content_filter_results: z.unknown().optional(),
  message: z.object({ content: z.union([z.string(), parts]).nullish(), refusal: z.string().nullish() }).nullish(),
});

const completionSchema = z.object({
  model: z.string().nullish(),
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: usageSchema.nullish().catch(null),
});

const hiddenErrorSchema = z.object({ error: z.object({ code: z.coerce.number().min(400).catch(502) }) });

function tokensOf(usage: z.infer<typeof usageSchema>): Tokens {
  // Some vendors count reasoning in the total only.
  const output = Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens);
  return { input: usage.prompt_tokens, output, reasoning: usage.completion_tokens_details?.reasoning_tokens ?? 0 };
}

/** A 200 proves little: it may hold an error, a sign-in page, or a reply that the content filter withheld. */
export function readCompletion(text: string, headers: Headers): Exchange {
  const exchange = readBody(jsonString.safeParse(text).data, headers);
  return exchange.kind === "failure" ? { ...exchange, billable: true } : exchange;
}

function readBody(body: unknown, headers: Headers): Exchange {
  const completion = completionSchema.safeParse(body).data;
  if (!completion) {
    const hidden = hiddenErrorSchema.safeParse(body).data;
    if (hidden) return readFailure(hidden.error.code, body, headers);
    return { kind: "failure", cause: "bad-response", detail: "HTTP 200, but the body is not a chat completion." };
  }
  const [{ finish_reason: finish, message, content_filter_results: results }] = completion.choices;
  if (finish === "content_filter") {
    const detail = "The content filter withheld the reply.";
    return { kind: "failure", cause: "filtered", detail, filteredFor: blockedIn(results) };
  }
  if (finish === "error") {
    return { kind: "failure", cause: "server-error", detail: "The provider failed mid-reply." };
  }
  const content = message?.content ?? message?.refusal ?? "";
  return {
    kind: "reply",
    text:
      typeof content === "string" ? content : content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    cutOff: finish === "length",
    servedModel: headers.get("x-ms-served-model") ?? completion.model ?? null,
    tokens: completion.usage ? tokensOf(completion.usage) : null,
  };
}

/** A 429 that asks for longer than this is a spent allowance, not a busy minute. */
const LONGEST_WAIT_MS = 5 * 60_000;
const DEFAULT_WAIT_MS = 1000;

const text = z.coerce.string().catch("");
const errorSchema = z.object({ code: text, param: text, message: z.string().catch("") });

/** In the order tried: a complaint about temperature may also mention reasoning, but not the other way round. */
const PARAMETERS: [Parameter, RegExp][] = [
  ["dialect", /max_(completion_)?tokens/],
  ["temperature", /temperature/i],
  ["responseFormat", /response_format|json_schema|json_object|json mode|structured output/i],
  ["reasoningEffort", /reasoning_effort/],
];

const CAUSE_BY_STATUS: Record<number, TransportCause> = {
  401: "unauthorised",
  402: "quota-spent",
  403: "unauthorised",
  404: "not-found",
  408: "timeout",
  409: "server-error",
  410: "not-found",
  413: "too-long",
};

function retryAfterMs(headers: Headers): number {
  const asked = headers.get("retry-after") ?? "";
  const waits = [Number(headers.get("retry-after-ms")), Number(asked) * 1000, Date.parse(asked) - Date.now()];
  return waits.find((wait) => wait > 0) ?? DEFAULT_WAIT_MS;
}

const parameterIn = (words: string): Parameter | undefined => PARAMETERS.find(([, name]) => name.test(words))?.[0];

/** Status, `code` and `param` decide before the text does, since vendors word their messages freely. */
export function readFailure(status: number, body: unknown, headers: Headers): Exchange {
  const inner = (body as { error?: unknown } | undefined)?.error ?? body;
  const { code, param, message } = errorSchema.catch({ code: "", param: "", message: "" }).parse(inner);
  const words = message || (JSON.stringify(inner) ?? "");
  const detail = `HTTP ${status}: ${words}`;
  const failure = (cause: TransportCause): Failure => ({ kind: "failure", cause, detail });

  if (status === 429) {
    const wait = retryAfterMs(headers);
    const spent = code === "insufficient_quota" || wait > LONGEST_WAIT_MS;
    return spent ? failure("quota-spent") : { kind: "throttled", retryAfterMs: wait, detail };
  }
  if (code === "content_filter" || (status === 403 && /moderation|flagged/i.test(words))) {
    return { ...failure("filtered"), filteredFor: blockedInError(inner) };
  }
  if (status >= 500) return failure("server-error");
  const cause = CAUSE_BY_STATUS[status];
  if (cause) return failure(cause);
  if (code === "context_length_exceeded" || /maximum context length/i.test(words)) return failure("too-long");
  // It names max_tokens, but means that reasoning used up the cap.
  if (/could not finish the message/i.test(words)) {
    return { kind: "reply", text: "", cutOff: true, servedModel: null, tokens: null };
  }
  return { ...failure("rejected"), refused: parameterIn(param) ?? parameterIn(words) };
}
