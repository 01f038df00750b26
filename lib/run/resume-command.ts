import type { Budget } from "../model/deployment.ts";

/** The options that raise a budget. Either of its limits may be the one that was reached, so each is named. */
export function budgetOptionsFor(budget: Budget): string {
  const options = [budget.tokens && "--budget-tokens TOKENS", budget.money && "--budget-money AMOUNT"];
  return options.filter(Boolean).join(" ");
}

/** How to go on with a run that has stopped. One that its budget paused needs a larger one, or it would pause again. */
export function howToResume(id: string, pausedBy?: Budget): string {
  return pausedBy
    ? `To go on, give a new total that includes what is spent: judgeproof resume ${id} ${budgetOptionsFor(pausedBy)}`
    : `To go on: judgeproof resume ${id}`;
}
