import { extname } from "node:path";
import { Refusal } from "../../base/refusal.ts";
import { printable } from "../../base/wording.ts";
import type { Client } from "../../client/client.ts";
import type { Gate } from "../../gate/gate.ts";
import type { CompareRequest } from "../../qualify/compare.ts";
import { renderComparison, renderView } from "../../report/terminal/terminal.ts";
import { gradingComparisonView } from "../../report/view/grading.ts";
import type { ReportFormat } from "../../web/render-report.ts";
import { connect } from "../connect.ts";
import { datasetFiles, readTask, storedDataset, writeUserFile } from "../files.ts";
import { EXIT, type ExitCode, type Output, print } from "../output.ts";
import { exitFor, printReport } from "../print-report.ts";

const FORMATS: Record<string, ReportFormat> = {
  ".html": "html",
  ".md": "markdown",
  ".xml": "junit",
  ".csv": "csv",
  ".json": "json",
};

/** A report holds the dataset's text, in which a terminal would obey any escape sequence. */
const forTerminal = (report: Uint8Array): string =>
  Buffer.from(report).toString().split(/\r?\n/).map(printable).join("\n");

export async function report(id: string, options: Output & { format?: ReportFormat; out?: string }): Promise<ExitCode> {
  const { out } = options;
  const client = await connect();
  if (!out && (!options.format || options.json)) return printReport(client, id, options);
  const format = options.format ?? FORMATS[extname(out ?? "").toLowerCase()];
  if (!format)
    throw new Refusal("invalid", `Give --format, or a file that ends in ${Object.keys(FORMATS).join(", ")}.`);

  const rendered = await client.renderedReport(id, format);
  if (out) {
    await writeUserFile(out, rendered);
    print(options, { report: out }, () => `Wrote ${out}`);
  } else process.stdout.write(process.stdout.isTTY ? forTerminal(rendered) : rendered);
  return exitFor(client, await client.run(id));
}

function sideOf(text: string): CompareRequest["before"] {
  const [run = "", ...judge] = text.split(":");
  return { run, judge: judge.join(":") || undefined };
}

export async function compare(before: string, after: string, output: Output): Promise<void> {
  const client = await connect();
  const sides = { before: sideOf(before), after: sideOf(after) };
  if ((await client.run(sides.before.run)).purpose.kind === "grading") {
    const comparison = await client.compareGradings(sides.before.run, sides.after.run);
    print(output, comparison, (_, terminal) => renderView(gradingComparisonView(comparison), terminal));
  } else print(output, await client.compare(sides), renderComparison);
}

export async function exportRun(
  id: string,
  options: Output & { out?: string; ban?: string[]; mask?: boolean },
): Promise<void> {
  const { out = `${id}.zip`, ban: banned, mask } = options;
  await writeUserFile(out, await (await connect()).exportRun(id, { banned, mask }));
  print(options, { bundle: out }, () => `Wrote ${out}. Anyone can check it: judgeproof verify ${out}`);
}

async function askGate(client: Client, specPath: string, judge: string, anyDataset = false): Promise<Gate> {
  const { task, source } = await readTask(specPath);
  if ("path" in source) {
    const { path, options } = source;
    const files = anyDataset ? [] : await datasetFiles(path);
    return client.gateOnFiles({ spec: task, judge, options, scale: options.scale }, files);
  }
  const { id, summary } = await storedDataset(client, source);
  return client.gate({
    spec: { ...task, dataset: anyDataset ? undefined : id },
    judge,
    scale: summary.scale ?? undefined,
  });
}

export async function gate(
  specPath: string,
  judge: string,
  output: Output & { anyDataset?: boolean },
): Promise<ExitCode> {
  const client = await connect();
  const answer = await askGate(client, specPath, judge, output.anyDataset);
  print(output, answer, ({ open, reason }) => printable(`${open ? "OPEN" : "CLOSED"}: ${reason}`));
  return answer.open ? EXIT.good : EXIT.bad;
}

export async function request(run: string, judge: string, options: Output & { out?: string }): Promise<void> {
  const { out } = options;
  const qualified = await (await connect()).qualifiedRequest(run, judge);
  if (out) await writeUserFile(out, `${JSON.stringify(qualified, null, 2)}\n`);
  print({ json: options.json || !out }, out ? { request: out } : qualified, () => `Wrote ${out}`);
}
