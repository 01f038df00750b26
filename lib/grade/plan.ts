import pMap from "p-map";
import { z } from "zod";
import { unitPages } from "../dataset/stored.ts";
import type { Host } from "../host/services.ts";
import { isCalled } from "../judge/judge.ts";
import { singlesIn } from "../judge/panel.ts";
import { withSameRequest } from "../judge/same-request.ts";
import { estimateTokens } from "../model/exchange.ts";
import { planSchema } from "../qualify/plan.ts";
import { budgetWarnings, needsFor, totalOf, usualReplyTokens } from "../qualify/plan-needs.ts";
import { lastProgressOn, planTimeOf } from "../qualify/plan-time.ts";
import { total } from "../stats/share.ts";
import { qualifiedOf } from "./grader.ts";
import type { GradingRequest } from "./start.ts";
import { gradingTaskOf } from "./start.ts";

export const gradingPlanSchema = planSchema.pick({ judges: true, total: true, time: true, warnings: true }).extend({
  rows: z.int(),
});
export type GradingPlan = z.infer<typeof gradingPlanSchema>;

/** What a grading would take. No judge is called. */
export async function planGrading(host: Host, request: GradingRequest): Promise<GradingPlan> {
  const { grader, dataset, spec } = await gradingTaskOf(host.store, request);
  const { report, result } = grader;
  const loads = await pMap(
    singlesIn(grader.judge).filter(isCalled),
    async (single) => {
      const judge = withSameRequest(single, report.dataset, dataset.summary);
      let tokens = 0;
      for await (const page of unitPages(host.store, dataset)) {
        tokens += total(page, ([unit]) => estimateTokens(judge.template.for(unit, 0)));
      }
      // The qualification has shown how long the replies are, and how many units reach each stage of a cascade.
      const { calls: made, cost } = result.members?.find(({ name }) => name === judge.name) ?? result;
      const callsPerRow = made.called / result.units.eligible;
      const calls = Math.round(callsPerRow * dataset.size);
      const perReply = cost.tokens ? cost.tokens.output / made.called : usualReplyTokens(judge, spec.axes.length);
      const needs = needsFor(judge, calls, Math.round(callsPerRow * tokens), Math.round(calls * perReply));
      return { judge, ...needs, last: await lastProgressOn(host, judge) };
    },
    { concurrency: 1 },
  );
  const sum = totalOf(loads);
  const { pass } = await qualifiedOf(host, grader);
  return {
    rows: dataset.size,
    judges: loads.map(({ judge, last, ...needs }) => ({ name: judge.name, ...needs })),
    total: sum,
    time: planTimeOf(loads, spec),
    warnings: [...(pass.holds ? [] : [`${result.name} holds no PASS. ${pass.reason}`]), ...budgetWarnings(spec, sum)],
  };
}
