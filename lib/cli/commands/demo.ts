import { join, relative } from "node:path";
import { exampleFile, exampleSpec, simulatedJudges } from "../../demo/example.ts";
import { startSimulator } from "../../demo/simulator.ts";
import { connectLocally, home } from "../connect.ts";
import { writeUserFile } from "../files.ts";
import type { Output } from "../output.ts";
import { EXIT, type ExitCode, say } from "../output.ts";
import { printReport, watchRun } from "../watch-run.ts";

/** The real pipeline. It sees none of the user's settings, so it can spend nothing and send nothing. */
export async function demo(output: Output): Promise<ExitCode> {
  say("The judges in this demo are simulated, on loopback. Its example data is model-labelled.\n");
  const simulator = await startSimulator(simulatedJudges);
  try {
    const client = await connectLocally({
      AZURE_OPENAI_ENDPOINT: simulator.url,
      AZURE_OPENAI_API_KEY: "simulated-key",
    });
    const dataset = await client.uploadDataset([exampleFile]);
    const { id } = await client.startRun({ spec: { ...exampleSpec, dataset: dataset.id } });
    await watchRun(client, id, true);
    await printReport(client, id, output);
    const file = join(home(), "demo-report.html");
    await writeUserFile(file, await client.renderedReport(id, "html"));
    say(`\nThe full report, with charts and every disagreement: ${relative(".", file)}`);
    return EXIT.good;
  } finally {
    await simulator.close();
  }
}
