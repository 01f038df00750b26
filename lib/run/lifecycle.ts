import { z } from "zod";
import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import type { Settings } from "../base/settings.ts";
import type { Host } from "../host/services.ts";
import { findLedger, type Ledger, reopenLedger } from "../judging/budget.ts";
import { endpointOf } from "../model/connection.ts";
import { type Budget, budgetSchema } from "../model/deployment.ts";
import type { Channel } from "../notify/channels.ts";
import { channelSchema, configuredChannels } from "../notify/channels.ts";
import { judgeSpecsOf } from "../spec/spec.ts";
import { validateConnections } from "../spec/validate-spec.ts";
import { Collection } from "../store/collection.ts";
import { newId } from "../store/ids.ts";
import { noticeStop } from "./assignment.ts";
import { beginNextExecution, type Run, runsIn } from "./run.ts";
import { isUnderWay, summariseRun } from "./status.ts";

export const resumeRequestSchema = z.strictObject({
  budget: budgetSchema.optional().describe("The new total, which includes what is already spent."),
});

export const notifySchema = z.array(channelSchema).default([]).describe("Where to say that the run has ended.");

export function validChannels({ settings }: Host, channels: Channel[]): Channel[] {
  const missing = channels.filter((channel) => !configuredChannels(settings).includes(channel));
  const problems = missing.map((channel) => ({ field: "notify", message: `the operator has not set up ${channel}` }));
  if (problems.length > 0) throw new Refusal("invalid", "The run cannot be announced there.", problems);
  return [...new Set(channels)];
}

/** Of two requests that race with one key, both get the id of whichever wrote first. */
export async function runIdFor({ store, now }: Host, request: unknown, key: string | undefined): Promise<string> {
  if (key === undefined) return newId(now());
  const keys = new Collection<{ run: string; request: string }>(store, "idempotency", "key");
  await keys.create(digest(key), { run: newId(now()), request: digest(request) });
  const first = await keys.get(digest(key));
  if (first.request === digest(request)) return first.run;
  const problem = { field: "Idempotency-Key", message: "was first used with another request" };
  throw new Refusal("conflict", "The idempotency key is taken.", [problem]);
}

function execute({ engine }: Host, { id, purpose, instance, execution }: Run): Promise<void> {
  return engine.start(purpose.kind === "qualification" ? "qualify" : "measure", instance, { run: id, execution });
}

/** Only the request that stores the run starts it. */
export async function launch(host: Host, run: Run): Promise<Run> {
  if (await runsIn(host.store).create(run.id, run)) await execute(host, run);
  return runsIn(host.store).get(run.id);
}

/**
 * The cancel is stored and is not sent to the engine, because terminating an orchestration leaves its children running.
 */
export async function cancelRun(host: Host, id: string): Promise<Run> {
  const run = await runsIn(host.store).update(id, (run) => {
    if (run.status === "running") run.status = "cancelled";
    return run;
  });
  noticeStop(host.store);
  if (run.status !== "cancelled") throw new Refusal("conflict", `Run ${id} is not running: it is ${run.status}.`);
  return run;
}

/** Refuses a new budget that a resume could not go on with. */
export function validateRaise({ spec }: Pick<Run, "spec">, ledger: Ledger | undefined, budget: Budget): void {
  const refuse = (field: string, message: string): never => {
    throw new Refusal("invalid", "The budget cannot be changed to that.", [{ field, message }]);
  };
  if (!spec.budget) refuse("budget", "the run was started without one, so its spending was not counted");
  for (const kind of ["tokens", "money"] as const) {
    const spent = ledger?.spent[kind] ?? 0;
    if ((budget[kind] ?? Number.POSITIVE_INFINITY) <= spent)
      refuse(`budget.${kind}`, `is the new total, and ${spent} is spent`);
  }
  if (budget.money && judgeSpecsOf(spec).some(({ deployment, price }) => deployment && !price)) {
    refuse("budget.money", "needs a price for every judge");
  }
}

/** A deployment of the same name on another endpoint is another judge, and one result must not mix the two. */
export function refuseIfMoved({ id, spec, judges }: Run, settings: Settings): void {
  for (const { name, connection } of judgeSpecsOf(spec)) {
    const endpoint = judges.find((judge) => judge.name === name)?.endpoint;
    if (!endpoint || endpoint === endpointOf(settings, connection)) continue;
    throw new Refusal(
      "conflict",
      `Run ${id} called ${name} at another endpoint. Set that one again, or start a new run.`,
    );
  }
}

/** A new execution, which asks only for what is missing or was lost in transport. */
export async function resumeRun(host: Host, id: string, budget?: Budget): Promise<Run> {
  const { store, now } = host;
  const before = await runsIn(store).get(id);
  const busy = new Refusal("conflict", `Run ${id} is still going. Follow it, or cancel it first.`);
  if (before.purpose.kind === "monitor") {
    throw new Refusal(
      "conflict",
      `Run ${id} is part of a check. Check monitor ${before.purpose.monitor} again instead.`,
    );
  }
  if (isUnderWay(await summariseRun(host, before))) throw busy;
  if (budget) validateRaise(before, await findLedger(store, before.ledger), budget);
  validateConnections(before.spec, host.settings);
  refuseIfMoved(before, host.settings);

  const run = await runsIn(store).update(id, (run) => {
    if (run.execution !== before.execution) throw busy;
    beginNextExecution(run, now());
    return run;
  });
  if (await findLedger(store, before.ledger)) await reopenLedger(store, before.ledger, budget);
  await execute(host, run);
  return run;
}
