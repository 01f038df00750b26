import { Refusal } from "../../base/refusal.ts";
import { commandWord } from "../../base/wording.ts";
import type { Client } from "../../client/client.ts";
import { ApiError } from "../../client/transport.ts";
import type { GraderName } from "../../grade/grader.ts";
import type { Channel } from "../../notify/channels.ts";
import { connectForManyRows, requestKey } from "../connect.ts";
import { upload } from "../files.ts";
import type { BudgetOptions } from "../options.ts";
import { budgetIn } from "../options.ts";
import type { ExitCode, Output } from "../output.ts";
import { EXIT, print, say } from "../output.ts";
import { printReport } from "../print-report.ts";
import { howToChartGrading, howToReadGrading, renderGradingPlan } from "../views/runs.ts";
import { watchRun } from "../watch-run.ts";
import { refuseIfUnwritable, writeVerdicts } from "../write-verdicts.ts";

interface GradeOptions extends Output, BudgetOptions {
  out?: string;
  randomLabels?: boolean;
  threshold?: number;
  columns?: Record<string, string>;
  sheet?: string;
  plan?: boolean;
  notify?: Channel[];
}

/**
 * The dataset that the judge was measured on. The new file is read in the same way, as far as it has the same columns.
 */
async function qualifiedDataset(client: Client, judge: GraderName): Promise<string> {
  if ("run" in judge) return (await client.run(judge.run)).dataset;
  try {
    return (await client.monitor(judge.monitor)).spec.dataset;
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 404) throw error;
    // It may be a run's id, with the judge or the file left out.
    throw new Refusal("invalid", `${error.message} To grade with a run's judge: judgeproof grade RUN JUDGE FILE`);
  }
}

/** Its arguments are RUN JUDGE FILE, or MONITOR FILE. */
export async function grade(
  first: string,
  second: string,
  third: string | undefined,
  options: GradeOptions,
): Promise<ExitCode> {
  const { out, randomLabels, threshold, columns, sheet, notify } = options;
  const judge: GraderName = third === undefined ? { monitor: first } : { run: first, judge: second };
  const path = third ?? second;
  if (out) await refuseIfUnwritable(out, path);
  const client = await connectForManyRows();
  const dataset = await upload(client, path, { columns, sheet }, await qualifiedDataset(client, judge));
  const request = { judge, dataset: dataset.id, randomLabels, threshold, budget: budgetIn(options), notify };
  if (options.plan) {
    print(options, await client.planGrading(request), renderGradingPlan);
    return EXIT.good;
  }

  const { id } = await client.startGrading(request, requestKey());
  say(`Grading ${id}\n`);
  const { result } = await watchRun(client, id);
  const code = await printReport(client, id, options);
  say(out ? howToChartGrading(id) : howToReadGrading(id, commandWord(path)));
  if (out && result?.outcome === "measured") await writeVerdicts(client, id, path, { out, sheet });
  else if (out) say(`${out} was not written, because the grading has no result.`);
  return code;
}

export async function verdicts(
  id: string,
  path: string,
  options: Output & { out: string; sheet?: string },
): Promise<void> {
  await refuseIfUnwritable(options.out, path);
  await writeVerdicts(await connectForManyRows(), id, path, options);
  if (options.json) print(options, { rows: options.out }, String);
}
