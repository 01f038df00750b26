import type { GradingPurpose } from "../analysis/evidence.ts";
import type { RowOutline, Tabulation } from "../analysis/grading/evidence.ts";
import { decisionFrom } from "../analysis/scoring/panels.ts";
import { addWork, emptyWorks, faultOfAny, reportOnWork } from "../analysis/scoring/work.ts";
import { digest } from "../base/digest.ts";
import { jsonString } from "../base/json.ts";
import { VERSION } from "../base/version.ts";
import type { Likeness } from "../dataset/clusters.ts";
import { clustersOf, likenessOf, topicsIn } from "../dataset/clusters.ts";
import { unitPages } from "../dataset/stored.ts";
import type { Unit } from "../dataset/unit.ts";
import { leftOutFor } from "../judge/left-out.ts";
import { withoutTexts } from "../judging/judgments.ts";
import { answersIn, datasetOf } from "../run/answers.ts";
import type { Run } from "../run/run.ts";
import { mainAxis } from "../spec/spec.ts";
import { encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

export type GradingRun = Run & { purpose: GradingPurpose };

export const isGrading = (run: Run): run is GradingRun => run.purpose.kind === "grading";

/** A pair is named by both of its models, in the order of its sides. */
function modelOf({ responses }: Unit): string | undefined {
  if (responses.every(({ model }) => model === undefined)) return undefined;
  return responses.map(({ model = "(no model)" }) => model).join(" vs ");
}

async function derive(store: Store, run: GradingRun): Promise<Tabulation> {
  const { spec } = run;
  const dataset = await datasetOf(store, run);
  const { judge, answerOn, progresses } = await answersIn(store, run, withoutTexts);
  const works = emptyWorks(judge, ({ name }) => progresses.get(name)?.halt ?? null);
  const leftOut = leftOutFor(judge, ({ name }) => progresses.get(name)?.setup?.servedModel ?? null);
  const rows: RowOutline[] = [];
  const likenesses: Likeness[] = [];
  let escalated = 0;

  for await (const page of unitPages(store, dataset)) {
    for (const [unit] of page) {
      const answer = answerOn(unit);
      addWork(works, answer);
      escalated += Number(answer.isEscalated);
      const decisions = spec.axes.map((axis) => decisionFrom(judge, answer.judgments, axis, spec));
      const isOwnOutput = leftOut(unit) === "own-output" || undefined;
      rows.push({ decisions, group: unit.group, model: modelOf(unit), isOwnOutput });
      likenesses.push(likenessOf(unit));
    }
  }

  const members = Array.from(works.values(), (work) => reportOnWork(work, run));
  const isSilent = rows.every(({ decisions }) => decisions[spec.axes.indexOf(mainAxis(spec))] === null);
  const withheld =
    faultOfAny(judge, [...works.values()], spec.guards)?.reason ?? (isSilent ? "No row got a verdict." : null);
  if (withheld) return { rows: [], withheld, escalated, members };

  const { independent, columns } = dataset.summary;
  const clusters = clustersOf(likenesses, independent ? "" : columns.cluster);
  const topicOf = topicsIn(likenesses);
  for (const [index, likeness] of likenesses.entries()) {
    Object.assign(rows[index] ?? {}, clusters[index], { topic: topicOf(likeness) || undefined });
  }
  return { rows, withheld, escalated, members };
}

/** Derived once for each release and execution, since it takes a reading of every row and judgment. */
export async function tabulationOf(store: Store, run: GradingRun): Promise<Tabulation> {
  const derivedFrom = digest([VERSION, run.execution]);
  const path = `runs/${run.id}/tabulation.json`;
  const cached = jsonString.safeParse(await store.blobs.get(path)).data;
  if (cached?.derivedFrom === derivedFrom) return cached.tabulation;
  const tabulation = await derive(store, run);
  await store.blobs.put(path, encode({ derivedFrom, tabulation }));
  return tabulation;
}
