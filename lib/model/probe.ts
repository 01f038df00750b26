import { whole } from "../base/wording.ts";
import type { CallParameters, Setup } from "./deployment.ts";
import { CAP_FIELDS } from "./deployment.ts";
import type { Failure, Reply } from "./exchange.ts";
import type { Asked, Model, ModelQuestion, NotAsked } from "./model.ts";
import { capAfterCutOff, capToFit, endedBeforeCap } from "./token-cap.ts";

export interface ProbeRequest extends Omit<ModelQuestion, "parameters"> {
  /** Tried first. */
  parameters: CallParameters;
  /** Never changed: a deployment that refuses one of these fails the probe. */
  fixed: Partial<CallParameters>;
}

interface Ready {
  kind: "ready";
  setup: Omit<Setup, "probedAt">;
  latencyMs: number;
  /** What the deployment said to the made-up unit. It is a failure when a content filter blocked that. */
  result: Reply | Failure;
}
export type Probed = Ready | Failure | NotAsked;

interface Adjustment {
  change: Partial<CallParameters>;
  quirk: string;
}

/** A `stillWanted` for a probe that no run can cancel. */
export function wantedFor(ms: number): ModelQuestion["stillWanted"] {
  const giveUpAt = performance.now() + ms;
  return async () => performance.now() < giveUpAt;
}

function plainerFormat({ responseFormat, dialect }: CallParameters, symptom: string): Adjustment | undefined {
  if (responseFormat === "text") return undefined;
  const next = responseFormat === "json_schema" && dialect !== "messages" ? "json_object" : "text";
  return { change: { responseFormat: next }, quirk: `${symptom} response format ${responseFormat}; ${next} is used.` };
}

function otherCapField({ dialect: sent }: CallParameters, symptom: string): Adjustment | undefined {
  if (sent === "messages") return undefined;
  const dialect = sent === "chat" ? "legacy-chat" : "chat";
  return { change: { dialect }, quirk: `${symptom} ${CAP_FIELDS[sent]}; ${CAP_FIELDS[dialect]} is used.` };
}

function afterFailure({ cause, refused }: Failure, sent: CallParameters): Adjustment | undefined {
  if (cause === "other-protocol") {
    return sent.dialect === "messages"
      ? { change: { dialect: "chat" }, quirk: "Has no Messages API; chat completions are used." }
      : { change: { dialect: "messages" }, quirk: "Has no chat completions; the Messages API is used." };
  }
  if (cause !== "rejected") return undefined;
  if (refused === "dialect") return otherCapField(sent, "Refuses");
  if (refused === "temperature") {
    return { change: { temperature: undefined }, quirk: `Refuses temperature ${sent.temperature}; none is sent.` };
  }
  // Rejections of a response format often name no parameter.
  return refused === "reasoningEffort" ? undefined : plainerFormat(sent, "Refuses");
}

/** A server that does not know the cap's newer name may use no cap, or one of its own. */
function afterIgnoredCap(reply: Reply, sent: CallParameters): Adjustment | undefined {
  const hasRunPast = !reply.hasReasoned && (reply.tokens?.output ?? 0) > sent.maxTokens + 16;
  const isIgnored = hasRunPast || endedBeforeCap(reply, sent.maxTokens);
  return isIgnored && sent.dialect === "chat" ? otherCapField(sent, "Ignores") : undefined;
}

function moreRoom(reply: Reply, { maxTokens: sent }: CallParameters): Adjustment | undefined {
  if (reply.cutOff) {
    const maxTokens = capAfterCutOff(reply, sent);
    const quirk = `Was cut off at ${whole(sent)} tokens; the cap is raised.`;
    return maxTokens ? { change: { maxTokens }, quirk } : undefined;
  }
  const maxTokens = capToFit(reply, sent);
  const quirk = "Reasons before it answers; the cap is raised to leave room for that.";
  return reply.hasReasoned && maxTokens > sent ? { change: { maxTokens }, quirk } : undefined;
}

