import { z } from "zod";
import { isLabelledFor } from "../analysis/scoring/decisions.ts";
import { Refusal } from "../base/refusal.ts";
import type { Services } from "../host/services.ts";
import { type CalledJudge, isCalled, judgeSpecSchema } from "../judge/judge.ts";
import { leftOutFor } from "../judge/left-out.ts";
import { messagesSchema } from "../judge/messages.ts";
import { readJudgments } from "../judging/judgments.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import { protocolOf } from "../model/client.ts";
import type { CallParameters } from "../model/deployment.ts";
import type { Prompt } from "../model/exchange.ts";
import { LARGEST_CAP } from "../model/token-cap.ts";
import { endedRun, reportOf } from "../run/reports.ts";
import { keyIn, type Run, setupIn } from "../run/run.ts";
import { judgesOf, type Spec } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { datasetToJudge } from "./start.ts";

const requestSchema = z.object({
  judge: z.string(),
  protocol: z.enum(["chat-completions", "messages"]),
  body: z
    .looseObject({ messages: z.array(z.object({ role: messagesSchema.element.shape.role, content: z.string() })) })
    .describe("The JSON that is posted to the deployment."),
});

export const firstRequestSchema = requestSchema.extend({ unit: z.string(), order: z.literal([0, 1]) });
export type FirstRequest = z.infer<typeof firstRequestSchema>;

export const qualifiedRequestSchema = requestSchema.extend({
  ...judgeSpecSchema.pick({ verdict: true, patterns: true }).shape,
  run: z.string(),
  servedModel: z.string().nullable(),
  promptVersion: z.string(),
  axes: z.array(z.string()),
  passMark: z.number().optional(),
  lowerIsBetter: z.boolean().optional(),
});
export type QualifiedRequest = z.infer<typeof qualifiedRequestSchema>;

function requestOf(judge: CalledJudge, prompt: Prompt, parameters: CallParameters): z.infer<typeof requestSchema> {
  const { name: protocol, bodyOf } = protocolOf(parameters.dialect);
  return { judge: judge.name, protocol, body: bodyOf({ deployment: judge.deployment, prompt, parameters }) };
}

/** What each judge would be sent, in each order, for the first row of the file that it would be asked about. */
export async function firstRequests(services: Services, given: Spec): Promise<FirstRequest[]> {
  const { spec, dataset } = await datasetToJudge(services, given);
  if (dataset.summary.part?.name === "holdout") throw new Refusal("conflict", "Held-out units are not shown.");
  const units = (await labelledUnits(services.store, dataset)).filter((unit) => isLabelledFor(spec, unit));
  units.sort((one, other) => one.row - other.row);
  const requests: FirstRequest[] = [];
  for (const judge of judgesOf(spec, dataset.summary).filter(isCalled)) {
    const isLeftOut = leftOutFor(judge, null);
    const unit = units.find((candidate) => !isLeftOut(candidate));
    if (!unit) continue;
    for (const order of judge.orders) {
      const request = requestOf(judge, judge.template.for(unit, order), judge.firstParameters);
      requests.push({ ...request, unit: unit.id, order });
    }
  }
  return requests;
}

/**
 * A run asks again with a larger cap when a reply is cut off. The user's code will not, so it gets a cap that fits all.
 */
async function capForEveryUnit(store: Store, run: Run, judge: CalledJudge, usual: number): Promise<number> {
  const key = keyIn(run, judge.name);
  if (key === undefined || judge.fixedParameters.maxTokens !== undefined) return usual;
  const judgments = [...(await readJudgments(store, run.id, key)).values()];
  const needed = judgments.reduce((cap, { tokens }) => Math.max(cap, tokens?.output ?? 0), usual);
  return Math.min(LARGEST_CAP, needed);
}

/** The request of a judge that passed, with placeholders for the texts and the parameters that it was really sent. */
export async function qualifiedRequest(store: Store, id: string, name: string): Promise<QualifiedRequest> {
  const run = await endedRun(store, id);
  const { spec } = run;
  const report = await reportOf(store, run);
  const judge = judgesOf(spec, report.dataset).find((candidate) => candidate.name === name);
  const given = spec.judges.find((candidate) => candidate.name === name);
  if (!given || !judge || !isCalled(judge)) {
    const problem = { field: "judge", message: "must name one of the run's judges that has a deployment" };
    throw new Refusal("invalid", `Run ${id} called no judge ${name}.`, [problem]);
  }
  const result = report.judges.find((candidate) => candidate.name === name)?.verdict;
  const setup = await setupIn(store, run, name);
  if (result !== "PASS" || !setup) {
    const advice = "To see the request of any judge: judgeproof plan SPEC --show-request";
    throw new Refusal("conflict", `Only a judge that passed is exported, and ${name} is ${result}. ${advice}`);
  }
  const maxTokens = await capForEveryUnit(store, run, judge, setup.parameters.maxTokens);
  return {
    run: id,
    ...requestOf(judge, judge.template.unfilled, { ...setup.parameters, maxTokens }),
    servedModel: setup.servedModel,
    promptVersion: judge.template.version,
    axes: spec.axes,
    verdict: given.verdict,
    patterns: given.patterns,
    passMark: spec.passMark,
    lowerIsBetter: spec.lowerIsBetter,
  };
}
