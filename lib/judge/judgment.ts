import { z } from "zod";
import type { Label } from "../dataset/label.ts";
import type { Order } from "../dataset/unit.ts";
import { tokensSchema } from "../model/deployment.ts";
import { transportCauseSchema } from "../model/exchange.ts";

export const answerSchema = z.union([z.enum(["A", "B", "tie", "pass", "fail"]), z.number()]);
/** What a judge said on one axis. A and B are slots; a tie comes only from a `tie` pattern or a recorded verdict. */
export type Answer = z.infer<typeof answerSchema>;

export const parseCauseSchema = z.enum(["empty", "cut-off", "prose", "no-verdict", "off-menu", "conflict", "split"]);
export type ParseCause = z.infer<typeof parseCauseSchema>;

export const outcomeSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("verdict"),
    /** Always holds the first axis. Another axis is absent when the reply gave nothing readable for it. */
    answers: z.record(z.string(), answerSchema),
    rationale: z.string().nullable(),
    /** Patterns for two different verdicts matched, and the last one was taken. */
    conflicted: z.literal(true).optional(),
  }),
  z.object({
    kind: z.literal("transport-miss"),
    cause: transportCauseSchema,
    detail: z.string(),
    /** The content filter's categories that blocked the call. */
    filteredFor: z.array(z.string()).optional(),
  }),
  z.object({ kind: z.literal("parse-miss"), cause: parseCauseSchema }),
]);
export type Outcome = z.infer<typeof outcomeSchema>;

/** One call's result. A recorded judge has null for all that only a call can tell. */
export const judgmentSchema = z.object({
  unit: z.string(),
  order: z.literal([0, 1]),
  outcome: outcomeSchema,
  reply: z.string().nullable(),
  servedModel: z.string().nullable(),
  promptVersion: z.string().nullable(),
  tokens: tokensSchema.nullable(),
  latencyMs: z.number().nullable(),
  at: z.string().nullable(),
  /** The run that paid for it, when that is an earlier one. */
  reusedFrom: z.string().optional(),
});
export type Judgment = z.infer<typeof judgmentSchema>;

/** For a judgment that no call was made for. */
export const NO_CALL = { servedModel: null, promptVersion: null, tokens: null, latencyMs: null, at: null };

/** The answer that names this label when the unit is shown in this order. */
export function answerFor(label: Label, order: Order): Answer {
  if (label !== "a" && label !== "b") return label;
  return (label === "a") === (order === 0) ? "A" : "B";
}

/** The whole reply stands in where no rationale was read from it. */
export const rationaleOf = ({ outcome, reply }: Judgment): string | null =>
  outcome.kind === "verdict" ? (outcome.rationale ?? reply) : null;
