import pMap from "p-map";
import type { JudgeReport } from "../analysis/schema/judge.ts";
import type { Report } from "../analysis/schema/report.ts";
import { canBeCalled, resultsIn } from "../analysis/verdict/ranking.ts";
import { digest } from "../base/digest.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import type { CalledJudge, Judge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import { singlesIn } from "../judge/panel.ts";
import { progressIn } from "../judging/progress.ts";
import { assess } from "../monitor/assess.ts";
import { DEFAULT_THRESHOLD, RUNS_TO_CONFIRM } from "../monitor/drift.ts";
import { barsOf, measure } from "../monitor/measure.ts";
import { recordPasses } from "../qualify/attempts.ts";
import { isJudgeAtWork } from "../run/answers.ts";
import { completedControls } from "../run/load-evidence.ts";
import type { Run } from "../run/run.ts";
import { keyIn, runsIn, setupIn } from "../run/run.ts";
import type { Sighting, TrackedResult } from "../run/track-record.ts";
import { sightingIn, track, trackLength, trackRecordOf } from "../run/track-record.ts";
import { isReference, judgesOf, mainAxis } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { tasksOn } from "./task.ts";

/**
 * Tests a run's repeats as a monitor tests a check, with the run as the baseline. Gives the objection, if there is one.
 */
async function fallIn(store: Store, run: Run, name: string): Promise<string | null> {
  if (run.purpose.kind !== "control" || run.purpose.control.kind !== "repeat") return null;
  const parent = await runsIn(store).get(run.purpose.of);
  const earlier = (await completedControls(store, parent)).filter(
    ({ id, purpose }) => id < run.id && purpose.kind === "control" && purpose.control.kind === "repeat",
  );
  const runs = [parent, ...earlier.slice(1 - RUNS_TO_CONFIRM), run];
  const [baseline, ...repeats] = await pMap(runs, (one) => measure(store, one, name), { concurrency: 1 });
  const valid = repeats.filter(({ fault }) => fault === null);
  if (!baseline || baseline.fault || valid.at(-1) !== repeats.at(-1)) return null;
  const terms = { spec: run.spec, threshold: DEFAULT_THRESHOLD, bars: await barsOf(store, parent, name) };
  const { status, summary } = assess(terms, [baseline], valid);
  if (status === "stable") return null;
  // Valid runs can be invalid together only when the judge has stopped answering on some of the units.
  return `${status === "alarm" ? "measured a fall" : "left too many units unanswered"}. ${summary}`;
}

function ceilingsOf({ spec }: Run, report: Report): { source: string | null; on(axis: string): number | null } {
  const { ceiling, bar, barOfCeiling } = report;
  const reference = judgesOf(spec, report.dataset).find((judge) => isReference(judge, spec));
  return {
    source: ceiling && (reference?.id ?? "raters"),
    on(axis) {
      // A resume can move the ceiling, but never the bar that was set from it.
      if (axis === mainAxis(spec) && bar && barOfCeiling) return bar / barOfCeiling;
      const own = report.axes.find((pooled) => pooled.axis === axis);
      return own?.unlabelled ? own.unlabelled.ceilingWithout : (own?.ceiling ?? null);
    },
  };
}

/**
 * How long the track record was before the oldest of these judgments was asked for. A resume and a reuse are as old as
 * the judgments that they go on from. Null for a resume that made no call, which has shown nothing new.
 */
async function startOf(store: Store, run: Run, judge: CalledJudge, sighting: Sighting): Promise<number | null> {
  const { position, ancestry } = run.judges.find(({ name }) => name === judge.name) ?? {};
  const isReused = sighting.runs.length > 1;
  const starts = [position ?? (await trackLength(store, judge.deployment))];
  if (isReused && ancestry?.position !== undefined) starts.push(ancestry.position);

  const earlierRuns = run.execution > 1 ? sighting.runs : sighting.runs.slice(1);
  for await (const entry of earlierRuns.length > 0 ? trackRecordOf(store, judge.deployment).each() : []) {
    if (entry.key === sighting.key) return null;
    if (earlierRuns.includes(entry.runs[0] ?? "")) starts.push(entry.result?.from ?? entry.position - 1);
  }
  return Math.min(...starts);
}