function afterReply(reply: Reply, sent: CallParameters): (Adjustment | undefined)[] {
  const isEmpty = reply.text.trim() === "" && !reply.cutOff;
  const format = isEmpty ? plainerFormat(sent, "Replies with nothing under") : undefined;
  return [afterIgnoredCap(reply, sent), format, moreRoom(reply, sent)];
}

/** A cap that was raised by guessing comes down to what the whole reply showed to be enough. */
function withFittedCap(ready: Ready, firstCap: number): Ready {
  const { setup, result } = ready;
  if (result.kind !== "reply" || result.cutOff) return ready;
  const sent = setup.parameters.maxTokens;
  const maxTokens = Math.min(sent, Math.max(firstCap, capToFit(result, sent)));
  return { ...ready, setup: { ...setup, parameters: { ...setup.parameters, maxTokens } } };
}

/** A refusal that names no parameter may be a passing fault, so it must come twice before a whole run goes by it. */
async function askTwiceIfUnclear(model: Model, question: ModelQuestion): Promise<Asked> {
  const result = await model.ask(question);
  return result.kind === "failure" && result.cause === "rejected" && !result.refused ? model.ask(question) : result;
}

const keyOf = (parameters: CallParameters): string => JSON.stringify(parameters, Object.keys(parameters).sort());

/**
 * Finds the protocol and the parameters that the deployment takes. No set of them is tried twice, so the search ends.
 */
export async function probe(model: Model, { parameters, fixed, ...question }: ProbeRequest): Promise<Probed> {
  const isFree = ({ change }: Adjustment): boolean => Object.keys(change).every((name) => !(name in fixed));
  const tried = new Set<string>();
  const dialect = model.isMessagesOnly && !fixed.dialect ? "messages" : parameters.dialect;
  let setup: Ready["setup"] = { parameters: { ...parameters, dialect }, servedModel: null, quirks: [] };
  let lastAnswered: Ready | undefined;
  let noChat: Failure | undefined;

  for (;;) {
    tried.add(keyOf(setup.parameters));
    const result = await askTwiceIfUnclear(model, { ...question, parameters: setup.parameters });
    if (result.kind === "not-asked") return result;
    // The deployment exists, so a 404 here means that its resource has no Messages API either.
    if (noChat && result.kind === "failure" && result.cause === "not-found") return noChat;
    if (result.kind === "failure" && result.cause === "other-protocol") noChat = result;

    const { latencyMs } = result;
    if (result.kind === "reply") {
      setup = { ...setup, servedModel: result.servedModel };
      lastAnswered = { kind: "ready", setup, latencyMs, result };
    } else if (result.cause === "filtered") {
      // The deployment is there. Whether it filters real units too is for the guards to find.
      return { kind: "ready", setup, latencyMs, result };
    }

    const sent = setup.parameters;
    const adjustments = result.kind === "reply" ? afterReply(result, sent) : [afterFailure(result, sent)];
    const next = adjustments.find(
      (adjustment) => adjustment && isFree(adjustment) && !tried.has(keyOf({ ...sent, ...adjustment.change })),
    );
    if (!next) {
      return lastAnswered ? withFittedCap(lastAnswered, parameters.maxTokens) : explain(result as Failure, sent, fixed);
    }
    setup = { ...setup, parameters: { ...sent, ...next.change }, quirks: [...new Set([...setup.quirks, next.quirk])] };
  }
}

function explain(failure: Failure, { dialect }: CallParameters, fixed: Partial<CallParameters>): Failure {
  const { refused, detail } = failure;
  if (refused && refused in fixed) return { ...failure, detail: `It refuses the ${refused} that was set. ${detail}` };
  if (refused !== "dialect" || dialect === "messages") return failure;
  return { ...failure, detail: `It takes neither max_tokens nor max_completion_tokens. ${detail}` };
}
