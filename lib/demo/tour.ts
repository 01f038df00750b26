import type { Grading } from "../analysis/schema/grading.ts";
import type { Report } from "../analysis/schema/report.ts";
import type { Client } from "../client/client.ts";
import type { CheckStatus } from "../monitor/status.ts";
import { CASCADE, exampleFile, exampleSpec, trialFile } from "./example.ts";
import { simulatedUpgrade } from "./example-judges.ts";
import type { Simulator } from "./simulator.ts";

export async function qualifyExample(client: Client): Promise<Report> {
  const dataset = await client.uploadDataset([exampleFile]);
  const { id } = await client.startRun({ spec: { ...exampleSpec, dataset: dataset.id } });
  await client.waitForRun(id);
  return client.report(id);
}

export async function gradeTrial(client: Client, run: string): Promise<Grading> {
  const dataset = await client.uploadDataset([trialFile]);
  const { id } = await client.startGrading({ judge: { run, judge: CASCADE }, dataset: dataset.id, randomLabels: true });
  await client.waitForRun(id);
  return client.grading(id);
}

/** Freezes the cascade, changes the model behind its first stage, and checks it. */
export async function provokeDrift(client: Client, run: string, simulator: Simulator): Promise<CheckStatus> {
  const name = "shop-support";
  await client.waitForCheck(await client.freeze({ run, judge: CASCADE, name }));
  simulator.deployments["simulated-small"] = simulatedUpgrade;
  return client.waitForCheck(await client.startCheck(name));
}
