import { type Command, InvalidArgumentError, Option } from "commander";
import type { Budget } from "../model/deployment.ts";

// The options that several commands share, and the readers of their values.

export function positiveNumber(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It must be a number above 0.");
}

export const commaList = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(",")];
export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];
export const reuseOption = (): Option =>
  new Option("--reuse <run>", "take that run's judgments wherever the judge and the texts are the same");
export const notifyOption = (): Option =>
  new Option("--notify <channels>", "say when it ends: teams, email, webhook").argParser(commaList);

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

export const linkHoursOption = (): Option =>
  new Option("--hours <count>", "until the links expire (default: 14 days)").argParser(positiveNumber);

export function columnMapping(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = text.split(",").map((pair) => /^([^=]+)=(.*)$/.exec(pair)?.slice(1));
  if (pairs.includes(undefined)) throw new InvalidArgumentError("It must be like prompt=question,response=answer.");
  return { ...earlier, ...Object.fromEntries(pairs as string[][]) };
}

/** Adds the two options of a budget. `meaning` says what the budget covers. */
export const withBudget = (command: Command, meaning: string): Command =>
  command
    .option("--budget-tokens <total>", `in tokens, ${meaning}`, positiveNumber)
    .option("--budget-money <total>", `in money, ${meaning}`, positiveNumber);

export interface BudgetOptions {
  budgetTokens?: number;
  budgetMoney?: number;
}

export const budgetIn = ({ budgetTokens: tokens, budgetMoney: money }: BudgetOptions): Budget | undefined =>
  tokens || money ? { tokens, money } : undefined;
