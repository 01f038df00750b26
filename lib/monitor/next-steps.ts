// A step that has a command ends with it, after a colon, so that no punctuation is copied with it.

import type { Budget } from "../model/deployment.ts";
import { budgetOptionsFor } from "../run/resume-command.ts";
import type { Baseline, Check, Frozen } from "./monitor.ts";

/** As much of a monitor as decides which commands to suggest. */
export type Watched = Pick<Frozen, "name" | "spec"> & { baselines: Baseline[]; budget: Budget | null };

export const BUDGET_TOO_SMALL =
  "The budget covers all the runs of one check. Raise it with --budget-tokens or --budget-money.";

export const howToRebaseline = (name: string): string => `judgeproof rebaseline ${name} --reason TEXT`;

/** A monitor that has no baseline cannot be checked for drift. */
export const howToMeasure = ({ name, baselines }: Watched): string =>
  baselines.length > 0 ? `judgeproof drift ${name}` : howToRebaseline(name);

export const stepsWhenOverdue = (monitor: Watched): string[] => [
  "Check that the timer runs. In Azure it is the function `due`, and on your own machine cron must run the command `due`.",
  `To measure the judge now: ${howToMeasure(monitor)}`,
];

function stepsAfterDrift({ name, spec, baselines }: Watched, { servedModel }: Check): string[] {
  const takesNoRubric = spec.judges.some(({ messages, vote, cascade }) => messages ?? vote ?? cascade);
  return [
    "Read the flipped units. The inputs and labels are frozen, so it is the judge that changed.",
    servedModel === baselines.at(-1)?.setup.servedModel
      ? "The served model's name is the same, which proves little: ask whether the deployment was updated."
      : "Pin the deployment to the earlier model version, if it is still offered.",
    takesNoRubric
      ? "Or adjust the judge in its spec, and qualify it again: judgeproof run SPEC"
      : `Or adjust the prompt and try it: judgeproof drift ${name} --rubric FILE`,
    `Or accept the change, after which the judge must be qualified again: ${howToRebaseline(name)}`,
  ];
}

function stepsAfterNoResult(monitor: Watched, { trigger, status, summary }: Check): string[] {
  const again = trigger === "baseline" ? howToRebaseline(monitor.name) : howToMeasure(monitor);
  if (status === "interrupted") return [`To start it again: ${again}`];
  if (monitor.budget && summary.includes(BUDGET_TOO_SMALL)) {
    return [`To try again with a larger budget: ${again} ${budgetOptionsFor(monitor.budget)}`];
  }
  return ["To test the settings and connections: judgeproof doctor", `Once the cause is mended, try again: ${again}`];
}

/**
 * What to do about a check, for its message and for the pages. A trial, or a check that found nothing, needs nothing.
 */
export function stepsAfter(monitor: Watched, check: Check): string[] {
  const { trigger, status } = check;
  if (trigger === "prompt" || status === "stable" || status === "running") return [];
  if (status !== "alarm") return stepsAfterNoResult(monitor, check);
  if (trigger !== "baseline") return stepsAfterDrift(monitor, check);
  return [
    "Qualify the judge again, and freeze it under a new name. This monitor stays in alarm while the judge is below the bar.",
  ];
}
