import { z } from "zod";
import { digest, sortedEntries } from "../base/digest.ts";
import { LIMITS } from "../base/limits.ts";
import type { Order } from "../dataset/unit.ts";
import { ordersOf } from "../dataset/unit.ts";
import type { CallParameters, Deployment } from "../model/deployment.ts";
import { deploymentSchema, priceSchema } from "../model/deployment.ts";
import type { Model } from "../model/model.ts";
import type { Probed, ProbeRequest } from "../model/probe.ts";
import { probe } from "../model/probe.ts";
import type { Outcome } from "./judgment.ts";
import { messagesSchema, messagesTemplate } from "./messages.ts";
import { callParametersOf, judgeParametersSchema } from "./parameters.ts";
import { patternsSchema } from "./reply/patterns.ts";
import { replyReader } from "./reply/read-reply.ts";
import { verdictKey, verdictPathsSchema } from "./reply/verdict-paths.ts";
import { promptTemplate, type ReplyAsked } from "./request.ts";
import type { Brief, PromptTemplate } from "./template.ts";

export const nameSchema = z.string().trim().min(1).max(100);
export const rubricSchema = z.string().trim().min(1).max(50_000);

const recordedSchema = z.strictObject({
  holds: z.enum(["verdicts", "replies"]).describe("Verdicts name the dataset's sides; raw replies name slots."),
  column: z.string().min(1),
  swapped: z.string().min(1).optional().describe("The column for the pair shown the other way round."),
  swappedNames: z
    .enum(["sides", "slots"])
    .optional()
    .describe("Whether A in the swapped verdicts is response_a (the default), or the response that was shown first."),
});

const membersSchema = z.array(nameSchema).min(2).max(LIMITS.judges);

export const judgeSpecSchema = deploymentSchema.partial().extend({
  name: nameSchema,
  recorded: recordedSchema.optional().describe("Score what the dataset already holds, in place of a deployment."),
  vote: membersSchema.optional().describe("Other judges of this spec, whose majority decides."),
  cascade: membersSchema.optional().describe("Other judges or votes of this spec, asked in order until one is sure."),
  family: nameSchema.optional().describe("The model's maker, for the favouritism control."),
  rubric: rubricSchema.optional().describe("Replaces the spec's rubric for this judge."),
  reasonFirst: z.boolean().optional().describe("Has the default request ask for the reasoning before the verdicts."),
  messages: messagesSchema
    .optional()
    .describe("Your own request, with {{column}} placeholders. It replaces the rubric."),
  verdict: verdictPathsSchema
    .optional()
    .describe("Where your own JSON reply holds the verdict, and what its values mean."),
  patterns: patternsSchema.optional().describe("A regular expression per verdict, for a rubric that asks for no JSON."),
  parameters: judgeParametersSchema.optional().describe("Sent as given, such as a seed. The probe chooses the rest."),
  timeoutSeconds: z.number().positive().max(300).optional().describe("The deadline of each call."),
  price: priceSchema.optional().describe("Per million tokens, in any one currency."),
});
export type JudgeSpec = z.infer<typeof judgeSpecSchema>;

interface AnyJudge extends Pick<JudgeSpec, "name" | "family" | "patterns" | "price"> {
  /** Follows from all that makes its answers what they are. Its name and price are no part of that. */
  id: string;
  /** The orders in which it sees each unit. */
  orders: Order[];
}

interface ReadsReplies extends AnyJudge {
  readReply(reply: string, cutOff: boolean): Outcome;
}

/** A deployment that is asked about each unit. */
export interface CalledJudge extends ReadsReplies, Deployment, Pick<JudgeSpec, "timeoutSeconds"> {
  kind: "called";
  template: PromptTemplate;
  /** Its replies may be long, because nothing asks it to put the verdicts first. */
  mayReasonFirst: boolean;
  /** The user's own parameters. The probe never changes them. */
  fixedParameters: Partial<CallParameters>;
  /** What the probe tries first. */
  firstParameters: CallParameters;
}

/** A judge whose answers the dataset already holds. */
export interface RecordedJudge extends ReadsReplies {
  kind: "recorded";
  holds: "verdicts" | "replies";
  /** One for each of its orders. */
  columns: string[];
  /** Undefined where the spec does not say. Sides are then assumed. */
  swappedNames: "sides" | "slots" | undefined;
}

