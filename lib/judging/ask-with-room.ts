import { sumOfTokens } from "../model/deployment.ts";
import type { Reply } from "../model/exchange.ts";
import type { Asked, Model, ModelQuestion } from "../model/model.ts";
import { capAfterCutOff, capToFit } from "../model/token-cap.ts";

export interface AskedWithRoom {
  /** Its tokens include those of the replies that were cut off before it. */
  asked: Asked;
  /** The cap that would have served, where the first one did not. */
  neededCap?: number;
}

/** These say that the larger cap was refused, so the reply that was cut off is the best that can be had. */
const CAP_REFUSED = ["rejected", "too-long"];

/**
 * Asks again with a larger cap while `needsRoom` holds. The cap is judgeproof's guess, and must not cost the judge its
 * hardest units.
 */
export async function askWithRoom(
  model: Model,
  question: ModelQuestion,
  needsRoom: (reply: Reply) => boolean,
): Promise<AskedWithRoom> {
  const first = await model.ask(question);
  if (first.kind !== "reply" || !needsRoom(first)) return { asked: first };
  const maxTokens = capAfterCutOff(first, question.parameters.maxTokens);
  if (!maxTokens) return { asked: first };

  const larger = { ...question, parameters: { ...question.parameters, maxTokens } };
  const { asked, neededCap } = await askWithRoom(model, larger, needsRoom);
  if (asked.kind === "not-asked") return { asked };
  if (asked.kind === "failure" && CAP_REFUSED.includes(asked.cause)) return { asked: first };
  const tokens = sumOfTokens([first.tokens, asked.tokens]);
  if (asked.kind === "failure" || needsRoom(asked)) return { asked: { ...asked, tokens } };
  return { asked: { ...asked, tokens }, neededCap: neededCap ?? capToFit(asked, maxTokens) };
}
