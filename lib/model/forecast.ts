import type { Setup } from "./deployment.ts";
import type { Quota } from "./exchange.ts";

/** The most calls that a judge has in flight when its deployment states no quota. */
export const CALLS_AT_ONCE_WITHOUT_QUOTA = 256;
const ASSUMED_LATENCY_MS = 3000;
/** The probe, the first small wave and the slowest of the last calls each add about one reply's time. */
const EXTRA_ROUNDS = 3;
const MINUTE_MS = 60_000;

export interface Workload {
  calls: number;
  /** The prompt and the whole cap, which is what a quota is charged. */
  tokensPerCall: number;
  quota?: Quota | undefined;
  latencyMs?: number | undefined;
}

/**
 * About how long a judge's calls take, in milliseconds. With no quota given, this is the time if none holds it back.
 */
export function estimateDurationMs({ calls, tokensPerCall, quota = {}, latencyMs }: Workload): number {
  if (calls === 0) return 0;
  const replyMs = latencyMs || ASSUMED_LATENCY_MS;
  const forRequests = quota.requests ? (calls / quota.requests) * MINUTE_MS : 0;
  // A minute's tokens can be spent at its start, so the last minute is not waited out.
  const callsPerMinute = quota.tokens && Math.max(1, Math.floor(quota.tokens / tokensPerCall));
  const forTokens = callsPerMinute ? (Math.ceil(calls / callsPerMinute) - 1) * MINUTE_MS : 0;
  const forReplies = Math.ceil(calls / CALLS_AT_ONCE_WITHOUT_QUOTA) * replyMs;
  return Math.max(forRequests, forTokens, forReplies) + EXTRA_ROUNDS * replyMs;
}

const CLAUDE = /claude|(?<![a-z])(opus|sonnet|haiku|fable)(?![a-z])/i;

/** What to tell whoever pays for Claude; null for another model. Before a probe, only the name can show it. */
export function creditsNotice(
  deployment: string,
  setup?: Pick<Setup, "servedModel" | "parameters"> | null,
): string | null {
  const isClaude = CLAUDE.test(setup?.servedModel ?? deployment) || setup?.parameters.dialect === "messages";
  return isClaude
    ? "Azure credits do not pay for Claude. On Foundry it is billed through Azure Marketplace, to the card or invoice."
    : null;
}