/** A run, with what is worked out once for all of its judges. */
interface Recording {
  store: Store;
  run: Run;
  report: Report;
  taskFor(judge: Judge): Promise<string>;
}

/** The part of a judge's result that is the same in the track record of each deployment that it calls. */
async function resultOf(
  { store, run, report, taskFor }: Recording,
  judge: Judge,
  own: JudgeReport,
): Promise<Omit<TrackedResult, "from" | "isFresh">> {
  const { spec, purpose } = run;
  const ceilings = ceilingsOf(run, report);
  const { hash, kind, scale, columns, kept, raters, part } = report.dataset;
  const firstAnswers = (own.members ?? [own]).flatMap(({ servedModels }) =>
    servedModels.flatMap(({ firstAt }) => firstAt ?? []),
  );
  const key = own.verdict === "CANNOT_PASS" && keyIn(run, judge.name);
  const tally = key ? (await progressIn(store, run.id).find(key))?.tally : undefined;
  return {
    qualifies: purpose.kind === "qualification" && !isReference(judge, spec) && part?.name !== "open",
    task: await taskFor(judge),
    dataset: { hash, kind, scale, columns, kept, raters, part },
    passMark: spec.passMark,
    oldestAt: [run.createdAt, ...firstAnswers].sort()[0] ?? run.createdAt,
    tries: own.tries,
    partial: tally && { hits: tally.scored - tally.losses, n: tally.scored },
    members: judge.kind === "panel" ? singlesIn(judge).map(({ id }) => id) : undefined,
    ceilingOf: ceilings.source,
    axes: own.axes
      .filter(({ axis }) => report.decides.includes(axis))
      .map(({ axis, bar, scorecard }) => ({ axis, bar, scorecard, ceiling: ceilings.on(axis) })),
  };
}

/** A panel is entered in the track record of each of its members' deployments, since a change in any one counts. */
async function recordJudge(recording: Recording, judge: Judge, own: JudgeReport): Promise<void> {
  const { store, run } = recording;
  const { purpose } = run;
  // A control that changes the texts says nothing about how the judge does on the usual ones.
  const isUnchanged = purpose.kind !== "control" || purpose.control.kind === "repeat";
  const hasResult = isUnchanged && own.verdict !== "INVALID" && own.verdict !== "INCOMPLETE";
  const result = hasResult && (await resultOf(recording, judge, own));
  const fall = await fallIn(store, run, judge.name);
  // A resume that asks only one member again gives the whole panel a new result.
  const everyonesCalls = own.members?.map(({ calls }) => calls);

  for (const single of singlesIn(judge).filter(isCalled)) {
    const work = own.members?.find(({ name }) => name === single.name) ?? own;
    const seen = await sightingIn(store, run, single, work);
    if (!seen) continue;
    const sighting =
      judge === single ? seen : { ...seen, key: digest([seen.key, judge.id, everyonesCalls]), judge: judge.id };
    const from = await startOf(store, run, single, sighting);
    if (from === null) continue;
    // A result names the models that gave its answers. If no unit reached this member, the probe's model is named.
    const answering = work.servedModels.map(({ model }) => model);
    const probed = (await setupIn(store, run, single.name))?.servedModel;
    await track(store, single.deployment, {
      ...sighting,
      ...(result && { servedModels: answering.length > 0 || !probed ? answering : [probed] }),
      objection: (isUnchanged ? seen.objection : null) ?? fall,
      result: result ? { ...result, from, isFresh: work.calls.called > work.calls.reused } : null,
    });
  }
}

/** Enters what a run has shown in the track record of each deployment that it called, and among the attempts. */
export async function recordRun({ store }: Pick<Services, "store">, run: Run, report: Report): Promise<void> {
  await recordPasses(store, report);
  if (run.dataset === null) return;
  const dataset = await datasetsIn(store).get(run.dataset);
  const recording = { store, run, report, taskFor: tasksOn(store, run.spec, dataset) };
  // The members of a panel that is at work were asked about only some units, and have no result of their own.
  const judges = judgesOf(run.spec, dataset.summary).slice(0, isJudgeAtWork(run) ? 1 : undefined);
  await pMap(
    judges,
    async (judge) => {
      const own = resultsIn(report).find(({ name }) => name === judge.name);
      if (own && canBeCalled(own)) await recordJudge(recording, judge, own);
    },
    { concurrency: 8 },
  );
}
