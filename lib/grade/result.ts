import { buildGrading } from "../analysis/grading/build-grading.ts";
import { compareGradings } from "../analysis/grading/compare-gradings.ts";
import type { GradingEvidence } from "../analysis/grading/evidence.ts";
import type { Grading, GradingComparison } from "../analysis/schema/grading.ts";
import { describePurpose } from "../analysis/verdict/summary.ts";
import { Refusal } from "../base/refusal.ts";
import type { Services } from "../host/services.ts";
import { isCalled } from "../judge/judge.ts";
import { singlesIn } from "../judge/panel.ts";
import { rememberShowing } from "../labels/showings.ts";
import type { Ending } from "../run/activities.ts";
import { datasetOf, judgeAtWork } from "../run/answers.ts";
import { endedRun } from "../run/reports.ts";
import type { Run } from "../run/run.ts";
import { sightingIn, track } from "../run/track-record.ts";
import type { Store } from "../store/store.ts";
import { qualifiedIn } from "./grader.ts";
import { auditsOf, sampleOf } from "./sample.ts";
import type { GradingRun } from "./tabulate.ts";
import { isGrading, tabulationOf } from "./tabulate.ts";

/** Gives the grading. It refuses one that has not ended, and any other kind of run. */
export async function endedGrading(store: Store, id: string): Promise<GradingRun> {
  const run = await endedRun(store, id);
  if (isGrading(run)) return run;
  throw new Refusal("conflict", `Run ${id} is ${describePurpose(run.purpose)}, and not a grading.`);
}

async function evidenceOf(store: Store, run: GradingRun): Promise<GradingEvidence> {
  const { id, createdAt, purpose, spec } = run;
  return {
    ...(await tabulationOf(store, run)),
    id,
    createdAt,
    purpose,
    spec,
    dataset: await datasetOf(store, run),
    qualified: await qualifiedIn(store, id).get("qualified"),
    sample: await sampleOf(store, run),
  };
}

/** Derived on each request, because labels for the sample may arrive at any time. */
export const gradingOf = async (store: Store, run: GradingRun): Promise<Grading> =>
  buildGrading(await evidenceOf(store, run));

/**
 * The stored headline of a grading knows nothing of the audits that came after it. It stands only where they cannot be
 * read, so that one damaged record does not break a list of runs.
 */
export async function withPresentHeadline(store: Store, run: Run): Promise<Run> {
  if (!isGrading(run) || !run.result) return run;
  try {
    if ((await auditsOf(store, run)).length === 0) return run;
    return { ...run, result: { ...run.result, headline: (await gradingOf(store, run)).headline } };
  } catch {
    return run;
  }
}

export async function compareGradingsIn(store: Store, before: string, after: string): Promise<GradingComparison> {
  const earlier = await evidenceOf(store, await endedGrading(store, before));
  return compareGradings(earlier, await evidenceOf(store, await endedGrading(store, after)));
}

/** Derives the result, and enters what the grading saw of each deployment in its track record. */
export async function concludeGrading({ store }: Services, run: GradingRun): Promise<Ending> {
  const { outcome, headline, members } = await gradingOf(store, run);
  const judge = await judgeAtWork(store, run.spec);
  if (outcome === "measured") await rememberShowing(store, run.id, judge.id, await datasetOf(store, run));
  for (const single of singlesIn(judge).filter(isCalled)) {
    const work = members.find(({ name }) => name === single.name);
    const sighting = work && (await sightingIn(store, run, single, work));
    if (sighting) await track(store, single.deployment, sighting);
  }
  const isUnfinished = members.some(({ calls }) => calls.called < calls.planned);
  return { result: { outcome, headline, verdicts: [] }, isUnfinished };
}
