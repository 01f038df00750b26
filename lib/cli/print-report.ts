import type { Grading } from "../analysis/schema/grading.ts";
import type { Report } from "../analysis/schema/report.ts";
import type { Client } from "../client/client.ts";
import { renderTerminal, renderView } from "../report/terminal/terminal.ts";
import { gradingView } from "../report/view/grading.ts";
import type { RunStatus } from "../run/status.ts";
import { EXIT, type ExitCode, type Output, print } from "./output.ts";

export const EXIT_FOR: Record<Report["outcome"], ExitCode> = {
  pass: EXIT.good,
  "no-pass": EXIT.bad,
  // A job that reads the wrong run's report must not take it for a pass.
  measured: EXIT.bad,
  "no-result": EXIT.noResult,
};

/** A grading is good when it has a result, and meets its threshold if it was given one. */
function exitForGrading({ outcome, check }: Grading): ExitCode {
  if (outcome === "no-result") return EXIT.noResult;
  return check?.passed === false ? EXIT.bad : EXIT.good;
}

export async function exitFor(client: Client, { id, purpose, result }: RunStatus): Promise<ExitCode> {
  return purpose.kind === "grading"
    ? exitForGrading(await client.grading(id))
    : EXIT_FOR[result?.outcome ?? "no-result"];
}

export async function printReport(client: Client, id: string, output: Output): Promise<ExitCode> {
  if ((await client.run(id)).purpose.kind === "grading") {
    const grading = await client.grading(id);
    print(output, grading, (_, terminal) => renderView(gradingView(grading), terminal));
    return exitForGrading(grading);
  }
  const report = await client.report(id);
  print(output, report, renderTerminal);
  return EXIT_FOR[report.outcome];
}
