import type { Services } from "../host/services.ts";
import type { Halt } from "../judge/guards.ts";
import { probeJudge } from "../judge/judge.ts";
import type { Setup } from "../model/deployment.ts";
import type { Probed } from "../model/probe.ts";
import type { Assignment, JudgeRef } from "./assignment.ts";
import { haltFor, type Progress, progressIn } from "./progress.ts";
import { copyReused } from "./reuse.ts";
import { saveTodo, surveyWork } from "./todo.ts";
import { lanesFor } from "./wave-size.ts";

/** A judge that has answers in this run keeps the parameters that they were given with. */
function probeFor(services: Services, assignment: Assignment, own: Setup | null): Promise<Probed> {
  const { judge, inherited, meter, isWanted } = assignment;
  const parameters = (own ?? inherited?.setup)?.parameters;
  const fixed = own || inherited?.isFixed ? parameters : undefined;
  return probeJudge(services.models(judge), judge, { parameters, fixed, meter, stillWanted: isWanted });
}

/** After this many answers from one model, the deployment is taken not to be a router that mixes several. */
const STEADY_ANSWERS = 30;

function haltAfter(probed: Probed | undefined, servedModels: string[]): Halt | null {
  const [before, now] = [servedModels[0], probed?.kind === "ready" ? probed.setup.servedModel : null];
  const wasSteady = servedModels.length >= STEADY_ANSWERS && servedModels.every((model) => model === before);
  // Answers from two models give no result, so the second model's are not paid for.
  if (wasSteady && before && now && now !== before) return { reason: "model-changed", before, now };
  if (probed?.kind === "failure") return { reason: "unreachable", cause: probed.cause, detail: probed.detail };
  return probed?.kind === "not-asked" && probed.reason === "budget" ? { reason: "budget" } : null;
}

async function begin(services: Services, ref: JudgeRef, assignment: Assignment, before?: Progress): Promise<Progress> {
  const { store, models, now } = services;
  const { judge, guards, inherited } = assignment;
  if (before && before.promptVersion !== judge.template.version) {
    throw new Error(
      "This release of judgeproof words the prompt differently. Start a new run, so that they are not mixed.",
    );
  }
  const hasReused = !before && (await copyReused(store, ref, assignment)) > 0;
  let setup = (hasReused ? inherited?.setup : before?.setup) ?? null;

  // Where there are answers already, the survey comes first: a judge with nothing left to do is not even probed.
  let survey = setup && (await surveyWork(store, ref, assignment, setup));
  const isDone = survey && (survey.todo.length === 0 || haltFor(survey, guards));
  const probed = isDone ? undefined : await probeFor(services, assignment, setup);
  if (probed?.kind === "ready" && !setup) {
    const quirks = [...(inherited?.setup.quirks ?? []), ...probed.setup.quirks];
    setup = { ...probed.setup, quirks, probedAt: now().toISOString() };
  }
  survey ??= await surveyWork(store, ref, assignment, setup);

  const { todo, promptTokens, servedModels, ...counts } = survey;
  await saveTodo(store, ref, probed?.kind === "ready" ? todo : []);
  return {
    execution: ref.execution,
    promptVersion: judge.template.version,
    setup,
    halt: haltAfter(probed, servedModels) ?? haltFor(counts, guards),
    quota: models(judge).pace.quota,
    latencyMs: probed?.kind === "ready" ? probed.latencyMs : 0,
    tokensPerCall: Math.ceil(promptTokens) + (setup?.parameters.maxTokens ?? 0),
    ...counts,
    answered: counts.tally.called,
    nextUnclaimed: 0,
    claims: {},
  };
}

/** Readies a judge for an execution, and says which lanes to start. */
export async function openJudge(services: Services, ref: JudgeRef, assignment: Assignment): Promise<number[]> {
  const records = progressIn(services.store, ref.run);
  const id = ref.judge;
  const before = await records.find(id);
  if (!before || before.execution < ref.execution) {
    const fresh = await begin(services, ref, assignment, before);
    if (!(await records.create(id, fresh))) {
      await records.update(id, (stored) => {
        if (stored.execution < ref.execution) Object.assign(stored, fresh);
      });
    }
  }
  const progress = await records.get(id);
  const { halt, setup, planned, tally } = progress;
  services.log("info", "judge opened", { ...ref, calls: planned - tally.called, halt: halt?.reason ?? null });
  return setup && !halt && tally.called < planned ? [...Array(lanesFor(progress)).keys()] : [];
}
