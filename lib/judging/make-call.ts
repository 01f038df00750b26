import { unitAt } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import type { Judgment } from "../judge/judgment.ts";
import type { Answered } from "./ask-judge.ts";
import { askJudge } from "./ask-judge.ts";
import type { Assignment, JudgeRef } from "./assignment.ts";
import { countAnswer } from "./count-answers.ts";
import { type Call, orderOf, unitIndexOf } from "./judgments.ts";
import type { Place } from "./pay-once.ts";
import { isClosing, isNotAsked, payOnce } from "./pay-once.ts";
import { type CallResult, recentProgress, resultOf } from "./progress.ts";

type CallRef = JudgeRef & { call: Call };

/** A call that has had no turn by then goes back to its lane, so that no activity waits for long on a small quota. */
const PATIENCE_MS = 120_000;

async function ask(services: Services, ref: CallRef, assignment: Assignment): Promise<Answered> {
  const { store, models, now } = services;
  const { judge, dataset, meter, isWanted } = assignment;
  const { setup, quota } = await recentProgress(store, ref);
  if (!setup) return { judgment: { kind: "not-asked", reason: "stopped" } };
  // The probe may have run on another instance.
  const { pace } = models(judge);
  pace.quota = { ...quota, ...pace.quota };

  const unit = await unitAt(store, dataset.id, unitIndexOf(ref.call));
  let giveUpAt = now().getTime() + PATIENCE_MS;
  const isOpen = async (): Promise<boolean> => (await isWanted()) && (await recentProgress(store, ref)).halt === null;
  const answered = await askJudge(services, judge, {
    unit,
    order: orderOf(ref.call),
    parameters: setup.parameters,
    stillWanted: async () => now().getTime() < giveUpAt && !isClosing(store) && (await isOpen()),
    // A call that went back to its lane after a try would start its count of tries again, and be paid for without end.
    onTried: () => {
      giveUpAt = Number.POSITIVE_INFINITY;
    },
    meter,
  });
  const isStopped = isNotAsked(answered.judgment) && answered.judgment.reason === "stopped";
  return isStopped && (await isOpen()) ? { ...answered, judgment: { kind: "not-asked", reason: "busy" } } : answered;
}

/** Makes one call, unless its judgment is in `place` already, and stores the judgment there. */
export async function makeCall(
  services: Services,
  ref: CallRef,
  assignment: Assignment,
  place: Place<Judgment>,
): Promise<CallResult> {
  let neededCap: number | undefined;
  const judgment = await payOnce(services.store, place, async () => {
    const answered = await ask(services, ref, assignment);
    neededCap = answered.neededCap;
    if (!isNotAsked(answered.judgment)) countAnswer(services.store, ref);
    return answered.judgment;
  });
  return isNotAsked(judgment) ? judgment : { ...resultOf(judgment.outcome, assignment.axis), neededCap };
}
