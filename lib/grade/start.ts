import { z } from "zod";
import { gradingPurposeSchema } from "../analysis/evidence.ts";
import { Refusal } from "../base/refusal.ts";
import { listed } from "../base/wording.ts";
import type { Dataset } from "../dataset/stored.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Host } from "../host/services.ts";
import { singlesIn } from "../judge/panel.ts";
import { budgetSchema } from "../model/deployment.ts";
import { launch, notifySchema, refuseIfMoved, runIdFor, validChannels } from "../run/lifecycle.ts";
import { judgesLike } from "../run/reports.ts";
import type { Run } from "../run/run.ts";
import { newRun } from "../run/run.ts";
import type { Spec } from "../spec/spec.ts";
import { decidingAxes } from "../spec/spec.ts";
import { validateConnections, validateSpec } from "../spec/validate-spec.ts";
import { idSchema } from "../store/ids.ts";
import type { Store } from "../store/store.ts";
import type { Grader } from "./grader.ts";
import { graderNamed, graderSchema, hasPrompts, qualifiedIn, qualifiedOf, refuseIfUnlike } from "./grader.ts";

export const gradingRequestSchema = z.strictObject({
  judge: graderSchema,
  dataset: idSchema.describe("The id of an uploaded file. It needs no labels."),
  ...gradingPurposeSchema.pick({ threshold: true }).shape,
  randomLabels: z.boolean().default(false).describe("The file's labelled rows are a random sample of its rows."),
  budget: budgetSchema.optional().describe("By default it equals the qualification's."),
  notify: notifySchema,
});
export type GradingRequest = z.infer<typeof gradingRequestSchema>;

export interface GradingTask {
  grader: Grader;
  dataset: Dataset;
  spec: Spec;
}

/** What a request asks for, once its parts are known to fit. */
export async function gradingTaskOf(store: Store, request: GradingRequest): Promise<GradingTask> {
  const grader = await graderNamed(store, request.judge);
  const dataset = await datasetsIn(store).get(request.dataset);
  refuseIfUnlike(grader, dataset.summary, await hasPrompts(store, dataset));
  const spec = { ...grader.spec, budget: request.budget ?? grader.spec.budget };
  validateSpec(spec, grader.report.dataset);
  const unlabelled = decidingAxes(spec).filter((axis) => !dataset.summary.axes.includes(axis));
  if (request.randomLabels && unlabelled.length === decidingAxes(spec).length) {
    const message = `needs labelled rows, and the file has no label on ${listed(unlabelled)}`;
    throw new Refusal("invalid", "There is no random sample.", [{ field: "randomLabels", message }]);
  }
  return { grader, dataset, spec };
}

/** Everything is validated here, before any call is paid for. */
export async function startGrading(host: Host, request: GradingRequest, idempotencyKey?: string): Promise<Run> {
  const { store, settings } = host;
  const { grader, dataset, spec } = await gradingTaskOf(store, request);
  validateConnections(spec, settings);
  refuseIfMoved({ ...grader.run, spec }, settings);
  const notify = validChannels(host, request.notify);
  const judges = await judgesLike(store, grader.run, singlesIn(grader.judge), settings);
  const { randomLabels, threshold } = request;
  const monitor = "monitor" in request.judge ? request.judge.monitor : undefined;
  const purpose = {
    kind: "grading",
    of: grader.run.id,
    judge: grader.judge.name,
    monitor,
    randomLabels,
    threshold,
  } as const;

  const id = await runIdFor(host, request, idempotencyKey);
  await qualifiedIn(store, id).create("qualified", await qualifiedOf(host, grader));
  return launch(host, { ...newRun({ id, spec, purpose, judges, notify }, host.now()), dataset: dataset.id });
}
