import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, parse, relative } from "node:path";
import open from "open";
import type { Grading } from "../../analysis/schema/grading.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { commandWord } from "../../base/wording.ts";
import type { Client } from "../../client/client.ts";
import { simulatedJudges } from "../../demo/example-judges.ts";
import { startSimulator } from "../../demo/simulator.ts";
import { gradeTrial, provokeDrift, qualifyExample } from "../../demo/tour.ts";
import { HOME } from "../../host/linked-pages.ts";
import { noteLocalUrl } from "../../host/links.ts";
import type { Host } from "../../host/services.ts";
import type { CheckStatus } from "../../monitor/status.ts";
import { prepareDataFolder } from "../../store/folder-store.ts";
import { connectTo, home, openLocalHost } from "../connect.ts";
import { writeUserFile } from "../files.ts";
import { type Output, print, say } from "../output.ts";
import { serve } from "../serve.ts";
import { renderDemo } from "../views/demo.ts";

/** The demo's runs and its monitor must never be found among the user's, so they last only as long as the process. */
function temporaryDataFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "judgeproof-demo-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** In a clone, after `npm start`, there is no `judgeproof` on the PATH yet. */
function programAsTyped(): string {
  const [, script = ""] = process.argv;
  return parse(script).name === "judgeproof" ? "judgeproof" : `node ${commandWord(relative(".", script))}`;
}

/** Serves the pages on a free port, with an audit of the grading open for the visitor to label. */
async function showPages(
  host: Host,
  client: Client,
  report: Report,
  grading: Grading,
  check: CheckStatus,
): Promise<void> {
  await noteLocalUrl(host, (await serve(host, randomUUID(), 0)).url);
  const round = await client.openAudit(grading.id, { raters: ["guest"], each: 20 });
  const pages = {
    "The home page, which leads to all the rest": HOME,
    "The qualification": `runs/${report.id}/report`,
    "The grading": `runs/${grading.id}/report`,
    "The alarm": `monitors/${check.monitor}/checks/${check.id}`,
    "Label 20 of the graded pairs yourself, and see the estimate move": `rounds/${round.id}/raters/1`,
  };
  for (const [title, page] of Object.entries(pages)) say(`\n${title}:\n  ${(await client.link(page)).url}`);
  say("\nCtrl-C stops the server and deletes the demo's data.");
  if (!process.stderr.isTTY) return;
  const browser = await open((await client.link(HOME)).url);
  browser.on("error", () => say("No browser could be started. Open one of the links yourself."));
}

/** The real pipeline. It sees none of the user's settings, so it can spend nothing and send nothing. */
export async function demo(options: Output & { open?: boolean }): Promise<void> {
  say("The judges in this demo are simulated, and their prices are made up. Its example data is model-labelled.\n");
  const simulator = await startSimulator(simulatedJudges);
  try {
    const settings = { AZURE_OPENAI_ENDPOINT: simulator.url, AZURE_OPENAI_API_KEY: "simulated-key" };
    const host = await openLocalHost(settings, { folder: temporaryDataFolder() });
    const client = await connectTo(host);

    const report = await qualifyExample(client);
    const reportFile = join(home(), "demo-report.html");
    prepareDataFolder(home());
    await writeUserFile(reportFile, await client.renderedReport(report.id, "html"));
    const grading = await gradeTrial(client, report.id);
    const check = await provokeDrift(client, report.id, simulator);
    print(options, report, (_, terminal) => renderDemo(report, grading, check, terminal));

    say(`\nThe qualification's full report is in ${relative(".", reportFile)}`);
    if (options.open) await showPages(host, client, report, grading, check);
    else say(`To see all this in a browser, and try a round of labelling: ${programAsTyped()} demo --open`);
  } finally {
    await simulator.close();
  }
}
