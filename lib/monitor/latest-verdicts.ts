import pMap from "p-map";
import { type Decision, decisionOf } from "../analysis/scoring/decisions.ts";
import { labelFrom } from "../analysis/scoring/panels.ts";
import { byCodeUnit, digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { unitAt } from "../dataset/stored.ts";
import type { Unit } from "../dataset/unit.ts";
import type { Judgment } from "../judge/judgment.ts";
import { withoutTexts } from "../judging/judgments.ts";
import { answersIn, datasetOf, judgeAtWork } from "../run/answers.ts";
import { type Run, runsIn } from "../run/run.ts";
import { mainAxis } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { scoreIn } from "./measure.ts";
import { checksOf, frozenDuring, type Monitor } from "./monitor.ts";

export interface DrawnVerdict {
  unit: Unit;
  judged: Decision;
  judgments: Judgment[];
}

/** Some of a grading's rows have no verdict, so this many times as many are drawn as are wanted. */
const SPARE = 5;

/** A random choice that follows from the seed. */
function drawFrom<T>(items: T[], seed: string, keyOf: (item: T) => string | number, count: number): T[] {
  const lots = items.map((item) => ({ item, lot: digest([seed, keyOf(item)]) }));
  lots.sort((one, other) => byCodeUnit(one.lot, other.lot));
  return lots.slice(0, count).map(({ item }) => item);
}

/** It may have been started from the monitor or from a run, so the judge is known by its identity. */
async function latestGrading(store: Store, { frozen }: Monitor): Promise<Run | undefined> {
  const watched = await judgeAtWork(store, frozen.spec);
  for await (const run of runsIn(store).each()) {
    if (run.purpose.kind !== "grading" || run.result?.outcome !== "measured") continue;
    if ((await judgeAtWork(store, run.spec)).id === watched.id) return run;
  }
  return undefined;
}

async function drawFromGrading(
  store: Store,
  { frozen: { spec } }: Monitor,
  run: Run,
  seed: string,
  count: number,
): Promise<DrawnVerdict[]> {
  const dataset = await datasetOf(store, run);
  const indexes = drawFrom([...Array(dataset.size).keys()], seed, (index) => index, SPARE * count);
  const units = await pMap(indexes, (index) => unitAt(store, dataset.id, index), { concurrency: 4 });
  const ids = new Set(units.map(({ id }) => id));
  const { judge, answerOn } = await answersIn(store, run, (one) => (ids.has(one.unit) ? one : withoutTexts(one)));
  const verdicts = units.flatMap((unit) => {
    const { judgments } = answerOn(unit);
    const label = labelFrom(judge, judgments, mainAxis(spec));
    return label === null ? [] : { unit, judged: decisionOf(label, spec), judgments };
  });
  return verdicts.slice(0, count);
}

async function latestCheckRun(store: Store, monitor: Monitor): Promise<Run> {
  const { frozen } = monitor;
  const checks = (await checksOf(store, frozen.name).all()).filter((check) => frozenDuring(monitor, check) === frozen);
  const [run] =
    checks.find(({ status, trigger }) => ["stable", "alarm"].includes(status) && trigger !== "prompt")?.runs ?? [];
  if (!run) throw new Refusal("conflict", `Monitor ${frozen.name} has no verdicts to read yet.`);
  return runsIn(store).get(run);
}

/** A grading shows the judge at its real work. The frozen units are drawn on only where it has graded nothing. */
export async function drawVerdicts(
  store: Store,
  monitor: Monitor,
  seed: string,
  count: number,
): Promise<{ run: Run; verdicts: DrawnVerdict[] }> {
  const grading = await latestGrading(store, monitor);
  if (grading) return { run: grading, verdicts: await drawFromGrading(store, monitor, grading, seed, count) };
  const run = await latestCheckRun(store, monitor);
  const { scored } = (await scoreIn(store, run, monitor.frozen.judge)).main;
  return { run, verdicts: drawFrom(scored, seed, ({ unit }) => unit.id, count) };
}
