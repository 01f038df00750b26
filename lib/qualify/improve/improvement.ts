import { z } from "zod";
import { shareSchema } from "../../analysis/schema/figures.ts";
import type { Part } from "../../dataset/dataset.ts";
import type { JudgeSpec } from "../../judge/judge.ts";
import { deploymentSchema, priceSchema } from "../../model/deployment.ts";
import { noticeStop } from "../../run/assignment.ts";
import { type Run, runsIn } from "../../run/run.ts";
import type { Spec } from "../../spec/spec.ts";
import { Collection } from "../../store/collection.ts";
import type { Store } from "../../store/store.ts";

export const writerSchema = deploymentSchema.extend({
  price: priceSchema.optional().describe("For a budget in money. By default, that of a judge on the same deployment."),
});
export type Writer = z.infer<typeof writerSchema>;

export const improvementRoundSchema = z.object({
  rubric: z.string().describe("The writer's draft."),
  run: z.string().nullable().describe("The run that tries it on the open units. Null if it could not be tried."),
  agreement: shareSchema.nullable(),
  kept: z.boolean().describe("It did better than the best rubric before it."),
  finding: z.string().nullable().describe("How it compared, or why it was not tried. Null until that is known."),
});
export type ImprovementRound = z.infer<typeof improvementRoundSchema>;

/** One execution of an improvement. */
export interface ImprovementRef {
  improvement: string;
  execution: number;
}

/** Rounds of rewriting one judge's rubric, and then a confirmation of the best. */
export interface Improvement
  extends Pick<Run, "id" | "createdAt" | "status" | "execution" | "instance" | "startedAt" | "endedAt" | "failure"> {
  /** The run on the open units that it starts from. */
  run: string;
  /** That run's spec, with the improvement's own budget. Each draft is run with it, in place of its judges. */
  spec: Spec;
  part: Part;
  judge: JudgeSpec;
  originalRubric: string;
  writer: Writer;
  mostRounds: number;
  rounds: ImprovementRound[];
  /** Set once the rounds are over. It has a confirmation if the best draft did better than the original. */
  conclusion: { finding: string; confirmation: string | null } | null;
}

export const improvementsIn = (store: Store): Collection<Improvement> =>
  new Collection(store, "improvements", "improvement");

export const instanceOf = ({ improvement, execution }: ImprovementRef): string => `${improvement}-${execution}`;

export const isCurrent = (improvement: Improvement | undefined, { execution }: ImprovementRef): boolean =>
  improvement?.execution === execution && improvement.status === "running";

/** The best rubric so far, and the run that measured it. */
export function bestRubricOf({ rounds, run, originalRubric }: Improvement): { rubric: string; run: string } {
  const best = rounds.findLast(({ kept }) => kept);
  return { rubric: best?.rubric ?? originalRubric, run: best?.run ?? run };
}

/** The run that the improvement is waiting for, if there is one. It may not have been stored yet. */
export function awaitedRun({ rounds, conclusion }: Improvement): string | null {
  const last = rounds.at(-1);
  return conclusion?.confirmation ?? (last?.finding === null ? last.run : null);
}

export async function cancelAwaitedRun(store: Store, improvement: Improvement): Promise<void> {
  const id = awaitedRun(improvement);
  if (id === null || !(await runsIn(store).find(id))) return;
  await runsIn(store).update(id, (run) => {
    if (run.status === "running" && run.instance === improvement.instance) run.status = "cancelled";
  });
  noticeStop(store);
}
