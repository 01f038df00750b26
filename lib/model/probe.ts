import { CAP_FIELDS } from "./chat-completions/dialects.ts";
import type { CallParameters, Setup } from "./deployment.ts";
import type { Failure, Reply } from "./exchange.ts";
import type { Model, NotAsked, Question } from "./model.ts";

export interface ProbeRequest extends Omit<Question, "parameters"> {
  /** Tried first. */
  parameters: CallParameters;
  /** Never changed: a deployment that refuses one of these fails the probe. */
  fixed: Partial<CallParameters>;
}

export type Probed = { kind: "ready"; setup: Omit<Setup, "probedAt">; latencyMs: number } | Failure | NotAsked;

interface Adjustment {
  change: Partial<CallParameters>;
  quirk: string;
}

const LARGEST_CAP = 32_768;
/** A real unit takes more thought than the probe's, and a reply that is cut off cannot be asked for again. */
const REASONING_HEADROOM = 8;
const SMALLEST_REASONING_CAP = 4096;

/** A `stillWanted` for a probe that no run can cancel. */
export function wantedFor(ms: number): Question["stillWanted"] {
  const giveUpAt = performance.now() + ms;
  return async () => performance.now() < giveUpAt;
}

function plainerFormat({ responseFormat }: CallParameters, symptom: string): Adjustment | undefined {
  if (responseFormat === "text") return undefined;
  const next = responseFormat === "json_schema" ? "json_object" : "text";
  return { change: { responseFormat: next }, quirk: `${symptom} response format ${responseFormat}; ${next} is used.` };
}

function afterRejection({ refused }: Failure, sent: CallParameters): Adjustment | undefined {
  if (refused === "dialect") {
    const dialect = sent.dialect === "chat" ? "legacy-chat" : "chat";
    return { change: { dialect }, quirk: `Refuses ${CAP_FIELDS[sent.dialect]}; ${CAP_FIELDS[dialect]} is used.` };
  }
  if (refused === "temperature") {
    return { change: { temperature: undefined }, quirk: `Refuses temperature ${sent.temperature}; none is sent.` };
  }
  // Rejections of a response format often name no parameter.
  return refused === "reasoningEffort" ? undefined : plainerFormat(sent, "Refuses");
}

function afterReply(reply: Reply, sent: CallParameters): Adjustment | undefined {
  if (reply.cutOff && sent.maxTokens < LARGEST_CAP) {
    const maxTokens = Math.min(LARGEST_CAP, Math.max(SMALLEST_REASONING_CAP, sent.maxTokens * 4));
    return { change: { maxTokens }, quirk: `Was cut off at ${sent.maxTokens} tokens; the cap is ${maxTokens}.` };
  }
  return reply.text.trim() === "" && !reply.cutOff ? plainerFormat(sent, "Replies with nothing under") : undefined;
}

function roomToReason({ tokens, text }: Reply, sent: CallParameters): Adjustment | undefined {
  const reasoning = tokens?.reasoning || (text.includes("</think>") ? Math.ceil(text.length / 4) : 0);
  const wanted = Math.max(SMALLEST_REASONING_CAP, 2 ** Math.ceil(Math.log2(reasoning * REASONING_HEADROOM)));
  const maxTokens = Math.min(LARGEST_CAP, wanted);
  if (reasoning === 0 || maxTokens <= sent.maxTokens) return undefined;
  return { change: { maxTokens }, quirk: `Spent ${reasoning} tokens on reasoning; the cap is ${maxTokens}.` };
}

const keyOf = (parameters: CallParameters): string => JSON.stringify(parameters, Object.keys(parameters).sort());

/** Finds parameters that the deployment takes. No set is tried twice, so it ends. */
export async function probe(model: Model, { parameters, fixed, ...question }: ProbeRequest): Promise<Probed> {
  const isFree = ({ change }: Adjustment): boolean => Object.keys(change).every((name) => !(name in fixed));
  const tried = new Set<string>();
  let setup: Omit<Setup, "probedAt"> = { parameters, servedModel: null, quirks: [] };
  let lastAnswered: Probed | undefined;

  for (;;) {
    tried.add(keyOf(setup.parameters));
    const result = await model.ask({ ...question, parameters: setup.parameters });
    if (result.kind === "not-asked") return result;

    let adjustments: (Adjustment | undefined)[] = [];
    if (result.kind === "reply") {
      setup = { ...setup, servedModel: result.servedModel };
      lastAnswered = { kind: "ready", setup, latencyMs: result.latencyMs };
      adjustments = [afterReply(result, setup.parameters), roomToReason(result, setup.parameters)];
    } else if (result.cause === "filtered") {
      // The deployment is there. Whether it filters real units too is for the guards to find.
      return { kind: "ready", setup, latencyMs: result.latencyMs };
    } else if (result.cause === "rejected") {
      adjustments = [afterRejection(result, setup.parameters)];
    }

    const next = adjustments.find((adjustment) => adjustment && isFree(adjustment));
    const adjusted = { ...setup.parameters, ...next?.change };
    if (!next || tried.has(keyOf(adjusted))) return lastAnswered ?? explain(result as Failure, fixed);
    setup = { ...setup, parameters: adjusted, quirks: [...setup.quirks, next.quirk] };
  }
}

function explain(failure: Failure, fixed: Partial<CallParameters>): Failure {
  const { refused, detail } = failure;
  if (refused && refused in fixed) return { ...failure, detail: `It refuses the ${refused} that was set. ${detail}` };
  if (refused !== "dialect") return failure;
  return { ...failure, detail: `It takes neither max_tokens nor max_completion_tokens. ${detail}` };
}
