import { z } from "zod";
import { transportCauseSchema } from "../model/exchange.ts";
import { wilson } from "../stats/intervals.ts";

export const guardSchema = z.enum(["transport", "parse"]);
export type Guard = z.infer<typeof guardSchema>;

/** The share of a judge's calls that may be missed in each way. */
export type Guards = Record<Guard, number>;

/** Why a judge was not asked about every unit, where its judgments alone do not show it. */
export const haltSchema = z.discriminatedUnion("reason", [
  /** The probe failed, or the deployment stopped answering altogether. */
  z.object({ reason: z.literal("unreachable"), cause: transportCauseSchema, detail: z.string() }),
  z.object({ reason: z.literal("guard"), guard: guardSchema }),
  /** The probe met another model than the one that gave the judgments so far. */
  z.object({ reason: z.literal("model-changed"), before: z.string(), now: z.string() }),
  z.object({ reason: z.literal("cannot-pass") }),
  z.object({ reason: z.literal("budget") }),
]);
export type Halt = z.infer<typeof haltSchema>;

const Z999 = 3.2905267314919255;

/**
 * The guard that a judge's run has tripped: its limit can no longer be met or, while calls remain, the parse-miss
 * rate's 99.9% lower bound is already above it. Transport gets no such forecast, since outages end.
 */
export function trippedGuard(
  counts: { called: number; transportMisses: number; parseMisses: number },
  plannedCalls: number,
  limits: Guards,
): Guard | null {
  const { called, transportMisses, parseMisses } = counts;
  if (transportMisses / plannedCalls > limits.transport) return "transport";
  if (parseMisses / plannedCalls > limits.parse) return "parse";
  return called < plannedCalls && wilson(parseMisses / called, called, Z999)[0] > limits.parse ? "parse" : null;
}
