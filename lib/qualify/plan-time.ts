import { z } from "zod";
import type { Host } from "../host/services.ts";
import type { CalledJudge } from "../judge/judge.ts";
import { type Progress, progressIn } from "../judging/progress.ts";
import { endpointOf } from "../model/connection.ts";
import { deploymentKey } from "../model/deployment.ts";
import { estimateDurationMs } from "../model/forecast.ts";
import { trackRecordOf } from "../run/track-record.ts";
import { isReference, type Spec } from "../spec/spec.ts";
import { groupBy, total } from "../stats/share.ts";

export const planTimeSchema = z.object({
  seconds: z.int().describe("From each deployment's quota and speed in its last run."),
  unmeasured: z.array(z.string()).describe("Deployments with no recent run. They are taken to have no quota."),
});
export type PlanTime = z.infer<typeof planTimeSchema>;

export interface JudgeLoad {
  judge: CalledJudge;
  calls: number;
  inputTokens: number;
  /** From the last run that reached the judge's deployment. */
  last: Progress | undefined;
}

/** Daily probes and outages leave entries that say nothing of speed, so several entries are searched. */
const SEARCHED_ENTRIES = 50;

export async function lastProgressOn({ store, settings }: Host, judge: CalledJudge): Promise<Progress | undefined> {
  const endpoint = endpointOf(settings, judge.connection);
  const { items } = await trackRecordOf(store, judge.deployment).page({ limit: SEARCHED_ENTRIES });
  for (const entry of items.filter((entry) => entry.endpoint === endpoint)) {
    const [run] = entry.runs;
    const progress = run === undefined ? undefined : await progressIn(store, run).find(entry.judge);
    if (progress?.latencyMs) return progress;
  }
  return undefined;
}

function capOf({ judge, last }: JudgeLoad): number {
  return (
    judge.fixedParameters.maxTokens ?? Math.max(judge.firstParameters.maxTokens, last?.setup?.parameters.maxTokens ?? 0)
  );
}

/** Deployments work side by side, and judges on one deployment share its quota. */
function durationOf(loads: JudgeLoad[]): number {
  const byDeployment = groupBy(loads, ({ judge }) => deploymentKey(judge));
  const durations = Array.from(byDeployment.values(), (sharers) => {
    const calls = total(sharers, (load) => load.calls);
    const tokens = total(sharers, (load) => load.inputTokens + load.calls * capOf(load));
    const { quota, latencyMs } = sharers[0]?.last ?? {};
    return estimateDurationMs({ calls, tokensPerCall: tokens / calls, quota, latencyMs });
  });
  return Math.max(0, ...durations);
}

/** The candidates start only when the reference judge has ended. */
export function planTimeOf(loads: JudgeLoad[], spec: Spec): PlanTime {
  const stages = groupBy(loads, ({ judge }) => isReference(judge, spec));
  const unmeasured = loads.filter(({ calls, last }) => calls > 0 && !last).map(({ judge }) => judge.deployment);
  return { seconds: Math.ceil(total([...stages.values()], durationOf) / 1000), unmeasured: [...new Set(unmeasured)] };
}
