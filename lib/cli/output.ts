import { Refusal } from "../base/refusal.ts";
import { counted, listed, printable } from "../base/wording.ts";
import { ApiError } from "../client/transport.ts";
import type { TerminalOptions } from "../report/terminal/terminal.ts";
import { groupBy } from "../stats/share.ts";

export const EXIT = { good: 0, bad: 1, badInput: 2, noResult: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** For progress, advice and errors. Results go to stdout. */
export function say(text: string): void {
  process.stderr.write(`${text.split("\n").map(printable).join("\n")}\n`);
}

const MOST_FAULTS = 20;
const MOST_PLACES = 5;

export function explainError(error: Error): ExitCode {
  const refusal = error instanceof Refusal || error instanceof ApiError ? error : undefined;
  const cause = error.cause instanceof Error ? ` (${error.cause.message})` : "";
  say(`judgeproof: ${error.message}${cause}`);
  // Problems with the same message share a line. Otherwise one misspelt label would scroll the advice off the screen.
  const faults = [...groupBy(refusal?.problems ?? [], (problem) => problem.message)];
  for (const [message, alike] of faults.slice(0, MOST_FAULTS)) {
    const places = alike.map(({ field }) => field);
    say(`  ${listed(places, MOST_PLACES)}: ${message}`);
  }
  if (faults.length > MOST_FAULTS) say(`  and ${counted(faults.length - MOST_FAULTS, "other fault")}`);
  const isServerFault = error instanceof ApiError && error.status >= 500;
  return refusal && !isServerFault ? EXIT.badInput : EXIT.noResult;
}

export interface Output {
  json?: boolean;
}

const terminal = (): TerminalOptions => ({
  width: process.stdout.columns ?? 100,
  colour: process.stdout.isTTY === true && process.stdout.hasColors(),
});

/** A command's result: as JSON when that was asked for, and otherwise as `render` words it. */
export function print<T>({ json }: Output, value: T, render: (value: T, terminal: TerminalOptions) => string): void {
  process.stdout.write(`${json ? JSON.stringify(value, null, 2) : render(value, terminal()).trimEnd()}\n`);
}
