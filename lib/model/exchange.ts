import { z } from "zod";
import { total } from "../stats/share.ts";
import type { Tokens } from "./deployment.ts";

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface Prompt {
  messages: ChatMessage[];
  /** The reply's JSON Schema; null when the rubric asks for a format of its own. */
  schema: Record<string, unknown> | null;
}

/** Azure charges a quota by characters, at about four to the token. */
export const estimateTokens = ({ messages }: Prompt): number =>
  Math.ceil((total(messages, ({ content }) => content.length + 1) - 1) / 4);

export const transportCauseSchema = z.enum([
  "filtered",
  "too-long",
  "rejected",
  "timeout",
  "network",
  "server-error",
  "bad-response",
  "throttled",
  "quota-spent",
  "unauthorised",
  "not-found",
  "retired",
  "other-protocol",
  "prompt-cut",
  "over-quota",
]);
export type TransportCause = z.infer<typeof transportCauseSchema>;

const ABOUT_THE_PROMPT: TransportCause[] = ["filtered", "too-long", "rejected", "prompt-cut", "over-quota"];

/** The same prompt would fail again, and another one may not. */
export const isAboutThePrompt = (cause: string): boolean => ABOUT_THE_PROMPT.some((known) => known === cause);

/** A deployment's limits per minute, as its headers state them. */
export interface Quota {
  requests?: number;
  tokens?: number;
}

export type Parameter = "dialect" | "temperature" | "responseFormat" | "reasoningEffort";

export interface Reply {
  kind: "reply";
  text: string;
  cutOff: boolean;
  /** The model thought before it answered, whether or not it states the tokens that this took. */
  hasReasoned: boolean;
  servedModel: string | null;
  tokens: Tokens | null;
}

export interface Failure {
  kind: "failure";
  cause: TransportCause;
  detail: string;
  /** The content filter's categories that blocked the call, where the service says. */
  filteredFor?: string[];
  /** The parameter that a rejection names. */
  refused?: Parameter;
  /** The model ran, or may have, so the call may be billed. */
  billable?: true;
  /** What it was billed, where the service says. */
  tokens?: Tokens | null;
}

/** What came of one request. */
export type Exchange = Reply | Failure | { kind: "throttled"; retryAfterMs: number; detail: string };
