import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { datasetsIn } from "../../dataset/stored.ts";
import type { Host } from "../../host/services.ts";
import { findLedger, openLedger, reopenLedger } from "../../judging/budget.ts";
import { resolveConnection } from "../../model/connection.ts";
import { type Budget, budgetSchema, deploymentKey } from "../../model/deployment.ts";
import { refuseIfMoved, runIdFor, validateRaise } from "../../run/lifecycle.ts";
import { executionsUpTo } from "../../run/remove.ts";
import { runsIn } from "../../run/run.ts";
import { isUnderWay } from "../../run/status.ts";
import { judgeSpecsOf, type Spec } from "../../spec/spec.ts";
import { validateConnections, validateSpec } from "../../spec/validate-spec.ts";
import { endedOpenRun, measuredCandidate, specWith } from "../confirm.ts";
import { rubricResultIn } from "./compare-drafts.ts";
import { improvementId } from "./id.ts";
import type { Improvement, Writer } from "./improvement.ts";
import { awaitedRun, cancelAwaitedRun, improvementsIn, instanceOf, writerSchema } from "./improvement.ts";
import { rubricOf } from "./rubric.ts";
import { refuseIfFitted } from "./sources.ts";
import { summariseImprovement } from "./status.ts";
import { examplesFor } from "./writer-request.ts";

export const improveRequestSchema = z.strictObject({
  judge: z.string(),
  writer: writerSchema.describe("The deployment that rewrites the rubric."),
  rounds: z.int().min(1).max(10).default(3).describe("The most drafts to write. Each one is run on the open units."),
  budget: budgetSchema.optional().describe("For the writer and all the runs together. By default it equals the run's."),
});
export type ImproveRequest = z.infer<typeof improveRequestSchema>;

function withPrice(writer: Writer, spec: Spec): Writer {
  const twin = judgeSpecsOf(spec).find(
    ({ deployment = "", connection, price }) =>
      price && deploymentKey({ deployment, connection }) === deploymentKey(writer),
  );
  return { ...writer, price: writer.price ?? twin?.price };
}

function validateWriter({ settings }: Host, writer: Writer, budget: Budget | undefined): void {
  resolveConnection(settings, writer.connection);
  if (!budget?.money || writer.price) return;
  const problem = { field: "writer.price", message: "is needed for a budget in money. Give it with --price IN,OUT" };
  throw new Refusal("invalid", "The writer has no price.", [problem]);
}

const execute = ({ engine }: Host, { id, instance, execution }: Improvement): Promise<void> =>
  engine.start("improve", instance, { improvement: id, execution });

/** Everything is validated here, before the writer or the judge is paid for. Gives the improvement's id. */
export async function startImprovement(
  host: Host,
  of: string,
  request: ImproveRequest,
  idempotencyKey?: string,
): Promise<string> {
  const { store, now } = host;
  const open = await endedOpenRun(store, of);
  const { part, report } = open;
  const judge = measuredCandidate(open, request.judge, "judge");
  const spec = { ...specWith(open.spec, [judge]), budget: request.budget ?? open.spec.budget };
  const originalRubric = rubricOf(judge, spec, report.kind);
  if (originalRubric === undefined) {
    const message = judge.messages
      ? "has no system message. Move its instructions into one, and run the spec again"
      : "must name a judge that has a deployment";
    throw new Refusal("invalid", `${judge.name} has no rubric to rewrite.`, [{ field: "judge", message }]);
  }
  if (examplesFor((await rubricResultIn(store, of, judge.name)).judge, 1).length === 0) {
    const advice = `To judge the holdout: judgeproof confirm ${of} ${judge.name}`;
    throw new Refusal("conflict", `${judge.name} has no disagreement on the open units to learn from. ${advice}`);
  }
  const writer = withPrice(request.writer, open.spec);
  validateSpec(spec, report.dataset);
  validateConnections(spec, host.settings);
  validateWriter(host, writer, spec.budget);
  refuseIfMoved({ ...open.run, spec }, host.settings);
  await refuseIfFitted(store, spec, await datasetsIn(store).get(part.other.id));

  const id = improvementId(await runIdFor(host, [of, request], idempotencyKey));
  if (spec.budget) await openLedger(store, id, spec.budget);
  const improvement: Improvement = {
    id,
    createdAt: now().toISOString(),
    run: of,
    spec,
    part,
    judge,
    originalRubric,
    writer,
    mostRounds: request.rounds,
    rounds: [],
    conclusion: null,
    status: "running",
    execution: 1,
    instance: instanceOf({ improvement: id, execution: 1 }),
    startedAt: now().toISOString(),
    endedAt: null,
    failure: null,
  };
  if (await improvementsIn(store).create(id, improvement)) await execute(host, improvement);
  return id;
}

export async function cancelImprovement({ store }: Host, id: string): Promise<void> {
  const improvement = await improvementsIn(store).update(id, (stored) => {
    if (stored.status === "running") stored.status = "cancelled";
    return stored;
  });
  if (improvement.status !== "cancelled") {
    throw new Refusal("conflict", `Improvement ${id} is not running: it is ${improvement.status}.`);
  }
  await cancelAwaitedRun(store, improvement);
}

/** A new execution, which goes on from the drafts and judgments that are stored. */
export async function resumeImprovement(host: Host, id: string, budget?: Budget): Promise<void> {
  const { store, now } = host;
  const before = await improvementsIn(store).get(id);
  const busy = new Refusal("conflict", `Improvement ${id} is still going. Follow it, or cancel it first.`);
  if (isUnderWay(await summariseImprovement(host, before))) throw busy;
  if (before.status === "completed") return;
  const ledger = await findLedger(store, id);
  if (budget) validateRaise(before, ledger, budget);
  validateConnections(before.spec, host.settings);
  validateWriter(host, before.writer, budget);
  refuseIfMoved({ ...(await runsIn(store).get(before.run)), spec: before.spec }, host.settings);

  const improvement = await improvementsIn(store).update(id, (stored) => {
    if (stored.execution !== before.execution) throw busy;
    stored.execution++;
    stored.instance = instanceOf({ improvement: id, execution: stored.execution });
    return Object.assign(stored, { status: "running", startedAt: now().toISOString(), endedAt: null, failure: null });
  });
  if (ledger) await reopenLedger(store, id, budget);
  await execute(host, improvement);
}

/** An improvement reads the run that it started from and the runs of its drafts, so they must outlast its work. */
export async function refuseIfImproving(host: Host, run: string): Promise<void> {
  for await (const improvement of improvementsIn(host.store).each()) {
    const runs = [improvement.run, awaitedRun(improvement), ...improvement.rounds.map((round) => round.run)];
    if (runs.includes(run) && isUnderWay(await summariseImprovement(host, improvement))) {
      throw new Refusal("conflict", `Improvement ${improvement.id} is using run ${run}. Cancel it first.`);
    }
  }
}

/** Drafts can quote units, so they go with the run that they were written from. The runs that tried them stay. */
export async function removeImprovementsOf({ store, engine }: Host, run: string): Promise<void> {
  const own = (await improvementsIn(store).all()).filter((improvement) => improvement.run === run);
  for (const { id, execution: last } of own) {
    for (const execution of executionsUpTo(last)) await engine.purge(instanceOf({ improvement: id, execution }));
    await improvementsIn(store).remove(id);
  }
}
