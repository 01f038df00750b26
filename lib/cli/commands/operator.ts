import { moment } from "../../base/wording.ts";
import type { Dataset } from "../../dataset/stored.ts";
import { HOME } from "../../host/linked-pages.ts";
import { listing, renderBlocks } from "../../report/terminal/terminal.ts";
import { type Cell, list } from "../../report/view/blocks.ts";
import { judgeSpecsOf } from "../../spec/spec.ts";
import { connect, isRemote } from "../connect.ts";
import { readSpec } from "../files.ts";
import { EXIT, type ExitCode, type Output, print, say } from "../output.ts";
import { deliveryItem } from "../views/monitors.ts";

const badge = (ok: boolean): Cell => (ok ? { text: "OK", tone: "good" } : { text: "FAILED", tone: "bad" });

export async function doctor(specPath: string | undefined, output: Output): Promise<ExitCode> {
  const judges = specPath ? judgeSpecsOf(await readSpec(specPath)) : [];
  const deployments = judges.flatMap(({ deployment, connection }) => (deployment ? { deployment, connection } : []));
  const diagnosis = await (await connect()).diagnose(deployments);
  const items = diagnosis.findings.map(({ ok, subject, detail }) => ({
    badge: badge(ok),
    lead: subject,
    text: detail,
  }));
  print(output, diagnosis, (_, terminal) => renderBlocks([list(items)], terminal));
  if (!specPath) say("\nTo try a spec's deployments too: judgeproof doctor SPEC");
  return diagnosis.ok ? EXIT.good : EXIT.badInput;
}

export async function testAlarm(output: Output): Promise<ExitCode> {
  const deliveries = await (await connect()).sendTestAlarm();
  print(output, deliveries, (_, terminal) => renderBlocks([list(deliveries.map(deliveryItem))], terminal));
  say("\nA channel can accept a message and still lose it, so check that it arrives.");
  return deliveries.every(({ status }) => status === "accepted") ? EXIT.good : EXIT.badInput;
}

export async function link(page: string | undefined, options: Output & { hours?: number }): Promise<void> {
  print(options, await (await connect()).link(page ?? HOME, options.hours), ({ url }) => url);
  if (!isRemote()) say("It opens while `judgeproof serve` runs.");
}

const renderDatasets = listing<Dataset>("There are no datasets yet.", {
  Dataset: ({ id }) => id,
  Kind: ({ summary }) => summary.kind,
  Units: ({ summary }) => String(summary.units),
  Stored: ({ createdAt }) => moment(createdAt),
});

export async function datasets(output: Output): Promise<void> {
  print(output, await (await connect()).datasets(), renderDatasets);
}

export async function remove(kind: "dataset" | "run" | "round" | "monitor", id: string, output: Output): Promise<void> {
  await (await connect()).delete(kind, id);
  print(output, { deleted: id }, () => `Deleted ${kind} ${id}.`);
}
