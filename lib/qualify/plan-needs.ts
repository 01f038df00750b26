import { z } from "zod";
import type { CalledJudge } from "../judge/judge.ts";
import { moneyFor } from "../model/deployment.ts";
import type { Spec } from "../spec/spec.ts";

export const needsSchema = z.object({
  calls: z.int(),
  reused: z.int().describe("Judgments that an earlier run has, which need no call."),
  inputTokens: z.int().describe("At four characters to the token."),
  outputTokens: z.int().describe("For short replies. A reasoning model spends more."),
  money: z.number().nullable().describe("Null when a price is unknown."),
});
export type Needs = z.infer<typeof needsSchema>;

/** A JSON verdict with a two-sentence rationale, and a reply that gives its reasons at length. */
const REPLY_TOKENS = { json: 60, perAxis: 8, prose: 300 };

export const NO_NEEDS: Needs = { calls: 0, reused: 0, inputTokens: 0, outputTokens: 0, money: 0 };

export function usualReplyTokens(judge: CalledJudge, axes: number): number {
  const usual = judge.mayReasonFirst ? REPLY_TOKENS.prose : REPLY_TOKENS.json + REPLY_TOKENS.perAxis * axes;
  return Math.min(usual, judge.firstParameters.maxTokens);
}

export function needsFor({ price }: CalledJudge, calls: number, input: number, output: number): Needs {
  const money = price ? moneyFor({ input, output }, price) : null;
  return { calls, reused: 0, inputTokens: input, outputTokens: output, money };
}

const add = (sum: Needs, needs: Needs): Needs => ({
  calls: sum.calls + needs.calls,
  reused: sum.reused + needs.reused,
  inputTokens: sum.inputTokens + needs.inputTokens,
  outputTokens: sum.outputTokens + needs.outputTokens,
  money: sum.money === null || needs.money === null ? null : sum.money + needs.money,
});

export const totalOf = (all: Needs[]): Needs => all.reduce(add, NO_NEEDS);

export function budgetWarnings(spec: Spec, total: Needs): string[] {
  const { tokens = Number.POSITIVE_INFINITY, money = Number.POSITIVE_INFINITY } = spec.budget ?? {};
  const isOverBudget = total.inputTokens + total.outputTokens > tokens || (total.money ?? 0) > money;
  return isOverBudget ? ["The estimate is over the budget, so the run would pause with no result."] : [];
}
