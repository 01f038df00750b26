import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { commandWord } from "../base/wording.ts";
import type { Gate, GateWithModels } from "../gate/gate.ts";
import type { Services } from "../host/services.ts";
import { isOverdue, type Monitor, monitorsIn } from "../monitor/monitor.ts";
import { trackLength } from "../run/track-record.ts";
import { storeCache } from "../store/cache.ts";
import { type Grader, gateOf, graderNamed } from "./grader.ts";

export interface GatedGrader {
  grader: Grader;
  gate: GateWithModels;
}

const gatedGraders = storeCache<GatedGrader>({ max: 64, ttl: 5 * 60_000 });

/**
 * The monitor's judge, if its gate is open. Asking the gate reads the whole labelled set, so its answer is kept until
 * the monitor or a track record has changed, which takes a read or two to see.
 */
export async function gatedGraderOf(services: Services, monitor: Monitor): Promise<GatedGrader> {
  const { store, now } = services;
  const { name, run, judge, spec } = monitor.frozen;
  const deployments = spec.judges.flatMap(({ deployment }) => deployment ?? []);
  const lengths = await Promise.all(deployments.map((deployment) => trackLength(store, deployment)));
  const { checkedAt, baselines } = monitor;
  const key = digest([name, run, judge, checkedAt, baselines.length, isOverdue(monitor, now()), lengths]);
  const gated = await gatedGraders.read(store, key, async () => {
    const grader = await graderNamed(store, monitor.frozen);
    return { grader, gate: await gateOf(services, grader) };
  });
  if (gated.gate.open) return gated;
  const reason =
    gated.grader.report.dataset.part?.name === "open"
      ? "It was frozen from a run on open units. Confirm its judge, and let that run take over: " +
        `judgeproof take-over ${name} RUN ${commandWord(judge)}`
      : gated.gate.reason;
  throw new Refusal("conflict", `The gate of monitor ${name} is closed. ${reason}`);
}

export type MonitorGate = Pick<Gate, "open" | "reason">;

/** Whether a monitor gives verdicts. A stable one may not, because only a new qualification opens a closed gate. */
export async function monitorGate(services: Services, name: string): Promise<MonitorGate> {
  const monitor = await monitorsIn(services.store).get(name);
  try {
    return { open: true, reason: (await gatedGraderOf(services, monitor)).gate.reason };
  } catch (error) {
    if (error instanceof Refusal) return { open: false, reason: error.message };
    // One damaged record must not take down the pages that show every monitor.
    services.log("error", "gate not read", { monitor: name, failure: (error as Error).message });
    return { open: false, reason: `The gate of monitor ${name} could not be read, so it gives no verdicts.` };
  }
}
