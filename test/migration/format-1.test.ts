// The two zips hold data folders as release 0.1.0 wrote them. They must never be made anew: users have such folders.
// format-1-history.zip also holds what that release answered about its data, which is what these tests expect.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import pMap from "p-map";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { openAzureClients } from "../../lib/store/azure-clients.ts";
import { azureStore } from "../../lib/store/azure-store.ts";
import type { Store } from "../../lib/store/store.ts";
import { startAzurite } from "../support/azurite.ts";
import {
  errorResponse,
  type Harness,
  judge,
  singles,
  specFor,
  startHarness,
  unitIn,
  verdictOn,
} from "../support/harness.ts";

const unzipped = (name: string) => unzipSync(readFileSync(join(import.meta.dirname, name)));
const textOf = (bytes: Uint8Array) => Buffer.from(bytes).toString();

function writeFolder(home: string, files: [string, Uint8Array][]) {
  for (const [name, bytes] of files) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), bytes);
  }
}

/** Each file becomes the record, log or blob that it is in Azure Storage, whose rows have not changed. */
async function writeStore(store: Store, files: [string, Uint8Array][]) {
  const write = async ([name, bytes]: [string, Uint8Array]) => {
    if (/\/(units-|report-|todo\/)/.test(name)) return store.blobs.put(name, textOf(bytes));
    const [, folder, id, ending] = /^(.*)\/([^/]+)\.(jsonl?)$/.exec(name) ?? [];
    if (ending === "json") return store.records.put(folder, id, textOf(bytes), null);
    const entries = textOf(bytes)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    return pMap(entries, ({ key, value }) => store.logs.add(`${folder}/${id}`, key, JSON.stringify(value)), {
      concurrency: 8,
    });
  };
  await pMap(files, write, { concurrency: 4 });
}

test("the first pinned folder opens, and its run and monitor go on", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit === 0, { servedModel: "v1" }) });
  const { client, home, simulator, clock } = harness;
  writeFolder(home, Object.entries(unzipped("format-1.zip")));
  const monitor = await client.monitor("watch");
  clock.aheadMs = Date.parse(monitor.checkedAt) + 1000 - Date.now();
  expect(monitor.spotChecks).toMatchObject([{ items: 10, agreed: 1 }]);
  expect((await client.gate({ spec: specFor(monitor.spec.dataset, ["d"]), judge: "d" })).open).toBe(true);

  const report = await harness.reportOn(await client.resume(monitor.run));
  expect(report).toMatchObject({ judges: [{ agreement: { hits: 29, n: 30 } }], controls: { noise: [{ floor: 0 }] } });
  expect(simulator.traffic("d").requests).toBe(0);
  expect(await client.waitForCheck(await client.startCheck("watch"))).toMatchObject({ status: "stable" });
});

const history = unzipped("format-1-history.zip");
const files = Object.entries(history).flatMap(([name, bytes]): [string, Uint8Array][] =>
  name.startsWith("home/") ? [[name.slice(5), bytes]] : [],
);
const then = JSON.parse(textOf(history["answers.json"]));

/** Every count and rate that a report gives for its judges. */
const figuresOf = ({ bar, judges, ceiling, controls }) => ({
  bar,
  raters: ceiling?.raters?.agreement.hits,
  judges: [...judges, ...(ceiling?.reference ? [ceiling.reference] : [])].map(
    ({ name, agreement, calls, cost, groups, slotA }) => ({
      name,
      agreement: [agreement.hits, agreement.n, groups.odd?.agreement.hits],
      calls: [calls.called, cost.tokens, slotA?.trustedRate],
    }),
  ),
  controls: [controls.noise.map(({ rates }) => rates), controls.translations.map(({ sample }) => sample)],
});

