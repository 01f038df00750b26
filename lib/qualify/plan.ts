import pMap, { pMapSkip } from "p-map";
import { z } from "zod";
import { buildReport } from "../analysis/build-report.ts";
import type { RunEvidence } from "../analysis/evidence.ts";
import { ceilingRate } from "../analysis/scoring/ceiling.ts";
import { isLabelledFor, trustedDecision } from "../analysis/scoring/decisions.ts";
import { scoreJudges, unitsOf } from "../analysis/scoring/score-judge.ts";
import { triesOf } from "../analysis/scoring/study.ts";
import { decide } from "../analysis/verdict/decide.ts";
import type { PassOdds } from "../analysis/verdict/odds.ts";
import { oddsOn, passOddsSchema } from "../analysis/verdict/odds.ts";
import { designOf, markOf, scorecardOf } from "../analysis/verdict/scorecard.ts";
import { listed } from "../base/wording.ts";
import { datasetSummarySchema } from "../dataset/dataset.ts";
import type { Unit } from "../dataset/unit.ts";
import type { Host } from "../host/services.ts";
import type { Judge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import { leftOutFor } from "../judge/left-out.ts";
import { earlierAnswers } from "../judging/reuse.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import { estimateTokens } from "../model/exchange.ts";
import { creditsNotice } from "../model/forecast.ts";
import type { RunJudge } from "../run/run.ts";
import { barFrom, decidingAxes, isReference, judgesOf } from "../spec/spec.ts";
import { count, groupBy } from "../stats/share.ts";
import type { Store } from "../store/store.ts";
import { historyOf } from "./attempts.ts";
import type { Needs } from "./plan-needs.ts";
import { budgetWarnings, NO_NEEDS, needsFor, needsSchema, totalOf, usualReplyTokens } from "./plan-needs.ts";
import { lastProgressOn, planTimeOf, planTimeSchema } from "./plan-time.ts";
import type { RunRequest } from "./start.ts";
import { datasetFor, judgesToRun, refuseGiveaways } from "./start.ts";

export const planSchema = passOddsSchema.extend({
  dataset: datasetSummarySchema,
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

/** The odds and the obstacles, from the same rules as the verdict, for judges that agree on every unit. */
function prospectsOf(unrun: RunEvidence, bar: number): Pick<Plan, keyof PassOdds | "tries" | "obstacles"> {
  const { spec } = unrun;
  const candidates = scoreJudges(unrun).filter((judge) => !isReference(judge, spec));
  const prospects = candidates.flatMap((judge) => {
    const leftOut = leftOutFor(judge, null);
    const units = unitsOf(unrun).filter((unit) => !leftOut(unit));
    return decidingAxes(spec).map((axis) => {
      const marks = units.flatMap((unit) => {
        const trusted = trustedDecision(unit, axis, spec);
        return trusted ? markOf(unit, trusted, 1) : [];
      });
      const [design, standard] = [designOf(judge), { bar, tries: triesOf(judge) }];
      return {
        judge: judge.name,
        axis,
        marks,
        design,
        standard,
        conclusion: decide(scorecardOf(marks, design), standard),
      };
    });
  });
  const barred = prospects.filter(({ conclusion }) => conclusion.verdict !== "PASS");
  const obstacles = Array.from(
    groupBy(barred, ({ conclusion }) => conclusion.reason),
    ([reason, alike]) => {
      const where = spec.axes.length > 1 ? ` on ${listed([...new Set(alike.map(({ axis }) => axis))])}` : "";
      const who = listed([...new Set(alike.map(({ judge }) => judge))]);
      return `Even if ${who} agreed on every unit${where}, this would be the result: ${reason}`;
    },
  );
  const [hardest] = prospects.toSorted(
    (one, other) => other.standard.tries - one.standard.tries || one.marks.length - other.marks.length,
  );
  if (!hardest) throw new Error("A spec has at least one candidate.");
  return { ...oddsOn(hardest.marks, hardest.design, hardest.standard), tries: hardest.standard.tries, obstacles };
}

/** What a run would take and what it could show. No judge is called, and no connection is needed. */
export async function planRun(host: Host, request: RunRequest): Promise<Plan> {
  const { store } = host;
  const { spec } = request;
  const dataset = await datasetFor(store, spec);
  await refuseGiveaways(store, spec, dataset);
  const { summary } = dataset;
  const units = await labelledUnits(store, dataset);
  const unrun = {
    id: "",
    createdAt: "",
    spec,
    dataset: summary,
    registration: null,
    ...(await historyOf(store, { id: "", spec, reuse: request.reuse ?? null }, dataset)),
    units,
    judges: [],
  };
  const knownBar = barFrom(spec, spec.reference ? null : ceilingRate(unrun));
  const bar = knownBar ?? barFrom(spec, 1) ?? 1;
  const labelled = units.filter((unit) => isLabelledFor(spec, unit));
  const held = await judgesToRun(host, request, dataset);
  const withNeeds = async (judge: Judge): Promise<Needs & { judge: Judge }> => {
    const own = held.find(({ name }) => name === judge.name);
    return { judge, ...(await needsOf(store, judge, own, spec.axes.length, labelled)) };
  };
  const needs = await pMap(judgesOf(spec, summary), withNeeds, { concurrency: 1 });
  const total = totalOf(needs);
  const loads = await pMap(needs, async ({ judge, ...own }) =>
    isCalled(judge) ? { judge, ...own, last: await lastProgressOn(host, judge) } : pMapSkip,
  );
  const notices = loads.flatMap(({ judge, last }) => creditsNotice(judge.deployment, last?.setup) ?? []);
  return {
    ...prospectsOf(unrun, bar),
    dataset: summary,
    barIsUpperBound: knownBar === null,
    judges: needs.map(({ judge, ...own }) => ({ name: judge.name, ...own })),
    total,
    time: planTimeOf(loads, spec),
    warnings: [...warningsFor(unrun, bar, total), ...new Set(notices)],
  };
}
