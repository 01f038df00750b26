import { resultsIn } from "../../analysis/verdict/ranking.ts";
import { datasetsIn } from "../../dataset/stored.ts";
import { comparable } from "../../dataset/unit.ts";
import type { Services } from "../../host/services.ts";
import type { RunRef } from "../../judging/assignment.ts";
import { isAboutThePrompt } from "../../model/exchange.ts";
import { reportOf } from "../../run/reports.ts";
import { beginNextExecution, newRun, type Run, runsIn } from "../../run/run.ts";
import { newId } from "../../store/ids.ts";
import type { Store } from "../../store/store.ts";
import { specWith } from "../confirm.ts";
import { judgesToQualify } from "../start.ts";
import { assessDraft, assessWinner, type RubricResult, rubricResultIn } from "./compare-drafts.ts";
import type { Improvement, ImprovementRef, ImprovementRound } from "./improvement.ts";
import { awaitedRun, bestRubricOf, cancelAwaitedRun, improvementsIn, isCurrent } from "./improvement.ts";
import { faultIn, rubricIn, withRubric } from "./rubric.ts";
import { rememberSources } from "./sources.ts";
import { writeDraft } from "./write-draft.ts";
import { type Example, examplesFor } from "./writer-request.ts";

type Ending = Pick<Improvement, "status" | "failure">;

/** Ends an execution. One that was cancelled stays so. */
export async function endImprovement(services: Services, input: ImprovementRef & Ending): Promise<void> {
  const { status, failure, ...ref } = input;
  await improvementsIn(services.store).update(ref.improvement, (improvement) => {
    if (improvement.execution !== ref.execution) return;
    if (improvement.status === "running") Object.assign(improvement, { status, failure });
    improvement.endedAt ??= services.now().toISOString();
  });
}

const refOf = ({ id, execution }: Improvement): ImprovementRef => ({ improvement: id, execution });

const end = (services: Services, improvement: Improvement, status: Run["status"], failure?: string): Promise<void> =>
  endImprovement(services, { ...refOf(improvement), status, failure: failure ?? null });

/** Makes a change, unless a second delivery of the same step has already moved the improvement on. */
function record(store: Store, before: Improvement, change: (improvement: Improvement) => void): Promise<void> {
  return improvementsIn(store).update(before.id, (stored) => {
    if (stored.rounds.length === before.rounds.length && stored.conclusion === null) change(stored);
  });
}

async function writeRound(
  services: Services,
  improvement: Improvement,
  best: RubricResult,
  examples: Example[],
): Promise<void> {
  const { store, now } = services;
  const { judge, spec, part, writer, originalRubric, rounds } = improvement;
  const draft = await writeDraft(services, improvement, best.judge, examples);
  if (draft.kind === "not-asked")
    return end(services, improvement, draft.reason === "budget" ? "paused" : "interrupted");
  if (draft.kind === "failure") {
    return end(services, improvement, "interrupted", `The writer ${writer.deployment} gave no reply. ${draft.detail}`);
  }

  const rubric = rubricIn(draft.reply);
  const earlier = [originalRubric, ...rounds.map((round) => round.rubric)];
  let fault = draft.cutOff ? "The writer's reply was cut off." : faultIn(rubric, judge, spec, best.judge.run.dataset);
  if (earlier.some((text) => comparable(text) === comparable(rubric))) fault ??= "The draft was tried before.";
  if (!fault) await rememberSources(store, rubric, { holdout: part.share, units: draft.sources }, earlier);
  const run = fault ? null : newId(now());
  const round: ImprovementRound = { rubric, run, agreement: null, kept: false, finding: fault ?? null };
  await record(store, improvement, (stored) => stored.rounds.push(round));
}

async function conclude(services: Services, improvement: Improvement, best: RubricResult): Promise<void> {
  const { store, now } = services;
  const { isImproved, finding } = improvement.rounds.some(({ kept }) => kept)
    ? assessWinner(await rubricResultIn(store, improvement.run, improvement.judge.name), best)
    : { isImproved: false, finding: "No draft did better than the original." };
  await record(store, improvement, (stored) => {
    stored.conclusion = { finding, confirmation: isImproved ? newId(now()) : null };
  });
}

