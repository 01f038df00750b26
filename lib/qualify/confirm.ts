import { z } from "zod";
import type { Report } from "../analysis/schema/report.ts";
import { Refusal } from "../base/refusal.ts";
import type { Part } from "../dataset/dataset.ts";
import type { Host } from "../host/services.ts";
import type { JudgeSpec } from "../judge/judge.ts";
import { withMembers } from "../judge/panel.ts";
import { findLedger } from "../judging/budget.ts";
import { budgetSchema } from "../model/deployment.ts";
import { notifySchema } from "../run/lifecycle.ts";
import { endedRun, reportOf } from "../run/reports.ts";
import type { Run } from "../run/run.ts";
import type { Spec } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { runRequestSchema, startRun } from "./start.ts";

export const confirmRequestSchema = z.strictObject({
  judges: z.array(z.string()).min(1).describe("Names of the run's candidates. Each one is a try on the holdout."),
  budget: budgetSchema.optional().describe("By default it equals the run's."),
  reuse: runRequestSchema.shape.reuse,
  notify: notifySchema,
});
export type ConfirmRequest = z.infer<typeof confirmRequestSchema>;

/** A qualification on open units that has ended. */
export interface OpenRun {
  run: Run;
  report: Report;
  part: Part;
  /** Its spec, with the budget as it was last raised. */
  spec: Spec;
}

export async function endedOpenRun(store: Store, id: string): Promise<OpenRun> {
  const run = await endedRun(store, id);
  if (run.purpose.kind !== "qualification") throw new Refusal("conflict", `Run ${id} is not a qualification.`);
  const report = await reportOf(store, run);
  const { part } = report.dataset;
  if (!part) {
    const advice = "Add `holdout: 0.4` to the spec, and run it again.";
    throw new Refusal("conflict", `Run ${id} set no units aside, so nothing is left to confirm a judge on. ${advice}`);
  }
  if (part.name === "holdout") {
    throw new Refusal("conflict", `Run ${id} judged the holdout. Give a run on the open units.`);
  }
  return { run, report, part, spec: { ...run.spec, budget: (await findLedger(store, run.ledger))?.budget } };
}

/** A judge with no valid result on the open units would only use up a try on the holdout. */
export function measuredCandidate({ run, report }: OpenRun, name: string, field: string): JudgeSpec {
  const measured = report.judges.filter(({ agreement }) => agreement).map((judge) => judge.name);
  const judge = run.spec.judges.find((candidate) => candidate.name === name);
  if (judge && measured.includes(name)) return judge;
  const message = `must name a candidate with a valid result. This run has: ${measured.join(", ") || "none"}`;
  throw new Refusal("invalid", `Run ${run.id} has no result for ${name}.`, [{ field, message }]);
}

/** The spec with these candidates and their members. The reference judge is paid for only if the bar depends on it. */
export const specWith = (spec: Spec, judges: JudgeSpec[]): Spec => ({
  ...spec,
  reference: typeof spec.bar === "number" ? undefined : spec.reference,
  judges: [...new Set(judges.flatMap((judge) => withMembers(judge, spec.judges)))],
});

/** Judges the holdout of a run. A confirmation is an ordinary qualification, whose dataset is that holdout. */
export async function startConfirmation(
  host: Host,
  of: string,
  { judges: names, budget, reuse, notify }: ConfirmRequest,
  idempotencyKey?: string,
): Promise<Run> {
  const open = await endedOpenRun(host.store, of);
  const judges = names.map((name) => measuredCandidate(open, name, "judges"));
  const spec = { ...specWith(open.spec, judges), dataset: open.part.other.id, budget: budget ?? open.spec.budget };
  return startRun(host, { spec, stopEarly: false, reuse, notify }, idempotencyKey);
}
