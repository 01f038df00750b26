import pMap, { pMapSkip } from "p-map";
import { z } from "zod";
import { buildReport } from "../analysis/build-report.ts";
import type { RunEvidence } from "../analysis/evidence.ts";
import { ceilingRate } from "../analysis/scoring/ceiling.ts";
import { isLabelledFor } from "../analysis/scoring/decisions.ts";
import { passOddsSchema } from "../analysis/verdict/odds.ts";
import { datasetSummarySchema } from "../dataset/dataset.ts";
import type { Dataset } from "../dataset/stored.ts";
import type { Unit } from "../dataset/unit.ts";
import type { Host } from "../host/services.ts";
import type { Judge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import { leftOutFor } from "../judge/left-out.ts";
import { earlierAnswers } from "../judging/reuse.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import { otherPartOf } from "../labels/parts.ts";
import { estimateTokens } from "../model/exchange.ts";
import { creditsNotice } from "../model/forecast.ts";
import type { RunJudge } from "../run/run.ts";
import type { Spec } from "../spec/spec.ts";
import { barFrom, judgesOf } from "../spec/spec.ts";
import { count } from "../stats/share.ts";
import type { Store } from "../store/store.ts";
import { historyOf } from "./attempts.ts";
import { holdoutPlanSchema, planHoldout, withOneJudge } from "./plan-holdout.ts";
import type { Needs } from "./plan-needs.ts";
import { budgetWarnings, NO_NEEDS, needsFor, needsSchema, totalOf, usualReplyTokens } from "./plan-needs.ts";
import { lastProgressOn, planTimeOf, planTimeSchema } from "./plan-time.ts";
import { prospectsOf, unrunEvidence } from "./prospects.ts";
import type { RunRequest } from "./start.ts";
import { datasetToJudge, judgesToQualify, runToReuse } from "./start.ts";

export const planSchema = passOddsSchema.extend({
  dataset: datasetSummarySchema,
  holdout: holdoutPlanSchema.nullable().describe("With a holdout, the rest of the plan is for the open units."),
  barIsUpperBound: z.boolean().describe("The bar awaits the ceiling; the odds are for the highest it could be."),
  judges: z.array(needsSchema.extend({ name: z.string() })),
  total: needsSchema,
  time: planTimeSchema,
  tries: z.int().describe("The most that any candidate is counted as having. The odds allow for them."),
  obstacles: z.array(z.string()).describe("Why even a judge that agrees on every unit would not pass."),
  warnings: z.array(z.string()).describe("What the odds leave out, and what could waste the run."),
});
export type Plan = z.infer<typeof planSchema>;

async function needsOf(
  store: Store,
  judge: Judge,
  held: RunJudge | undefined,
  axes: number,
  units: Unit[],
): Promise<Needs> {
  if (!isCalled(judge) || !held) return NO_NEEDS;
  const earlier = held.reuse && (await earlierAnswers(store, held.reuse, judge));
  const leftOut = leftOutFor(judge, held.inherited?.servedModel ?? null);
  let [calls, reused, input] = [0, 0, 0];
  for (const unit of units.filter((unit) => !leftOut(unit))) {
    const missing = count(judge.orders, (order) => !earlier?.(unit, order));
    calls += missing;
    reused += judge.orders.length - missing;
    input += missing * estimateTokens(judge.template.for(unit, 0));
  }
  return { ...needsFor(judge, calls, input, calls * usualReplyTokens(judge, axes)), reused };
}

function warningsFor(unrun: RunEvidence, bar: number, total: Needs): string[] {
  const { spec, dataset } = unrun;
  const registration = { bar, at: "", datasetHash: dataset.hash, promptHash: "" };
  const { warnings } = buildReport({ ...unrun, registration, controls: [] });
  return [
    ...warnings.filter(({ judge }) => judge === null).map(({ message }) => message),
    ...budgetWarnings(spec, total),
  ];
}

async function unrunOn(store: Store, spec: Spec, dataset: Dataset, reuse?: string): Promise<RunEvidence> {
  return {
    ...unrunEvidence(spec, { summary: dataset.summary, units: await labelledUnits(store, dataset) }),
    ...(await historyOf(store, { id: "", spec, reuse: reuse ?? null }, dataset)),
  };
}

/** What a run would take and what it could show. No judge is called, and no connection is needed. */
export async function planRun(host: Host, request: RunRequest): Promise<Plan> {
  const { store } = host;
  const { spec, dataset } = await datasetToJudge(host, request.spec);
  const held = await judgesToQualify(host, spec, dataset, await runToReuse(host, request.reuse));
  const unrun = await unrunOn(store, spec, dataset, request.reuse);
  const { dataset: summary, units } = unrun;
  const knownBar = barFrom(spec, spec.reference ? null : ceilingRate(unrun));
  const bar = knownBar ?? barFrom(spec, 1) ?? 1;
  const labelled = units.filter((unit) => isLabelledFor(spec, unit));
  const needs: (Needs & { judge: Judge })[] = [];
  for (const judge of judgesOf(spec, summary)) {
    const own = held.find(({ name }) => name === judge.name);
    needs.push({ judge, ...(await needsOf(store, judge, own, spec.axes.length, labelled)) });
  }
  const total = totalOf(needs);
  const loads = await pMap(needs, async ({ judge, ...own }) =>
    isCalled(judge) ? { judge, ...own, last: await lastProgressOn(host, judge) } : pMapSkip,
  );
  const notices = loads.flatMap(({ judge, last }) => creditsNotice(judge.deployment, last?.setup) ?? []);
  const prospects = prospectsOf(unrun, bar);
  const holdout = summary.part?.name === "open" ? await otherPartOf(store, dataset) : undefined;
  return {
    ...prospects,
    holdout: holdout ? planHoldout(prospects, await unrunOn(store, withOneJudge(spec), holdout)) : null,
    dataset: summary,
    barIsUpperBound: knownBar === null,
    judges: needs.map(({ judge, ...own }) => ({ name: judge.name, ...own })),
    total,
    time: planTimeOf(loads, spec),
    warnings: [...warningsFor(unrun, bar, total), ...new Set(notices)],
  };
}
