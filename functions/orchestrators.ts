import * as df from "durable-functions";
import type { Step, Workflow } from "../lib/workflow/steps.ts";
import { workflows } from "../lib/workflow/workflows.ts";

/**
 * Raise it when a workflow's steps change. Durable would otherwise replay old histories against the new code and
 * mix up results; under a new name, a run in flight stops as interrupted and can be resumed.
 */
const WORKFLOW_VERSION = 3;

export const orchestratorName = (workflow: string): string => `${workflow}V${WORKFLOW_VERSION}`;

/** Children are numbered from 0, so that their history can be found and purged. */
export const childInstance = (parent: string, number: number): string => `${parent}.${number}`;

/** The engine wraps a child's error in the child's name and a .NET stack trace. */
const causeOf = ({ message }: Error): Error =>
  new Error(
    message
      .replace(/\n.*/s, "")
      .replace(/^(Orchestrator function '\w+' failed: )+/, "")
      .trim(),
  );

/** This uses only plain calls under one Task.all, because Task.any and the retrying calls mix up results on replay. */
function* drive(
  workflow: Workflow<object>,
  { df: engine }: df.OrchestrationContext,
): Generator<df.Task, void, unknown> {
  let children = 0;
  function taskFor(step: Step): df.Task {
    if (step.kind === "sleep") return engine.createTimer(new Date(engine.currentUtcDateTime.getTime() + step.ms));
    const start = (input: object): df.Task =>
      step.kind === "activities"
        ? engine.callActivity(step.name, input)
        : engine.callSubOrchestrator(orchestratorName(step.name), input, childInstance(engine.instanceId, children++));
    return engine.Task.all(step.inputs.map(start));
  }

  const flow = workflow(engine.getInput());
  let next = flow.next();
  while (!next.done) {
    let result: unknown;
    try {
      result = yield taskFor(next.value);
    } catch (error) {
      next = flow.throw(causeOf(error as Error));
      continue;
    }
    next = flow.next(result);
  }
  if (next.value) engine.continueAsNew(next.value);
}

for (const [name, workflow] of Object.entries(workflows)) {
  df.app.orchestration(orchestratorName(name), (context) => drive(workflow as Workflow<object>, context));
}
