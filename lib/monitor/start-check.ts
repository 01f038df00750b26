import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { datasetsIn } from "../dataset/stored.ts";
import { type Host, isAlive } from "../host/services.ts";
import type { Budget } from "../model/deployment.ts";
import { budgetSchema } from "../model/deployment.ts";
import { specSchema } from "../spec/spec.ts";
import { validateConnections, validateSpec, validateTrialRubric } from "../spec/validate-spec.ts";
import { newIdAfter } from "../store/ids.ts";
import { type ActiveCheck, checkInstance, checksOf, type Monitor, monitorsIn, unfinishedCheck } from "./monitor.ts";
import { howToRebaseline } from "./next-steps.ts";

const newBudget = budgetSchema
  .optional()
  .describe("Replaces the monitor's budget, which covers all the runs of one check.");

export const checkRequestSchema = z.strictObject({
  budget: newBudget,
  rubric: specSchema.shape.rubric.describe("An edited prompt to try against the baseline. It raises no alarm."),
});
export const baselineRequestSchema = z.strictObject({ reason: z.string().trim().min(1).max(1000), budget: newBudget });

type Wanted = Pick<ActiveCheck, "trigger"> & {
  reason?: string | undefined;
  rubric?: string | undefined;
  budget?: Budget | undefined;
};

/**
 * Starts a check and gives its id, or gives null if `mayStart` returns false. `mayStart` runs inside the update of the
 * monitor's record, so two timers cannot both start one.
 */
export async function claimCheck(
  { store, engine, now }: Host,
  name: string,
  { trigger, reason, rubric, budget }: Wanted,
  mayStart: (monitor: Monitor) => boolean,
): Promise<string | null> {
  // The history is listed by id, so a check must sort after the last one even if that one's clock was fast.
  const [last] = (await checksOf(store, name).page({ limit: 1 })).items;
  const id = newIdAfter(last?.id, now());
  const instance = checkInstance(id, 1);
  const createdAt = now().toISOString();
  const claimed = await monitorsIn(store).update(name, (monitor) => {
    if (!mayStart(monitor)) return false;
    const request = { id, trigger, reason: reason ?? null, rubric: rubric ?? null, createdAt, runs: [] };
    if (budget) monitor.budget = { ...monitor.budget, ...budget };
    monitor.active = { ...request, execution: 1, instance, startedAt: createdAt };
    return true;
  });
  if (claimed) await engine.start("check", instance, { monitor: name, check: id, execution: 1 });
  return claimed ? id : null;
}

/** Enters a check that was cut off in the history, and frees its place. */
export async function setAside({ store }: Host, name: string, active: ActiveCheck): Promise<void> {
  await checksOf(store, name).create(active.id, unfinishedCheck(active, "interrupted"));
  await monitorsIn(store).update(name, (monitor) => {
    if (monitor.active?.instance === active.instance) monitor.active = null;
  });
}

/** A check on request. One that was cut off is set aside, since its judgments may be weeks old. */
export async function startCheck(host: Host, name: string, wanted: Wanted): Promise<string> {
  const { active, frozen, baselines } = await monitorsIn(host.store).get(name);
  const busy = new Refusal("conflict", `Monitor ${name} is being checked already.`);
  if (active && (await isAlive(host, active))) throw busy;
  if (baselines.length === 0 && wanted.trigger !== "baseline") {
    throw new Refusal("conflict", `Monitor ${name} has no baseline. Measure one: ${howToRebaseline(name)}`);
  }
  validateConnections(frozen.spec, host.settings);
  const { summary } = await datasetsIn(host.store).get(frozen.spec.dataset);
  if (wanted.budget) validateSpec({ ...frozen.spec, budget: wanted.budget }, summary);
  if (wanted.rubric) validateTrialRubric(wanted.rubric, frozen.spec, summary);
  if (active) await setAside(host, name, active);
  const id = await claimCheck(host, name, wanted, (monitor) => monitor.active === null);
  if (!id) throw busy;
  return id;
}