describe.each(["a folder", "Azure Storage"])("a history of format 1 in %s", (place) => {
  let harness: Harness;
  let azurite: Awaited<ReturnType<typeof startAzurite>> | undefined;
  beforeAll(async () => {
    azurite = place === "a folder" ? undefined : await startAzurite();
    const clients =
      azurite && (await openAzureClients({ AzureWebJobsStorage: azurite.connectionString }, () => Promise.reject()));
    const store = clients && azureStore(clients);
    const old = {
      servedModel: "old-1",
      answer: ({ prompt, body }) =>
        body.max_tokens ? verdictOn(prompt, unitIn(prompt) % 3 === 0) : errorResponse(400),
    };
    const served = (name: string) => judge(undefined, { servedModel: `${name}-1` });
    harness = await startHarness(
      { author: served("author"), good: served("good"), drifter: served("drifter"), old },
      { store },
    );
    if (store) await writeStore(store, files);
    else writeFolder(harness.home, files);
    harness.clock.aheadMs = Date.parse(then.paused.endedAt) + 1000 - Date.now();
  }, 120_000);
  afterAll(async () => {
    await harness[Symbol.asyncDispose]();
    await azurite?.stop();
  });

  test("has its datasets, runs and monitor, with the checks and the spot check", async () => {
    const { client } = harness;
    expect(await client.datasets()).toMatchObject(then.datasets);
    expect(await client.runs()).toMatchObject(then.runs.map(({ result, ...run }) => run));
    expect(await client.run(then.ids.paused)).toMatchObject({ budget: then.paused.budget, judges: then.paused.judges });
    const { baselines, ...monitor } = then.monitor;
    const kept = baselines.map(({ setup, ...rest }) => ({ ...rest, setup: { servedModel: setup.servedModel } }));
    expect(await client.monitor("watch")).toMatchObject({ ...monitor, baselines: kept });
    expect(await client.checks("watch")).toMatchObject(then.checks);
    expect(await client.recordReadings("watch", then.spotCheck.id, {})).toEqual(then.spotCheck);
  });

  test("gives each report's figures as they were, in place of the cached reports, and every page", async () => {
    const { client } = harness;
    for (const name of ["full", "watched"]) {
      expect(figuresOf(await client.report(then.ids[name]))).toEqual(figuresOf(then.reports[name]));
    }
    const csv = textOf(await client.renderedReport(then.ids.full, "csv"));
    expect(csv.replace(/,(purpose|qualification)\r\n/g, "\r\n")).toBe(then.csv);
    expect((await client.run(then.ids.repeat)).result?.outcome).toBe("measured");
    const pages = [
      "runs",
      `runs/${then.ids.watched}/report`,
      "monitors/watch",
      `monitors/watch/checks/${then.checks[0].id}`,
    ];
    for (const page of pages) expect((await fetch((await client.link(page)).url)).status).toBe(200);
  });

  test("keeps what the gate knew", async () => {
    const isOpen = async (spec, judge: string) => (await harness.client.gate({ spec, judge })).open;
    const answers = [
      isOpen(then.specs.full, "good"),
      isOpen(then.specs.full, "old"),
      isOpen(then.specs.small, "drifter"),
    ];
    expect(await Promise.all(answers)).toEqual([true, false, false]);
  });

  test("resumes its paused run, and pays only for the three calls that were missing", async () => {
    const report = await harness.reportOn(await harness.client.resume(then.ids.paused, { tokens: 100_000 }));
    expect(report.judges[0].agreement).toMatchObject({ hits: 26, n: 40 });
    expect(["author", "old"].map((name) => harness.simulator.traffic(name).requests)).toEqual([0, 3 + 1]);
  });

  test("lends its judgments to a new run, which knows of the earlier attempts", async () => {
    const rows = singles(60).map((row, i) => (i === 5 ? { ...row, label: "fail" } : row));
    const report = await harness.run(
      rows,
      { judges: [{ name: "good", deployment: "good" }] },
      { reuse: then.ids.watched },
    );
    expect(report).toMatchObject({
      judges: [{ agreement: { hits: 60 } }],
      attemptCount: 2,
      labelChanges: { count: 1 },
    });
    expect(harness.simulator.traffic("good").requests).toBe(0);
  });

  test("ends its monitor's alarm when the judge is itself again, and can be exported and deleted", async () => {
    const { client } = harness;
    expect(await client.waitForCheck(await client.startCheck("watch"))).toMatchObject({ status: "stable" });
    expect(verifyBundle(await client.exportRun(then.ids.watched)).verified).toBe(true);
    await client.delete("monitor", "watch");
    await client.delete("run", then.ids.watched);
    await expect(client.run(then.ids.repeat)).rejects.toMatchObject({ status: 404 });
  });
});

test("a bundle of format 1 with controls verifies", () => {
  expect(verifyBundle(history["bundle.zip"])).toMatchObject({ verified: true, release: "0.1.0", judgments: 360 });
});

test("a run that passed under the old rules is shown under today's, says so, and no longer opens the gate", async () => {
  await using harness = await startHarness({});
  // The same folder, had the deployment of "good" been switched to another model for the last answers of its run.
  const log = `runs/${then.ids.full}/judgments/1.jsonl`;
  const switched = (text: string) =>
    text
      .split("\n")
      .map((line, at) => (at < 400 ? line : line.replace("good-1", "good-2")))
      .join("\n");
  writeFolder(
    harness.home,
    files.map(([name, bytes]) => [name, name === log ? Buffer.from(switched(textOf(bytes))) : bytes]),
  );
  harness.clock.aheadMs = Date.parse(then.paused.endedAt) + 1000 - Date.now();
  const said = expect.stringContaining("since release 0.1.0 made this run, which moves good from PASS to INVALID");
  expect((await harness.client.report(then.ids.full)).headline).toEqual(said);
  expect((await harness.client.run(then.ids.full)).result?.headline).toEqual(said);
  expect((await harness.client.gate({ spec: then.specs.full, judge: "good" })).open).toBe(false);
  // The monitor's alarm was raised with no channel set, and is still owed.
  expect((await harness.client.monitor("watch")).undelivered).toMatchObject([
    { title: expect.stringContaining("has drifted") },
  ]);
});

test("old evidence belongs to the first endpoint that is set, and one damaged check locks nothing", async () => {
  await using harness = await startHarness({}, { settings: { AZURE_OPENAI_ENDPOINT: "" } });
  const damaged = `monitors/watch/checks/${then.checks[1].id}.json`;
  writeFolder(
    harness.home,
    files.map(([name, bytes]) => [name, name === damaged ? bytes.subarray(0, 100) : bytes]),
  );
  harness.clock.aheadMs = Date.parse(then.paused.endedAt) + 1000 - Date.now();
  expect(await harness.client.runs()).toHaveLength(then.runs.length);
  const isOpenAt = async (port: number) => {
    harness.settings.AZURE_OPENAI_ENDPOINT = `http://127.0.0.1:${port}`;
    return (await harness.client.gate({ spec: then.specs.full, judge: "good" })).open;
  };
  expect([await isOpenAt(9), await isOpenAt(10), await isOpenAt(9)]).toEqual([true, false, true]);
});
