import { z } from "zod";
import { digest, sortedEntries } from "../base/digest.ts";
import type { Order } from "../dataset/unit.ts";
import { ordersOf } from "../dataset/unit.ts";
import type { CallParameters, Deployment } from "../model/deployment.ts";
import { deploymentSchema, parametersSchema, priceSchema } from "../model/deployment.ts";
import type { Model } from "../model/model.ts";
import type { Probed, ProbeRequest } from "../model/probe.ts";
import { probe } from "../model/probe.ts";
import type { Outcome } from "./judgment.ts";
import { patternsSchema } from "./reply/patterns.ts";
import { replyReader } from "./reply/read-reply.ts";
import type { Brief, PromptTemplate } from "./request.ts";
import { promptTemplate } from "./request.ts";

export const nameSchema = z.string().trim().min(1).max(100);
export const rubricSchema = z.string().trim().min(1).max(50_000);

const recordedSchema = z.strictObject({
  holds: z.enum(["verdicts", "replies"]).describe("Verdicts name the dataset's sides; raw replies name slots."),
  column: z.string().min(1),
  swapped: z.string().min(1).optional().describe("The column for the pair shown the other way round."),
});

export const judgeSpecSchema = deploymentSchema.partial().extend({
  name: nameSchema,
  recorded: recordedSchema.optional().describe("Score what the dataset already holds, in place of a deployment."),
  family: nameSchema.optional().describe("The model's maker, for the favouritism control."),
  rubric: rubricSchema.optional().describe("Replaces the spec's rubric for this judge."),
  patterns: patternsSchema.optional().describe("A regular expression per verdict, for a rubric that asks for no JSON."),
  parameters: parametersSchema.optional().describe("Sent as given. The probe chooses the rest."),
  timeoutSeconds: z.number().positive().max(300).optional().describe("The deadline of each call."),
  price: priceSchema.optional().describe("Per million tokens, in any one currency."),
});
export type JudgeSpec = z.infer<typeof judgeSpecSchema>;

interface AnyJudge extends Pick<JudgeSpec, "name" | "family" | "patterns" | "price"> {
  /** Follows from all that makes its answers what they are. Its name and price are no part of that. */
  id: string;
  /** The orders in which it sees each unit. */
  orders: Order[];
  readReply(reply: string, cutOff: boolean): Outcome;
}

/** A deployment that is asked about each unit. */
export interface CalledJudge extends AnyJudge, Deployment, Pick<JudgeSpec, "timeoutSeconds"> {
  kind: "called";
  template: PromptTemplate;
  /** The user's own parameters. The probe never changes them. */
  fixedParameters: Partial<CallParameters>;
  /** What the probe tries first. */
  firstParameters: CallParameters;
}

/** A judge whose answers the dataset already holds. */
export interface RecordedJudge extends AnyJudge {
  kind: "recorded";
  holds: "verdicts" | "replies";
  /** One for each of its orders. */
  columns: string[];
}

export type Judge = CalledJudge | RecordedJudge;

export const isCalled = (judge: Judge): judge is CalledJudge => judge.kind === "called";

export function judgeFrom(spec: JudgeSpec, brief: Brief): Judge {
  const { name, family, patterns, price, recorded, connection, deployment = "", parameters = {} } = spec;
  const { kind, scale, axes } = brief;
  const shared = { name, family, patterns, price, readReply: replyReader({ kind, scale, axes, patterns }) };
  const reading = [kind, scale, axes, sortedEntries(patterns)];
  if (recorded) {
    const { holds, column, swapped } = recorded;
    const columns = swapped === undefined ? [column] : [column, swapped];
    const orders = ordersOf(kind).slice(0, columns.length);
    return { ...shared, kind: "recorded", id: digest([holds, columns, reading]), orders, holds, columns };
  }
  const template = promptTemplate({ ...brief, rubric: spec.rubric ?? brief.rubric }, patterns);
  return {
    ...shared,
    kind: "called",
    id: digest([connection?.toLowerCase(), deployment, template.probe, sortedEntries(parameters), reading]),
    orders: ordersOf(kind),
    connection,
    deployment,
    timeoutSeconds: spec.timeoutSeconds,
    template,
    fixedParameters: parameters,
    firstParameters: {
      dialect: "chat",
      // The cap is charged against the token quota even when it is not used, so it starts small. A rubric with
      // patterns may ask for the reasons first.
      maxTokens: patterns ? 2048 : 256 + 32 * axes.length,
      temperature: 0,
      responseFormat: patterns ? "text" : "json_schema",
      ...parameters,
    },
  };
}

/** Finds parameters that the judge's deployment takes, with a made-up unit. */
export function probeJudge(
  model: Model,
  judge: CalledJudge,
  request: Pick<ProbeRequest, "stillWanted" | "meter"> & Partial<Pick<ProbeRequest, "parameters" | "fixed">>,
): Promise<Probed> {
  const { parameters = judge.firstParameters, fixed = judge.fixedParameters } = request;
  const { template, timeoutSeconds } = judge;
  return probe(model, { ...request, parameters, fixed, prompt: template.probe, timeoutSeconds });
}
