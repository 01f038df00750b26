import { Refusal } from "../../base/refusal.ts";
import type { Client } from "../../client/client.ts";
import type { Price } from "../../model/deployment.ts";
import { howToResume } from "../../run/resume-command.ts";
import { connect, requestKey } from "../connect.ts";
import { type BudgetOptions, budgetIn } from "../options.ts";
import { EXIT, type ExitCode, type Output, print, say } from "../output.ts";
import { EXIT_FOR } from "../print-report.ts";
import { renderImprovement, renderImprovements } from "../views/improvements.ts";
import { improvementAt, watch } from "../watch-run.ts";

function priceIn(text: string): Price {
  const [, input, output] = /^(\d*\.?\d+),(\d*\.?\d+)$/.exec(text) ?? [];
  if (!input || !output) throw new Refusal("invalid", "--price must be like 1.25,10.");
  return { input: Number(input), output: Number(output) };
}

export async function finishImprovement(
  client: Client,
  id: string,
  output: Output,
  isOurs?: boolean,
): Promise<ExitCode> {
  const improvement = await watch(improvementAt(client, id), isOurs);
  const { status, failure, confirmation } = improvement;
  print(output, improvement, renderImprovement);
  if (status === "completed") return confirmation ? EXIT_FOR[confirmation.outcome] : EXIT.bad;
  if (status !== "paused") say(`${failure ?? ""}\nNothing stored is lost. ${howToResume(id)}`);
  return EXIT.noResult;
}

export async function improve(
  run: string,
  judge: string,
  options: Output & BudgetOptions & { with: string; connection?: string; price?: string; rounds?: number },
): Promise<ExitCode> {
  const { connection, price, rounds } = options;
  const writer = { deployment: options.with, connection, price: price === undefined ? undefined : priceIn(price) };
  const client = await connect();
  const { id } = await client.improve(run, { judge, writer, rounds, budget: budgetIn(options) }, requestKey());
  say(`Improvement ${id}\n`);
  return finishImprovement(client, id, options);
}

export async function list(output: Output): Promise<void> {
  print(output, await (await connect()).improvements(), renderImprovements);
}
