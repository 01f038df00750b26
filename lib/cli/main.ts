#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../base/version.ts";
import { EXIT, explainError } from "./output.ts";
import { addCommands } from "./program.ts";

const program = new Command("judgeproof")
  .description("Backtest LLM judges against trusted verdicts, show their biases, and alarm when they drift.")
  .version(VERSION)
  .option("--json", "print one JSON value")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    "after",
    "\nExit codes: 0 pass or stable, 1 no pass or drift, 2 bad input or settings, 3 no valid result.",
  )
  .exitOverride();

addCommands(program);

// `judgeproof runs | head` closes the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.good : EXIT.badInput;
  else process.exitCode = explainError(error as Error);
}
