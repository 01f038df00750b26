import { z } from "zod";
import { jsonString } from "../base/json.ts";
import { blockedInError } from "./content-filter.ts";
import type { Exchange, Failure, Parameter, TransportCause } from "./exchange.ts";
import type { WholeResponse } from "./post.ts";
import type { Protocol } from "./protocol.ts";

/** A 429 that asks for longer than this is a spent allowance, not a busy minute. */
const LONGEST_WAIT_MS = 5 * 60_000;
const DEFAULT_WAIT_MS = 1000;

const text = z.coerce.string().catch("");
const errorSchema = z.object({ code: text, param: text, message: z.string().catch("") });
const hiddenErrorSchema = z.object({ error: z.object({ code: z.coerce.number().min(400).catch(502) }) });

/** In the order tried: a complaint about temperature may also mention reasoning, but not the other way round. */
const PARAMETERS: [Parameter, RegExp][] = [
  ["dialect", /max_(completion_)?tokens/],
  ["temperature", /temperature/i],
  ["responseFormat", /response_format|output_config\.format|json_schema|json_object|json mode|structured output/i],
  ["reasoningEffort", /reasoning_effort|output_config\.effort/],
];

const CAUSE_BY_CODE = new Map<string, TransportCause>([
  ["content_filter", "filtered"],
  ["context_length_exceeded", "too-long"],
  ["api_not_supported", "other-protocol"],
  ["OperationNotSupported", "other-protocol"],
]);

const CAUSE_BY_STATUS: Record<number, TransportCause> = {
  401: "unauthorised",
  402: "quota-spent",
  403: "unauthorised",
  404: "not-found",
  405: "not-found",
  408: "timeout",
  409: "server-error",
  410: "retired",
  413: "too-long",
  424: "server-error",
  425: "server-error",
  499: "server-error",
};

/** For refusals that vendors give a plain 400. */
const CAUSE_BY_WORDS: [TransportCause, RegExp][] = [
  ["too-long", /maximum context length|exceeds? the (available )?context|context (window|limit)|prompt is too long/i],
  ["filtered", /flagged as potentially violating|content filtering policy/i],
  ["quota-spent", /credit balance is too low/i],
];

function retryAfterMs(headers: Headers): number {
  const asked = headers.get("retry-after") ?? "";
  const waits = [Number(headers.get("retry-after-ms")), Number(asked) * 1000, Date.parse(asked) - Date.now()];
  return waits.find((wait) => wait > 0) ?? DEFAULT_WAIT_MS;
}

const parameterIn = (words: string): Parameter | undefined => PARAMETERS.find(([, name]) => name.test(words))?.[0];

/** Status and `code` decide before the text does, since vendors word their messages freely. */
function causeOf(status: number, code: string, words: string): TransportCause {
  if (status === 403 && /moderation|flagged/i.test(words)) return "filtered";
  const stated = CAUSE_BY_CODE.get(code) ?? (status >= 500 ? "server-error" : CAUSE_BY_STATUS[status]);
  if (stated) return stated;
  if (status < 400) return "bad-response";
  return CAUSE_BY_WORDS.find(([, pattern]) => pattern.test(words))?.[0] ?? "rejected";
}

function readError(status: number, body: unknown, headers: Headers): Exchange {
  const inner = (body as { error?: unknown } | undefined)?.error ?? body;
  const { code, param, message } = errorSchema.catch({ code: "", param: "", message: "" }).parse(inner);
  const words = message || (JSON.stringify(inner) ?? "");
  const detail = `HTTP ${status}: ${words}`;

  if (status === 429) {
    const wait = retryAfterMs(headers);
    const isSpent = code === "insufficient_quota" || wait > LONGEST_WAIT_MS;
    return isSpent
      ? { kind: "failure", cause: "quota-spent", detail }
      : { kind: "throttled", retryAfterMs: wait, detail };
  }
  const failure: Failure = { kind: "failure", cause: causeOf(status, code, words), detail };
  if (failure.cause === "filtered") return { ...failure, filteredFor: blockedInError(inner), billable: true };
  // A gateway may give up on a call that the model goes on to answer.
  if (failure.cause === "server-error" || failure.cause === "timeout") return { ...failure, billable: true };
  if (failure.cause !== "rejected") return failure;
  // It names max_tokens, but means that reasoning used up the cap.
  if (/could not finish the message/i.test(words)) {
    return { kind: "reply", text: "", cutOff: true, hasReasoned: true, servedModel: null, tokens: null };
  }
  return { ...failure, refused: parameterIn(param) ?? parameterIn(words) };
}

/** The status proves little. A 200 may hold an error or a sign-in page, and a 400 may hold a filtered reply. */
export function readResponse({ status, headers, text }: WholeResponse, protocol: Protocol): Exchange {
  const body = jsonString.safeParse(text).data;
  const read = protocol.read(body);
  if (read?.kind === "failure") return { ...read, billable: true };
  if (status >= 300) return readError(status, body ?? { message: text }, headers);
  if (read?.kind === "reply") return { ...read, servedModel: headers.get("x-ms-served-model") ?? read.servedModel };

  const hidden = hiddenErrorSchema.safeParse(body).data;
  const exchange: Exchange = hidden
    ? readError(hidden.error.code, body, headers)
    : { kind: "failure", cause: "bad-response", detail: `HTTP ${status}, but the body is not a model's reply.` };
  return exchange.kind === "failure" ? { ...exchange, billable: true } : exchange;
}
