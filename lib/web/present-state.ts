import pMap from "p-map";
import type { Report } from "../analysis/schema/report.ts";
import { canBeCalled, rankedPassing } from "../analysis/verdict/ranking.ts";
import { Refusal } from "../base/refusal.ts";
import { askGate } from "../gate/gate.ts";
import type { Services } from "../host/services.ts";
import type { GateState, PresentState } from "../report/view/answers.ts";
import type { Spec } from "../spec/spec.ts";

async function gateState(services: Services, spec: Spec, judge: string): Promise<GateState> {
  try {
    return { judge, ...(await askGate(services, { spec, judge })) };
  } catch (error) {
    // An old run's report must still open when today's rules refuse its spec.
    if (error instanceof Refusal) return { judge, open: false, reason: error.message, monitors: [] };
    throw error;
  }
}

/** Asks the gate about each judge that passed and can be called. No model is called. */
export async function presentState(services: Services, spec: Spec, { judges }: Report): Promise<PresentState> {
  const passing = rankedPassing(judges).filter(canBeCalled);
  // One at a time, since each question reads the whole dataset.
  const gates = await pMap(passing, ({ name }) => gateState(services, spec, name), { concurrency: 1 });
  return { at: services.now().toISOString(), gates };
}
