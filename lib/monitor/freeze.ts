import { randomUUID } from "node:crypto";
import pMap from "p-map";
import { z } from "zod";
import type { Cost } from "../analysis/schema/judge.ts";
import { Refusal } from "../base/refusal.ts";
import { money, whole } from "../base/wording.ts";
import type { Host } from "../host/services.ts";
import { joinedSetup } from "../judge/panel.ts";
import type { Budget } from "../model/deployment.ts";
import { budgetSchema } from "../model/deployment.ts";
import { callableJudge, endedRun, reportOf, specForRerun } from "../run/reports.ts";
import { setupIn } from "../run/run.ts";
import { firstJudgeOf, promptVersionOf } from "../spec/spec.ts";
import { validateConnections, validateSpec } from "../spec/validate-spec.ts";
import { idSchema } from "../store/ids.ts";
import { DEFAULT_THRESHOLD, RUNS_TO_CONFIRM } from "./drift.ts";
import type { Monitor } from "./monitor.ts";
import { monitorsIn, QUIET } from "./monitor.ts";
import { scheduleSchema } from "./schedule.ts";
import { startCheck } from "./start-check.ts";

export const freezeRequestSchema = z.strictObject({
  name: idSchema,
  run: idSchema,
  judge: z.string(),
  threshold: z.number().gt(0).lt(1, "must be a fraction, such as 0.05 for five points").default(DEFAULT_THRESHOLD),
  schedule: scheduleSchema.default("monthly").describe("daily, weekly, monthly, or a cron expression in UTC."),
  budget: budgetSchema.optional().describe("For the baseline, and for each check. By default it equals the run's."),
});
export type FreezeRequest = z.infer<typeof freezeRequestSchema>;

/** A baseline that stops at the budget is paid for and worth nothing, so that is found out first. */
function refuseIfTooSmall(budget: Budget | null, cost: Cost): void {
  const perRun = { tokens: (cost.tokens?.input ?? 0) + (cost.tokens?.output ?? 0), money: cost.money ?? 0 };
  for (const kind of ["tokens", "money"] as const) {
    const needed = RUNS_TO_CONFIRM * perRun[kind];
    if (needed <= (budget?.[kind] ?? Infinity)) continue;
    const message =
      `must cover ${RUNS_TO_CONFIRM} runs, which take about ${kind === "tokens" ? whole(needed) : money(needed)}. ` +
      `Give more with --budget-${kind}`;
    throw new Refusal("invalid", "The budget is too small for a baseline.", [{ field: `budget.${kind}`, message }]);
  }
}

/** What a monitor holds of one of a run's judges, before it has a baseline. */
export async function unmeasuredMonitor(
  host: Host,
  { budget: given, ...request }: FreezeRequest,
): Promise<Omit<Monitor, "stamp" | "active" | "lastCheck">> {
  const { store, now } = host;
  const run = await endedRun(store, request.run);
  const report = await reportOf(store, run);
  const { given: judge, result } = callableJudge(run, report, request.judge, "frozen");
  const spec = await specForRerun(store, run, report, [judge]);
  const budget = given ?? spec.budget ?? null;
  validateSpec({ ...spec, budget: budget ?? undefined }, report.dataset);
  validateConnections(spec, host.settings);
  refuseIfTooSmall(budget, result.cost);

  const at = now().toISOString();
  const promptVersion = promptVersionOf(spec, judge, report.dataset);
  const setups = new Map(await pMap(spec.judges, async ({ name }) => [name, await setupIn(store, run, name)] as const));
  return {
    frozen: { ...request, createdAt: at, spec, datasetHash: report.dataset.hash, promptVersion },
    baselines: [],
    standing: QUIET,
    lastSeen: joinedSetup(firstJudgeOf(spec, report.dataset), ({ name }) => setups.get(name) ?? null),
    budget,
    retry: null,
    slotTakenAt: at,
    checkedAt: at,
    measuredAt: at,
    probedAt: at,
    spotCheckedAt: at,
  };
}

/** Freezes a judge, its prompt and the labelled set, and starts measuring the baseline. Gives that check's id. */
export async function freeze(host: Host, request: FreezeRequest): Promise<string> {
  const monitor = { ...(await unmeasuredMonitor(host, request)), stamp: randomUUID(), active: null, lastCheck: null };
  const created = await monitorsIn(host.store).create(request.name, monitor);
  if (!created) throw new Refusal("conflict", `There is a monitor ${request.name} already, and it cannot be changed.`);
  return startCheck(host, request.name, { trigger: "baseline", reason: `Frozen from run ${request.run}.` });
}
