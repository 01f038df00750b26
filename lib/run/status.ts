import { z } from "zod";
import { purposeSchema } from "../analysis/evidence.ts";
import { partSchema } from "../dataset/dataset.ts";
import { datasetsIn } from "../dataset/stored.ts";
import { type Host, isAlive } from "../host/services.ts";
import { findLedger } from "../judging/budget.ts";
import { progressIn } from "../judging/progress.ts";
import { budgetSchema } from "../model/deployment.ts";
import type { Collection } from "../store/collection.ts";
import { currentResult } from "./reports.ts";
import type { RunJudge } from "./run.ts";
import { type Run, resultSchema, runsIn } from "./run.ts";

export const runSummarySchema = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(["running", "cancelling", "completed", "paused", "cancelled", "interrupted"]),
  purpose: purposeSchema,
  dataset: z.string(),
  part: partSchema.shape.name.optional().describe("With a holdout: which of the two parts `dataset` is."),
  createdAt: z.string(),
  endedAt: z.string().nullable(),
  failure: z.string().nullable().describe("Why it was interrupted, where that is known."),
  result: resultSchema.nullable().describe("Set once there is a report."),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

export const runStatusSchema = runSummarySchema.extend({
  controls: z.array(z.string()),
  budget: z.object({ limit: budgetSchema, spent: z.object({ tokens: z.number(), money: z.number() }) }).nullable(),
  judges: z.array(
    z.object({
      name: z.string(),
      reuses: z.string().nullable().describe("The run whose judgments it takes where it can."),
      planned: z.int().nullable().describe("Null until its deployment has been probed."),
      called: z.int(),
      transportMisses: z.int(),
      parseMisses: z.int(),
      halted: z.enum(["unreachable", "guard", "model-changed", "cannot-pass", "budget"]).nullable(),
    }),
  ),
});
export type RunStatus = z.infer<typeof runStatusSchema>;

export const isUnderWay = ({ status }: Pick<RunSummary, "status">): boolean =>
  status === "running" || status === "cancelling";

type Work = Pick<Run, "id" | "status" | "execution" | "instance" | "startedAt" | "endedAt">;

/** The status of a run or an improvement. A process that was killed cannot say so, so the engine is asked too. */
export async function liveStatus<W extends Work>(
  host: Host,
  stored: W,
  records: Collection<W>,
): Promise<{ work: W; status: RunSummary["status"] }> {
  if (stored.endedAt !== null) return { work: stored, status: stored.status };
  if (await isAlive(host, stored)) {
    return { work: stored, status: stored.status === "cancelled" ? "cancelling" : stored.status };
  }
  // It may have ended between the two reads.
  const work = (await records.find(stored.id)) ?? stored;
  return {
    work,
    status: work.status === "running" && work.execution === stored.execution ? "interrupted" : work.status,
  };
}

export async function summariseRun(host: Host, stored: Run): Promise<RunSummary> {
  const { work: run, status } = await liveStatus(host, stored, runsIn(host.store));
  const { id, spec, purpose, createdAt, endedAt, failure } = run;
  const result = await currentResult(host.store, run);
  const isOnPart = spec.holdout !== undefined && purpose.kind !== "grading";
  const part = isOnPart ? (await datasetsIn(host.store).find(spec.dataset))?.summary.part?.name : undefined;
  return {
    id,
    name: spec.name,
    status,
    purpose,
    part,
    dataset: purpose.kind === "grading" && run.dataset ? run.dataset : spec.dataset,
    createdAt,
    endedAt,
    failure,
    result,
  };
}

export async function statusOf(host: Host, run: Run): Promise<RunStatus> {
  const judgeStatus = async ({ name, key, reuse }: RunJudge): Promise<RunStatus["judges"][number]> => {
    const progress = await progressIn(host.store, run.id).find(key);
    const { called = 0, transportMisses = 0, parseMisses = 0 } = progress?.tally ?? {};
    return {
      name,
      reuses: reuse?.run ?? null,
      planned: progress?.planned ?? null,
      called: Math.min(Math.max(called, progress?.answered ?? 0), progress?.planned ?? 0),
      transportMisses,
      parseMisses,
      halted: progress?.halt?.reason ?? null,
    };
  };
  const summary = await summariseRun(host, run);
  const ledger = run.spec.budget && (await findLedger(host.store, run.ledger));
  return {
    ...summary,
    controls: run.controls,
    budget: ledger ? { limit: ledger.budget, spent: ledger.spent } : null,
    judges: await Promise.all(run.judges.map(judgeStatus)),
  };
}
