import type { Budget } from "../model/deployment.ts";

export interface BudgetOptions {
  budgetTokens?: number;
  budgetMoney?: number;
}

export const budgetIn = ({ budgetTokens: tokens, budgetMoney: money }: BudgetOptions): Budget | undefined =>
  tokens || money ? { tokens, money } : undefined;
