import pMap from "p-map";
import type { Report } from "../analysis/schema/report.ts";
import { digest } from "../base/digest.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import type { CalledJudge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import { progressIn } from "../judging/progress.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import { assess } from "../monitor/assess.ts";
import { RUNS_TO_CONFIRM } from "../monitor/drift.ts";
import { barsOf, measure } from "../monitor/measure.ts";
import { recordPasses } from "../qualify/attempts.ts";
import { completedControls } from "../run/load-evidence.ts";
import type { Run, RunJudge } from "../run/run.ts";
import { runsIn } from "../run/run.ts";
import { track, trackLength, trackRecordOf } from "../run/track-record.ts";
import { isReference, judgesOf, mainAxis } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { taskOf } from "./task.ts";

/** The drop that a monitor alarms on by default. */
const THRESHOLD = 0.05;

/** A run's repeats are held to the test that a monitor's check is, with the run as their baseline. */
async function fallIn(store: Store, run: Run, name: string): Promise<string | null> {
  if (run.purpose.kind !== "control" || run.purpose.control.kind !== "repeat") return null;
  const parent = await runsIn(store).get(run.purpose.of);
  const earlier = (await completedControls(store, parent)).filter(
    ({ id, purpose }) => id < run.id && purpose.kind === "control" && purpose.control.kind === "repeat",
  );
  const measured = await pMap(
    [parent, ...earlier.slice(1 - RUNS_TO_CONFIRM), run],
    (one) => measure(store, one, name),
    { concurrency: 1 },
  );
  const [baseline, ...repeats] = measured;
  const valid = repeats.filter(({ fault }) => fault === null);
  if (!baseline || baseline.fault || valid.at(-1) !== repeats.at(-1)) return null;
  const { status, summary } = assess(
    { spec: run.spec, threshold: THRESHOLD, bars: await barsOf(store, parent, name) },
    [baseline],
    valid,
  );
  // Valid runs can be invalid together only when the judge has stopped answering on some of the units.
  return status === "stable"
    ? null
    : `${status === "alarm" ? "measured a fall" : "left too many units unanswered"}. ${summary}`;
}

function ceilingsOf({ spec }: Run, report: Report): { source: string | null; on(axis: string): number | null } {
  const { ceiling, bar, barOfCeiling } = report;
  const reference = judgesOf(spec, report.dataset).find((judge) => isReference(judge, spec));
  return {
    source: ceiling && (reference?.id ?? "raters"),
    on(axis) {
      if (axis !== mainAxis(spec))
        return ceiling?.reference?.axes.find((own) => own.axis === axis)?.agreement?.rate ?? null;
      // A resume can move the ceiling, but never the bar that was set from it.
      return bar && barOfCeiling ? bar / barOfCeiling : (ceiling?.agreement?.rate ?? null);
    },
  };
}

/** A resume and a reuse are as old as the judgments that they go on from. */
async function startOf(
  store: Store,
  judge: CalledJudge,
  held: RunJudge,
  runs: string[],
  key: string,
): Promise<number | null> {
  const own = held.position ?? (await trackLength(store, judge.deployment));
  let from = Math.min(
    own,
    (runs.some((run) => held.ancestry?.runs.includes(run)) ? held.ancestry?.position : undefined) ?? own,
  );
  for await (const entry of runs.length > 0 ? trackRecordOf(store, judge.deployment).each() : []) {
    if (entry.key === key) return null;
    if (runs.includes(entry.runs[0] ?? "")) from = Math.min(from, entry.result?.from ?? entry.position - 1);
  }
  return from;
}

async function recordJudge(
  store: Store,
  run: Run,
  report: Report,
  judge: CalledJudge,
  task: () => Promise<string>,
): Promise<void> {
  const { spec, purpose } = run;
  const held = run.judges.find(({ name }) => name === judge.name);
  const own = [...report.judges, report.ceiling?.reference].find((other) => other?.name === judge.name);
  const { halt, tally } = (held && (await progressIn(store, run.id).find(held.key))) ?? {};
  if (!held || !own || (own.calls.called === 0 && !halt)) return;

  const { verdict, guard, calls, misses, servedModels } = own;
  const key = digest([run.id, held.key, calls, halt?.reason]);
  const runs = [run.id, ...(calls.reused > 0 ? (held.ancestry?.runs ?? []) : [])];
  const from = await startOf(store, judge, held, run.execution > 1 ? runs : runs.slice(1), key);
  // A resume that made no call has shown nothing new.
  if (from === null) return;

  const isFresh = calls.called > calls.reused;
  const isUnchanged = purpose.kind !== "control" || purpose.control.kind === "repeat";
  const ceilings = ceilingsOf(run, report);
  const { hash, kind, scale, columns, kept, raters } = report.dataset;
  const result = verdict !== "INVALID" &&
    verdict !== "INCOMPLETE" &&
    isUnchanged && {
      qualifies: purpose.kind === "qualification" && !isReference(judge, spec),
      task: await task(),
      dataset: { hash, kind, scale, columns, kept, raters },
      passMark: spec.passMark,
      from,
      oldestAt: [run.createdAt, ...servedModels.flatMap(({ firstAt }) => firstAt ?? [])].sort()[0] ?? run.createdAt,
      isFresh,
      tries: own.tries,
      partial: verdict === "CANNOT_PASS" && tally ? { hits: tally.scored - tally.losses, n: tally.scored } : undefined,
      ceilingOf: ceilings.source,
      axes: own.axes
        .filter(({ axis }) => report.decides.includes(axis))
        .map(({ axis, bar, scorecard }) => ({ axis, bar, scorecard, ceiling: ceilings.on(axis) })),
    };
  const isUnreadable = guard === "parse" && isUnchanged && isFresh;
  await track(store, judge.deployment, {
    key,
    source: `run ${run.id}`,
    runs,
    connection: judge.connection,
    endpoint: held.endpoint,
    judge: judge.id,
    servedModels:
      halt?.reason === "model-changed" ? [halt.now] : isFresh || result ? servedModels.map(({ model }) => model) : [],
    isGone: guard === "transport" && misses.find((miss) => miss.kind === "transport")?.cause === "not-found",
    objection: isUnreadable ? "got replies that could not be read." : await fallIn(store, run, judge.name),
    result: result || null,
  });
}

/** Enters what a run has shown in the track record of each deployment that it called, and among the attempts. */
export async function recordRun({ store }: Pick<Services, "store">, run: Run, report: Report): Promise<void> {
  await recordPasses(store, report);
  if (run.dataset === null) return;
  const dataset = await datasetsIn(store).get(run.dataset);
  let units: Promise<LabelledUnit[]> | undefined;
  const tasks = new Map<string, string>();
  async function taskFor(judge: CalledJudge): Promise<string> {
    units ??= labelledUnits(store, dataset);
    const all = await units;
    const task = tasks.get(judge.template.version) ?? taskOf(judge, run.spec, dataset.summary, all);
    tasks.set(judge.template.version, task);
    return task;
  }
  const judges = judgesOf(run.spec, dataset.summary).filter(isCalled);
  await pMap(judges, (judge) => recordJudge(store, run, report, judge, () => taskFor(judge)), { concurrency: 8 });
}
