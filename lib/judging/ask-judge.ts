import type { Order, Unit } from "../dataset/unit.ts";
import type { Services } from "../host/services.ts";
import type { CalledJudge } from "../judge/judge.ts";
import type { Judgment } from "../judge/judgment.ts";
import type { Reply } from "../model/exchange.ts";
import type { ModelQuestion, NotAsked } from "../model/model.ts";
import { askWithRoom } from "./ask-with-room.ts";

export interface Answered {
  judgment: Judgment | NotAsked;
  /** The token cap that would have served, where the judge's own did not. */
  neededCap?: number | undefined;
}

/** Asks a judge about one unit in one order, and reads its reply. Nothing is stored. */
export async function askJudge(
  { models, now }: Services,
  judge: CalledJudge,
  { unit, order, ...terms }: { unit: Unit; order: Order } & Omit<ModelQuestion, "prompt" | "timeoutSeconds">,
): Promise<Answered> {
  const { template, readReply, timeoutSeconds } = judge;
  const question = { ...terms, prompt: template.for(unit, order), timeoutSeconds };
  // A cap that the user set is part of the judge, and a reply that it cuts off is the judge's miss.
  const needsRoom = ({ text, cutOff }: Reply): boolean =>
    cutOff && judge.fixedParameters.maxTokens === undefined && readReply(text, cutOff).kind === "parse-miss";
  const { asked, neededCap } = await askWithRoom(models(judge), question, needsRoom);
  if (asked.kind === "not-asked") return { judgment: asked, neededCap };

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
  const { version: promptVersion } = template;
  const { latencyMs } = asked;
  return {
    judgment: { unit: unit.id, order, ...result, promptVersion, latencyMs, at: now().toISOString() },
    neededCap,
  };
}
