import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "../../lib/cli/serve.ts";
import { Client } from "../../lib/client/client.ts";
import { section } from "../../lib/demo/chat.ts";
import { type SimulatedDeployment, startSimulator } from "../../lib/demo/simulator.ts";
import { createServices } from "../../lib/host/services.ts";
import { upgradedStore } from "../../lib/migration/upgraded-store.ts";
import type { SpecInput } from "../../lib/spec/spec.ts";
import { folderStore } from "../../lib/store/folder-store.ts";
import type { Store } from "../../lib/store/store.ts";
import { inProcessEngine } from "../../lib/workflow/in-process-engine.ts";

export const MODEL_KEY = "model-key-7c1e90aa";
export const API_KEY = "function-key-41d2b6f0";

export const jsonLines = (rows: object[]) => rows.map((row) => JSON.stringify(row)).join("\n");
export const fileOf = (rows: object[]) => ({ name: "units.jsonl", bytes: Buffer.from(jsonLines(rows)) });

/** The better response says GOOD, and changes side from one pair to the next. */
export const pairs = (count: number) =>
  Array.from({ length: count }, (_, i) => {
    const [response_a, response_b] = i % 2 ? [`POOR ${i}`, `GOOD ${i}`] : [`GOOD ${i}`, `POOR ${i}`];
    return { id: `u${i}`, prompt: `Question ${i}`, response_a, response_b, winner: i % 2 ? "b" : "a" };
  });

/** Every third response fails. */
export const singles = (count: number) =>
  Array.from({ length: count }, (_, i) => {
    const [mark, label] = i % 3 ? ["GOOD", "pass"] : ["POOR", "fail"];
    return { id: `u${i}`, prompt: `Question ${i}`, response: `${mark} ${i}`, label };
  });

/** The number of the unit in a prompt; -1 for the probe's. */
export const unitIn = (prompt: string) => Number(/Question (\d+)/.exec(prompt)?.[1] ?? -1);

export function verdictOn(prompt: string, wrong = false) {
  const isPair = prompt.includes("<response_A>");
  const isGood = section(prompt, isPair ? "response_A" : "response").includes("GOOD");
  const overall = (isPair ? ["A", "B"] : ["pass", "fail"])[isGood !== wrong ? 0 : 1];
  return JSON.stringify({ overall, rationale: "Simulated." });
}

/** A simulated judge that is right, but on the units that `errsOn` picks. */
export const judge = (errsOn: (unit: number) => boolean = () => false, more: Partial<SimulatedDeployment> = {}) => ({
  answer: ({ prompt }: { prompt: string }) => verdictOn(prompt, errsOn(unitIn(prompt))),
  ...more,
});

export const errorResponse = (status: number, error: object = {}, headers: Record<string, string> = {}) =>
  Response.json({ error: { message: "Simulated failure.", ...error } }, { status, headers });

export const specFor = (dataset: string, deployments: string[], more: Partial<SpecInput> = {}): SpecInput => ({
  name: "test",
  dataset,
  bar: 0.8,
  rubric: "Is it good?",
  judges: deployments.map((name) => ({ name, deployment: name })),
  ...more,
});

interface Options {
  settings?: Record<string, string>;
  /** In place of the folder. */
  store?: Store;
  /** To put faults between the product and its folder. */
  wrapStore?: (store: Store) => Store;
}

/** The product over a fresh folder, on loopback HTTP, with simulated deployments and a clock that can be set ahead. */
export async function startHarness(deployments: Record<string, SimulatedDeployment>, options: Options = {}) {
  const home = mkdtempSync(join(tmpdir(), "judgeproof-test-"));
  const simulator = await startSimulator(deployments);
  const settings: Record<string, string> = {
    AZURE_OPENAI_ENDPOINT: simulator.url,
    AZURE_OPENAI_API_KEY: MODEL_KEY,
    ...options.settings,
  };
  const logs: string[] = [];
  const clock = { aheadMs: 0 };
  const credential = async () => ({
    getToken: async () => ({ token: "fake", expiresOnTimestamp: Date.now() + 3_600_000 }),
  });
  const store = (options.wrapStore ?? ((plain) => plain))(upgradedStore(options.store ?? folderStore(home), settings));
  const services = {
    ...createServices(store, settings, (...entry) => logs.push(JSON.stringify(entry)), credential),
    now: () => new Date(Date.now() + clock.aheadMs),
  };
  const host = { ...services, engine: inProcessEngine(services, home) };
  const server = await serve(host, API_KEY, 0);
  settings.JUDGEPROOF_PUBLIC_URL = server.url;
  const client = new Client({ url: server.url, key: API_KEY, pollMs: 10 });

  /** Starts a run of every simulated deployment, unless `spec` names its own judges. */
  async function start(rows: object[], spec: Partial<SpecInput> = {}, request: object = {}) {
    const dataset = await client.uploadDataset([fileOf(rows)]);
    return client.startRun({ spec: specFor(dataset.id, Object.keys(deployments), spec), ...request });
  }

  async function reportOn({ id }: { id: string }) {
    await client.waitForRun(id);
    return client.report(id);
  }

  return {
    home,
    host,
    client,
    simulator,
    settings,
    logs,
    clock,
    url: server.url,
    start,
    reportOn,
    run: async (...given: Parameters<typeof start>) => reportOn(await start(...given)),
    async [Symbol.asyncDispose]() {
      await server.close();
      await simulator.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
export type Harness = Awaited<ReturnType<typeof startHarness>>;
