import { shuffle } from "simple-statistics";
import type { z } from "zod";
import { isValid, scoreJudges } from "../analysis/scoring/score-judge.ts";
import { Refusal } from "../base/refusal.ts";
import { allUnits, datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import { nameSchema } from "../judge/judge.ts";
import { loadRunEvidence } from "../run/load-evidence.ts";
import { runsIn } from "../run/run.ts";
import { decidingAxes, isReference } from "../spec/spec.ts";
import { openRound, sharingSchema } from "./open.ts";
import { questionOf } from "./question.ts";
import type { Round } from "./round.ts";

export const reviewRequestSchema = sharingSchema.extend({
  judge: nameSchema.optional().describe("Only this judge's disputes. Default: those of every candidate."),
});

/**
 * Opens a round on the units whose labels a judge disputed, mixed with as many that none did. Looking only at the
 * disputed ones could only raise the judge's score, and a reader would know that each label was in doubt.
 */
export async function openReview(
  services: Services,
  id: string,
  request: z.infer<typeof reviewRequestSchema>,
): Promise<Round> {
  const { store } = services;
  const run = await runsIn(store).get(id);
  const { spec } = run;
  if (run.purpose.kind !== "qualification" || run.status !== "completed") {
    throw new Refusal("conflict", `Run ${id} cannot be reviewed, because it is not a completed qualification.`);
  }
  const judges = scoreJudges(await loadRunEvidence(store, run))
    .filter((judge) => (request.judge === undefined ? !isReference(judge, spec) : judge.name === request.judge))
    .filter(isValid);
  if (judges.length === 0) {
    throw new Refusal("invalid", `Run ${id} has no valid result of ${request.judge ?? "any judge"} to review.`);
  }
  const axes = decidingAxes(spec);
  const scored = judges.flatMap((judge) =>
    judge.axes.flatMap(({ axis, scored }) => (axes.includes(axis) ? scored : [])),
  );
  const disputed = new Set(scored.filter(({ agrees }) => !agrees).map(({ unit }) => unit.id));
  if (disputed.size === 0) throw new Refusal("conflict", `No label of run ${id} was disputed, so none needs review.`);
  const undisputed = [...new Set(scored.map(({ unit }) => unit.id))].filter((unit) => !disputed.has(unit));
  const drawn = new Set([...disputed, ...shuffle(undisputed).slice(0, disputed.size)]);

  const dataset = await datasetsIn(store).get(spec.dataset);
  const indexes = (await allUnits(store, dataset)).flatMap((unit, index) => (drawn.has(unit.id) ? index : []));
  const question = questionOf({ ...spec, axes }, dataset.summary);
  const isOfHoldout = dataset.summary.part?.name === "holdout" || undefined;
  const about = {
    name: spec.name,
    purpose: { kind: "review", run: id, isOfHoldout },
    dataset: dataset.id,
    question,
  } as const;
  return openRound(services, about, request, shuffle(indexes));
}
