import type { ScoredJudge } from "../../analysis/scoring/score-judge.ts";
import { likenessOf } from "../../dataset/clusters.ts";
import type { Services } from "../../host/services.ts";
import { meterFor } from "../../judging/budget.ts";
import { isClosing, isNotAsked, logEntry, payOnce } from "../../judging/pay-once.ts";
import { type Failure, isAboutThePrompt } from "../../model/exchange.ts";
import type { NotAsked } from "../../model/model.ts";
import { probe } from "../../model/probe.ts";
import { bestRubricOf, type Improvement, type ImprovementRef, improvementsIn, isCurrent } from "./improvement.ts";
import { type Example, writerPrompt } from "./writer-request.ts";

/** A writer's reply, as it is stored. */
export interface Draft {
  kind: "draft";
  reply: string;
  cutOff: boolean;
  /** A digest of the texts of each unit that the writer was shown. */
  sources: string[];
}

const USUAL_CAP = 4096;

/** A request that is too long, or that a content filter blocks, is sent again with half of its examples. */
async function ask(
  services: Services,
  improvement: Improvement,
  judge: ScoredJudge,
  examples: Example[],
): Promise<Draft | Failure | NotAsked> {
  const { id, execution, spec, writer } = improvement;
  const { store, models } = services;
  const ref: ImprovementRef = { improvement: id, execution };
  // The real request serves as the probe, so a deployment that takes the usual parameters is called only once.
  const probed = await probe(models(writer), {
    prompt: writerPrompt(improvement, judge, examples),
    parameters: {
      dialect: "chat",
      maxTokens: Math.max(USUAL_CAP, Math.ceil(bestRubricOf(improvement).rubric.length / 2)),
      responseFormat: "text",
    },
    fixed: {},
    meter: spec.budget && meterFor(services, id, writer.price),
    stillWanted: async () => !isClosing(store) && isCurrent(await improvementsIn(store).find(id), ref),
  });
  const result = probed.kind === "ready" ? probed.result : probed;
  if (result.kind === "reply") {
    const sources = examples.map(({ unit }) => likenessOf(unit).content);
    return { kind: "draft", reply: result.text, cutOff: result.cutOff, sources };
  }
  if (result.kind === "failure" && isAboutThePrompt(result.cause) && examples.length > 1) {
    return ask(services, improvement, judge, examples.slice(Math.ceil(examples.length / 2)));
  }
  return result;
}

/** Asks the writer for the next round's draft, unless that is already paid for. */
export async function writeDraft(
  services: Services,
  improvement: Improvement,
  judge: ScoredJudge,
  examples: Example[],
): Promise<Draft | Failure | NotAsked> {
  const { store } = services;
  const place = logEntry<Draft>(store, `improvements/${improvement.id}/drafts`, String(improvement.rounds.length + 1));
  let failure: Failure | undefined;
  const draft = await payOnce(store, place, async () => {
    const asked = await ask(services, improvement, judge, examples);
    if (asked.kind !== "failure") return asked;
    // A failure is not stored, so that a resume asks again.
    failure = asked;
    return { kind: "not-asked", reason: "stopped" };
  });
  return isNotAsked(draft) ? (failure ?? draft) : draft;
}
