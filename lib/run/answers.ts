import type { Consultation } from "../analysis/scoring/panels.ts";
import { consult } from "../analysis/scoring/panels.ts";
import type { Dataset } from "../dataset/stored.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Unit } from "../dataset/unit.ts";
import type { Judge } from "../judge/judge.ts";
import type { Judgment } from "../judge/judgment.ts";
import { judgmentKey, readJudgments } from "../judging/judgments.ts";
import type { Progress } from "../judging/progress.ts";
import { progressIn } from "../judging/progress.ts";
import type { Spec } from "../spec/spec.ts";
import { firstJudgeOf } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import type { Run } from "./run.ts";

export const datasetOf = (store: Store, run: Run): Promise<Dataset> =>
  datasetsIn(store).get(run.dataset ?? run.spec.dataset);

/** A grading or a monitor's run has one judge at work. Any other run tests each of its judges by itself. */
export const isJudgeAtWork = ({ purpose }: Run): boolean => purpose.kind === "grading" || purpose.kind === "monitor";

export async function judgeAtWork(store: Store, spec: Spec): Promise<Judge> {
  return firstJudgeOf(spec, (await datasetsIn(store).get(spec.dataset)).summary);
}

export interface JudgeAnswers {
  judge: Judge;
  answerOn(unit: Pick<Unit, "id">): Consultation;
  /** By the name of each single judge. */
  progresses: Map<string, Progress | undefined>;
}

/**
 * What the judge of a grading or of a monitor's run has answered so far. `kept` gives what to hold of each judgment.
 */
export async function answersIn(store: Store, run: Run, kept: (judgment: Judgment) => Judgment): Promise<JudgeAnswers> {
  const judge = await judgeAtWork(store, run.spec);
  const stored = new Map<string, Map<string, Judgment>>();
  const progresses = new Map<string, Progress | undefined>();
  for (const { name, key } of run.judges) {
    stored.set(name, await readJudgments(store, run.id, key, kept));
    progresses.set(name, await progressIn(store, run.id).find(key));
  }
  const answerOn: JudgeAnswers["answerOn"] = ({ id }) =>
    consult(judge, run.spec, ({ name, orders }) =>
      orders.flatMap((order) => stored.get(name)?.get(judgmentKey(id, order)) ?? []),
    );
  return { judge, answerOn, progresses };
}
