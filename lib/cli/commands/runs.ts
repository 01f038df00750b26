import type { Client } from "../../client/client.ts";
import type { Channel } from "../../notify/channels.ts";
import { isImprovement } from "../../qualify/improve/id.ts";
import { connect, connectForManyRows, requestKey } from "../connect.ts";
import { uploadSpec } from "../files.ts";
import type { BudgetOptions } from "../options.ts";
import { budgetIn } from "../options.ts";
import { type ExitCode, type Output, print, say } from "../output.ts";
import { printReport } from "../print-report.ts";
import { howToReadGrading, renderRuns } from "../views/runs.ts";
import { improvementAt, runAt, watchRun } from "../watch-run.ts";
import { finishImprovement } from "./improve.ts";

/** Waits for a run or an improvement, and prints its result. */
async function finish(client: Client, id: string, output: Output, isOurs?: boolean): Promise<ExitCode> {
  if (isImprovement(id)) return finishImprovement(client, id, output, isOurs);
  const { purpose, result } = await watchRun(client, id, isOurs);
  // What a control found is in the report of the run that it tests.
  const shown = purpose.kind === "control" && result?.outcome === "measured" ? purpose.of : id;
  const code = await printReport(client, shown, output);
  if (purpose.kind === "grading") say(howToReadGrading(id));
  else say(`\nFor charts and every disagreement: judgeproof report ${shown} --out report.html`);
  return code;
}

export async function run(
  specPath: string,
  options: Output & { stopEarly?: boolean; reuse?: string; notify?: Channel[] },
): Promise<ExitCode> {
  const { stopEarly, reuse, notify } = options;
  const client = await connectForManyRows();
  const spec = await uploadSpec(client, specPath);
  const { id, judges } = await client.startRun({ spec, stopEarly, reuse, notify }, requestKey());
  say(`Run ${id}\n`);
  for (const { name } of judges.filter(({ reuses }) => reuse && !reuses)) {
    say(`Run ${reuse} has no judge with the deployment, prompt and parameters of ${name}, so ${name} is asked anew.`);
  }
  return finish(client, id, options);
}

export async function confirm(
  of: string,
  judges: string[],
  options: Output & BudgetOptions & { reuse?: string; notify?: Channel[] },
): Promise<ExitCode> {
  const { reuse, notify } = options;
  const client = await connectForManyRows();
  const { id } = await client.confirm(of, { judges, budget: budgetIn(options), reuse, notify }, requestKey());
  say(`Run ${id}, on the holdout\n`);
  return finish(client, id, options);
}

export async function resume(id: string, options: Output & BudgetOptions): Promise<ExitCode> {
  const client = await connectForManyRows();
  if (isImprovement(id)) await client.resumeImprovement(id, budgetIn(options));
  else await client.resume(id, budgetIn(options));
  return finish(client, id, options);
}

export async function follow(id: string, output: Output): Promise<ExitCode> {
  return finish(await connect(), id, output, false);
}

export async function cancel(id: string, output: Output): Promise<void> {
  const client = await connect();
  const work = isImprovement(id) ? improvementAt(client, id) : runAt(client, id);
  await work.cancel();
  print(output, await work.wait(), () => `Cancelled. To go on: judgeproof resume ${id}`);
}

export async function list(options: Output & { limit?: number }): Promise<void> {
  print(options, await (await connect()).runs(options.limit), renderRuns);
}