/** The run of the latest draft, or the confirmation. All of them spend from the improvement's ledger. */
async function createRun(services: Services, improvement: Improvement, id: string): Promise<void> {
  const { store, now } = services;
  const { judge, part, rounds, conclusion, instance } = improvement;
  const { rubric } = (conclusion ? undefined : rounds.at(-1)) ?? bestRubricOf(improvement);
  const dataset = await datasetsIn(store).get(conclusion ? part.other.id : improvement.spec.dataset);
  const spec = { ...specWith(improvement.spec, [withRubric(judge, rubric)]), dataset: dataset.id };
  // The reference judge has already been asked about the open units.
  const source = spec.reference && !conclusion ? await runsIn(store).get(improvement.run) : undefined;
  const judges = await judgesToQualify(services, spec, dataset, source);
  const purpose = { kind: "qualification" } as const;
  const given = { id, spec, purpose, judges, instance, ledger: improvement.id, reuse: source?.id ?? null };
  await runsIn(store).create(id, newRun(given, now()));
}

/** Why a run has no result, where the cause is no fault of the rubric and a resume may cure it. */
async function outageIn(store: Store, run: Run): Promise<string | undefined> {
  const lost = resultsIn(await reportOf(store, run)).find(({ guard, misses }) => {
    const cause = misses.find(({ kind }) => kind === "transport")?.cause ?? "network";
    return guard === "transport" && !isAboutThePrompt(cause);
  });
  return lost && `${lost.name} gave no valid result in run ${run.id}. ${lost.reason}`;
}

/** Gives the run if it has still to be made, and otherwise acts on how it ended. */
async function followRun(services: Services, improvement: Improvement, id: string): Promise<RunRef | undefined> {
  const { store, now } = services;
  const { judge, instance } = improvement;
  if (!(await runsIn(store).find(id))) await createRun(services, improvement, id);
  const stored = await runsIn(store).get(id);
  const outage = stored.status === "completed" ? await outageIn(store, stored) : undefined;
  const run = await runsIn(store).update(id, (run) => {
    // An earlier execution of the improvement left it unfinished.
    if (run.instance !== instance && (run.status !== "completed" || outage)) beginNextExecution(run, now(), instance);
    return run;
  });

  if (run.status === "running") {
    // A cancel that came before the run was stored has not reached it.
    if (!isCurrent(await improvementsIn(store).find(improvement.id), refOf(improvement))) {
      await cancelAwaitedRun(store, improvement);
    }
    return { run: id, execution: run.execution };
  }
  if (run.status !== "completed") await end(services, improvement, run.status, run.failure ?? undefined);
  else if (outage) await end(services, improvement, "interrupted", outage);
  else if (improvement.conclusion) await end(services, improvement, "completed");
  else {
    const best = await rubricResultIn(store, bestRubricOf(improvement).run, judge.name);
    const assessed = assessDraft(best, await rubricResultIn(store, id, judge.name));
    await record(store, improvement, ({ rounds }) => Object.assign(rounds.at(-1) ?? {}, assessed));
  }
  return undefined;
}

/**
 * Takes an improvement's next step, which follows from what is stored. `runs` is the run to make before the next step,
 * if there is one.
 */
export async function advanceImprovement(
  services: Services,
  ref: ImprovementRef,
): Promise<{ isOver: boolean; runs: RunRef[] }> {
  const { store } = services;
  const improvement = await improvementsIn(store).get(ref.improvement);
  const awaited = awaitedRun(improvement);
  if (!isCurrent(improvement, ref) || (improvement.conclusion && !awaited)) {
    await endImprovement(services, { ...ref, status: "completed", failure: null });
    return { isOver: true, runs: [] };
  }
  if (awaited) {
    const run = await followRun(services, improvement, awaited);
    return { isOver: false, runs: run ? [run] : [] };
  }

  const { rounds, mostRounds, judge } = improvement;
  const best = await rubricResultIn(store, bestRubricOf(improvement).run, judge.name);
  const examples = rounds.length < mostRounds ? examplesFor(best.judge, rounds.length + 1) : [];
  if (examples.length > 0) await writeRound(services, improvement, best, examples);
  else await conclude(services, improvement, best);
  return { isOver: false, runs: [] };
}
