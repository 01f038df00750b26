import { stringify } from "yaml";
import { z } from "zod";
import { reportSchema } from "../../analysis/schema/report.ts";
import type { Host } from "../../host/services.ts";
import { findLedger } from "../../judging/budget.ts";
import { reportOf } from "../../run/reports.ts";
import { runsIn } from "../../run/run.ts";
import { liveStatus, runStatusSchema, statusOf } from "../../run/status.ts";
import { awaitedRun, bestRubricOf, type Improvement, improvementRoundSchema, improvementsIn } from "./improvement.ts";
import { changedSentences, withRubric } from "./rubric.ts";

export const improvementSummarySchema = runStatusSchema
  .pick({ id: true, status: true, createdAt: true, endedAt: true, failure: true })
  .extend({
    run: z.string().describe("The run on the open units that it started from."),
    judge: z.string(),
    writer: z.string(),
    improved: z.boolean().nullable().describe("Whether a draft beat the original. Null until the rounds are over."),
  });
export type ImprovementSummary = z.infer<typeof improvementSummarySchema>;

export const improvementStatusSchema = improvementSummarySchema.extend({
  budget: runStatusSchema.shape.budget,
  judges: runStatusSchema.shape.judges.describe("The progress of the run that it is waiting for."),
  rounds: z.array(improvementRoundSchema),
  finding: z.string().nullable().describe("The best draft against the original, on the open units."),
  originalRubric: z.string(),
  rubric: z.string().describe("The best draft if it improved on the original, and otherwise the original."),
  difference: z.object({ removed: z.array(z.string()), added: z.array(z.string()) }).describe("In sentences."),
  specLines: z.string().nullable().describe("YAML for the spec: the holdout, and the judge with its new rubric."),
  confirmation: reportSchema.nullable().describe("The report on the holdout. Null if nothing improved."),
});
export type ImprovementStatus = z.infer<typeof improvementStatusSchema>;

export async function summariseImprovement(host: Host, stored: Improvement): Promise<ImprovementSummary> {
  const { work, status } = await liveStatus(host, stored, improvementsIn(host.store));
  const { id, createdAt, endedAt, failure, run, judge, writer, conclusion } = work;
  const improved = conclusion && conclusion.confirmation !== null;
  return { id, status, createdAt, endedAt, failure, run, judge: judge.name, writer: writer.deployment, improved };
}

export async function improvementStatus(host: Host, id: string): Promise<ImprovementStatus> {
  const { store } = host;
  const summary = await summariseImprovement(host, await improvementsIn(store).get(id));
  // It is read after its status, so that one which has ended is never shown without its last step.
  const improvement = await improvementsIn(store).get(id);
  const { judge, part, rounds, originalRubric, conclusion } = improvement;
  const awaited = awaitedRun(improvement);
  const run = awaited === null ? undefined : await runsIn(store).find(awaited);
  const ledger = await findLedger(store, id);
  const rubric = summary.improved ? bestRubricOf(improvement).rubric : originalRubric;
  const { name, ...rest } = withRubric(judge, rubric);
  const lines = { holdout: part.share, judges: [{ name, ...rest }] };
  const confirmation = summary.status === "completed" && run?.result ? await reportOf(store, run) : null;
  return {
    ...summary,
    budget: ledger ? { limit: ledger.budget, spent: ledger.spent } : null,
    judges: run ? (await statusOf(host, run)).judges : [],
    rounds,
    finding: conclusion?.finding ?? null,
    originalRubric,
    rubric,
    difference: changedSentences(originalRubric, rubric),
    specLines: summary.improved ? stringify(lines, { lineWidth: 0 }) : null,
    confirmation,
  };
}
