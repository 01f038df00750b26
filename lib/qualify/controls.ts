import { z } from "zod";
import { type Control, controlSchema } from "../analysis/evidence.ts";
import { Refusal } from "../base/refusal.ts";
import { allUnits, datasetsIn } from "../dataset/stored.ts";
import type { Host } from "../host/services.ts";
import { judgeFrom } from "../judge/judge.ts";
import { seesReference } from "../judge/shown.ts";
import { resolveConnection } from "../model/connection.ts";
import { budgetSchema } from "../model/deployment.ts";
import { launch, notifySchema, runIdFor, validChannels } from "../run/lifecycle.ts";
import { endedRun, judgesLike, reportOf, specForRerun, validJudges } from "../run/reports.ts";
import { newRun, type Run, runsIn } from "../run/run.ts";
import type { Spec } from "../spec/spec.ts";
import { briefOf, isReference, judgesOf } from "../spec/spec.ts";
import { validateConnections, validateSpec } from "../spec/validate-spec.ts";
import { idSchema } from "../store/ids.ts";

export const controlRequestSchema = z.strictObject({
  control: controlSchema,
  notify: notifySchema,
  budget: budgetSchema.optional().describe("By default it equals the run's."),
  sharesBudgetWith: idSchema.optional().describe("An earlier control of the same run, whose budget then covers both."),
});
export type ControlRequest = z.infer<typeof controlRequestSchema>;

async function validateControl({ store, settings }: Host, control: Control, spec: Spec): Promise<void> {
  if (control.kind === "translation") {
    resolveConnection(settings, control.translator.connection);
    if (spec.budget?.money && !spec.judges.some(({ deployment }) => deployment === control.translator.deployment)) {
      throw new Refusal(
        "invalid",
        "The run has a budget in money, and only its judges have a price. Translate with one.",
      );
    }
  }
  if (control.kind === "no-reference") {
    const units = await allUnits(store, await datasetsIn(store).get(spec.dataset));
    if (spec.judges.length === 0 || units.every(({ reference }) => reference === undefined)) {
      throw new Refusal("invalid", "The run showed no reference answers, so there are none to take away.");
    }
  }
}

/** Runs a run's valid candidates again, with the same parameters. Its report then includes the comparison. */
export async function startControl(
  host: Host,
  of: string,
  request: ControlRequest,
  idempotencyKey?: string,
): Promise<Run> {
  const { store } = host;
  const { control } = request;
  const parent = await endedRun(store, of);
  if (parent.purpose.kind !== "qualification") throw new Refusal("conflict", `Run ${of} is not a qualification.`);
  const report = await reportOf(store, parent);
  const judges = validJudges(parent, report).filter((judge) => !isReference(judge, parent.spec));
  if (judges.length === 0) {
    throw new Refusal("conflict", `Run ${of} has no judge with a valid result that can be asked again.`);
  }

  // A judge that never saw the reference answers is left out of that control, since its request would not change.
  const brief = briefOf(parent.spec, report.dataset);
  const changed = judges.filter((judge) => control.kind !== "no-reference" || seesReference(judgeFrom(judge, brief)));
  const rerun = await specForRerun(store, parent, report, changed);
  const original = { ...rerun, budget: request.budget ?? rerun.budget };
  validateSpec(original, report.dataset);
  const { sharesBudgetWith: sharer } = request;
  if (sharer && !parent.controls.includes(sharer))
    throw new Refusal("invalid", `Run ${sharer} is not a control of run ${of}.`);
  const shared = sharer && { ledger: (await runsIn(store).get(sharer)).ledger };
  await validateControl(host, control, original);
  validateConnections(original, host.settings);
  const spec = control.kind === "no-reference" ? { ...original, showReference: false } : original;
  const notify = validChannels(host, request.notify);
  const held = await judgesLike(store, parent, judgesOf(spec, report.dataset), host.settings);

  const id = await runIdFor(host, [of, request], idempotencyKey);
  await runsIn(store).update(of, ({ controls }) => {
    if (!controls.includes(id)) controls.push(id);
  });
  return launch(
    host,
    newRun({ id, ...shared, spec, notify, judges: held, purpose: { kind: "control", of, control } }, host.now()),
  );
}