/** A judge whose answers follow from those of other judges. It makes no call of its own. */
export interface PanelJudge extends AnyJudge {
  kind: "panel";
  rule: "vote" | "cascade";
  /** A vote's members are single judges. A cascade's are its stages, which may also be votes. */
  members: Judge[];
}

export type SingleJudge = CalledJudge | RecordedJudge;
export type Judge = SingleJudge | PanelJudge;

export const isCalled = (judge: Judge): judge is CalledJudge => judge.kind === "called";

function replyAskedOf({ messages, verdict, patterns, reasonFirst }: JudgeSpec): ReplyAsked {
  if (messages || verdict || patterns) return "as-the-prompt-says";
  return reasonFirst ? "reason-first" : "verdicts-first";
}

/**
 * The cap is charged against the token quota even when it is not used, so it is small unless reasons may come first.
 */
function usualParameters(spec: JudgeSpec, axes: string[]): CallParameters {
  const asked = replyAskedOf(spec);
  return {
    dialect: "chat",
    maxTokens: asked === "verdicts-first" ? 256 + 32 * axes.length : 2048,
    // The user's own request gets nothing that they did not write, but for the cap.
    ...(!spec.messages && { temperature: 0 }),
    responseFormat: asked === "as-the-prompt-says" ? "text" : "json_schema",
  };
}

/**
 * `mapping` holds the settings that say how a reply is read. If there are any, they are part of the prompt's version.
 */
function templateOf(spec: JudgeSpec, brief: Brief, mapping: unknown[]): PromptTemplate {
  const { messages, patterns, rubric = brief.rubric } = spec;
  const template = messages
    ? messagesTemplate(messages, brief)
    : promptTemplate({ ...brief, rubric }, patterns, replyAskedOf(spec));
  const further = messages ? [sortedEntries(patterns), ...mapping] : mapping;
  return further.length > 0 ? { ...template, version: digest([template.version, further]) } : template;
}

/** `judges` are those that a panel may name. */
type BriefWithJudges = Brief & { judges?: JudgeSpec[] };

function panelFrom({ name, vote, cascade = [] }: JudgeSpec, brief: BriefWithJudges): PanelJudge {
  const [rule, names] = vote ? (["vote", vote] as const) : (["cascade", cascade] as const);
  // Validation reports a name that is not among these. Leaving it out here keeps a panel from containing itself.
  const allowed = (brief.judges ?? []).filter((other) => !other.cascade && !(vote && other.vote));
  const members = names
    .flatMap((own) => allowed.filter((other) => other.name === own))
    .map((one) => judgeFrom(one, brief));
  const ids = members.map(({ id }) => id);
  const id = digest([rule, names.length, vote ? ids.sort() : ids]);
  return { kind: "panel", name, id, orders: ordersOf(brief.kind), rule, members };
}

export function judgeFrom(spec: JudgeSpec, brief: BriefWithJudges): Judge {
  if (spec.vote || spec.cascade) return panelFrom(spec, brief);
  const { name, family, patterns, verdict, price, recorded, connection, deployment = "", parameters = {} } = spec;
  const { kind, scale, axes, lowerIsBetter } = brief;
  const shared = { name, family, patterns, price, readReply: replyReader({ kind, scale, axes, patterns, verdict }) };
  const mapping = [...(verdict ? [verdictKey(verdict, axes)] : []), ...(lowerIsBetter ? ["lower is better"] : [])];
  const reading = [kind, scale, axes, sortedEntries(patterns), ...mapping];
  if (recorded) {
    const { holds, column, swapped, swappedNames } = recorded;
    const columns = swapped === undefined ? [column] : [column, swapped];
    const orders = ordersOf(kind).slice(0, columns.length);
    const id = digest([holds, columns, reading, ...(swappedNames === "slots" ? [swappedNames] : [])]);
    return { ...shared, kind: "recorded", id, orders, holds, columns, swappedNames };
  }
  const template = templateOf(spec, brief, mapping);
  const fixedParameters = callParametersOf(parameters);
  // The user's messages name their own columns, so they are one judge on every dataset.
  const request = spec.messages ? template.version : template.probe;
  return {
    ...shared,
    kind: "called",
    id: digest([connection?.toLowerCase(), deployment, request, sortedEntries(parameters), reading]),
    orders: ordersOf(kind),
    connection,
    deployment,
    timeoutSeconds: spec.timeoutSeconds,
    template,
    mayReasonFirst: replyAskedOf(spec) !== "verdicts-first",
    fixedParameters,
    firstParameters: { ...usualParameters(spec, axes), ...fixedParameters },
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
