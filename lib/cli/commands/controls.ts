import type { Control } from "../../analysis/evidence.ts";
import { connect } from "../connect.ts";
import type { BudgetOptions } from "../options.ts";
import { budgetIn } from "../options.ts";
import type { Output } from "../output.ts";
import { EXIT, type ExitCode, say } from "../output.ts";
import { printReport } from "../print-report.ts";
import { watchRun } from "../watch-run.ts";

/** Runs controls one after another, then prints the report of the run that they test, which now includes them. */
async function control(run: string, controls: Control[], output: Output & BudgetOptions): Promise<ExitCode> {
  const client = await connect();
  let first: string | undefined;
  for (const control of controls) {
    const { id } = await client.startControl(run, { control, budget: budgetIn(output), sharesBudgetWith: first });
    first ??= id;
    say(`Run ${id} (${control.kind})`);
    const { status, result } = await watchRun(client, id);
    if (status !== "completed" || result?.outcome === "no-result") {
      await printReport(client, id, output);
      return EXIT.noResult;
    }
  }
  return printReport(client, run, output);
}

export function repeat(run: string, options: Output & BudgetOptions & { times: number }): Promise<ExitCode> {
  const repeats = Array<Control>(Math.ceil(options.times)).fill({ kind: "repeat" });
  return control(run, repeats, options);
}

export function translate(
  run: string,
  options: Output & { with: string; connection?: string; to: string },
): Promise<ExitCode> {
  const translator = { deployment: options.with, connection: options.connection };
  return control(run, [{ kind: "translation", translator, language: options.to }], options);
}

export const noReference = (run: string, output: Output): Promise<ExitCode> =>
  control(run, [{ kind: "no-reference" }], output);
