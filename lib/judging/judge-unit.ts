import { unitAt } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import type { Judgment } from "../judge/judgment.ts";
import type { Reply } from "../model/exchange.ts";
import type { NotAsked, Question } from "../model/model.ts";
import { askWithRoom } from "./ask-with-room.ts";
import type { Assignment, JudgeRef } from "./assignment.ts";
import { type Call, judgmentLog, orderOf, unitIndexOf } from "./judgments.ts";
import { isClosing, isNotAsked, payOnce } from "./pay-once.ts";
import { type CallResult, recentProgress, resultOf } from "./progress.ts";

export type CallRef = JudgeRef & { call: Call };

/** A call that has had no turn by then goes back to its lane, so that no activity waits for long on a small quota. */
const PATIENCE_MS = 120_000;

async function ask(
  services: Services,
  ref: CallRef,
  assignment: Assignment,
  onNeededCap: (cap: number) => void,
): Promise<Judgment | NotAsked> {
  const { store, models, now } = services;
  const { judge, dataset, meter, isWanted } = assignment;
  const { template, readReply } = judge;
  const model = models(judge);
  const { setup, quota } = await recentProgress(store, ref);
  if (!setup) return { kind: "not-asked", reason: "stopped" };
  // The probe may have run on another instance.
  model.pace.quota = { ...quota, ...model.pace.quota };

  const unit = await unitAt(store, dataset.id, unitIndexOf(ref.call));
  const order = orderOf(ref.call);
  let giveUpAt = now().getTime() + PATIENCE_MS;
  const isOpen = async (): Promise<boolean> => (await isWanted()) && (await recentProgress(store, ref)).halt === null;
  const question: Question = {
    prompt: template.for(unit, order),
    parameters: setup.parameters,
    timeoutSeconds: judge.timeoutSeconds,
    stillWanted: async () => now().getTime() < giveUpAt && !isClosing(store) && (await isOpen()),
    // A call that went back to its lane after a try would start its count of tries again, and be paid for without end.
    onTried: () => {
      giveUpAt = Number.POSITIVE_INFINITY;
    },
    meter,
  };
  // A cap that the user set is part of the judge, and a reply that it cuts off is the judge's miss.
  const needsRoom = ({ text, cutOff }: Reply): boolean =>
    cutOff && judge.fixedParameters.maxTokens === undefined && readReply(text, cutOff).kind === "parse-miss";
  const { asked, neededCap } = await askWithRoom(model, question, needsRoom);
  if (neededCap) onNeededCap(neededCap);
  if (asked.kind === "not-asked") {
    return asked.reason === "stopped" && (await isOpen()) ? { kind: "not-asked", reason: "busy" } : asked;
  }

  const result: Pick<Judgment, "outcome" | "reply" | "servedModel" | "tokens"> =
    asked.kind === "reply"
      ? {
          outcome: readReply(asked.text, asked.cutOff),
          reply: asked.text,
          servedModel: asked.servedModel,
          tokens: asked.tokens,
        }
      : {
          outcome: { kind: "transport-miss", cause: asked.cause, detail: asked.detail, filteredFor: asked.filteredFor },
          reply: null,
          servedModel: null,
          tokens: asked.tokens ?? null,
        };
  return {
    unit: unit.id,
    order,
    ...result,
    promptVersion: template.version,
    latencyMs: asked.latencyMs,
    at: now().toISOString(),
  };
}

/** Asks one judge about one unit in one order, and stores the judgment. */
export async function judgeUnit(services: Services, ref: CallRef, assignment: Assignment): Promise<CallResult> {
  const place = { log: judgmentLog(ref.run, ref.judge), key: `${ref.call}-${ref.execution}` };
  let neededCap: number | undefined;
  const judgment = await payOnce(services.store, place, () =>
    ask(services, ref, assignment, (cap) => {
      neededCap = cap;
    }),
  );
  return isNotAsked(judgment) ? judgment : { ...resultOf(judgment.outcome, assignment.axis), neededCap };
}
