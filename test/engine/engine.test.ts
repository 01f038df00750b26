// The built app on Microsoft's Durable extension, over Azurite.
import { setTimeout as sleep } from "node:timers/promises";
import { TableClient, TableServiceClient } from "@azure/data-tables";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Client } from "../../lib/client/client.ts";
import { type SimulatedDeployment, type Simulator, startSimulator } from "../../lib/demo/simulator.ts";
import { groupBy } from "../../lib/stats/share.ts";
import { commandLine } from "../support/command.ts";
import { fileOf, jsonLines, judge, MODEL_KEY, pairs, singles, specFor, startHarness } from "../support/harness.ts";
import { startMailInbox, startTeamsInbox } from "../support/inboxes.ts";
import { type Engine, startEngine } from "./rig/engine.ts";

let engine: Engine;
let simulator: Simulator;
let client: Client;
const [teams, mail] = await Promise.all([startTeamsInbox(), startMailInbox()]);

beforeAll(async () => {
  simulator = await startSimulator({});
  engine = await startEngine({
    AZURE_OPENAI_ENDPOINT: simulator.url,
    AZURE_OPENAI_API_KEY: MODEL_KEY,
    ...teams.settings,
    ...mail.settings,
  });
  client = new Client({ url: engine.url, key: engine.key, pollMs: 100 });
});
afterAll(() => Promise.all([engine?.stop(), simulator.close(), teams.close(), mail.close()]));

async function start(deployments: Record<string, SimulatedDeployment>, rows: object[], more = {}) {
  Object.assign(simulator.deployments, deployments);
  const dataset = await client.uploadDataset([fileOf(rows)]);
  return (await client.startRun({ spec: specFor(dataset.id, Object.keys(deployments), more) })).id;
}

const reportOn = (id: string) => client.waitForRun(id).then(() => client.report(id));
const figuresOf = ({ judges }) =>
  judges.map(({ verdict, agreement, slotA, ties, calls }) => ({ verdict, agreement, slotA, ties, calls }));
const errs = (unit: number) => unit % 25 === 0;

async function localFigures(rows: object[]) {
  await using local = await startHarness({ d: judge(errs) });
  return figuresOf(await local.run(rows));
}

/** The engine's own tables, for the instances whose id holds this one. */
async function historyOf(id: string) {
  const options = { allowInsecureConnection: true };
  const rows: { partitionKey?: string }[] = [];
  for await (const { name = "" } of TableServiceClient.fromConnectionString(
    engine.storageConnectionString,
    options,
  ).listTables()) {
    if (!/(History|Instances)$/.test(name)) continue;
    for await (const row of TableClient.fromConnectionString(
      engine.storageConnectionString,
      name,
      options,
    ).listEntities()) {
      if (row.partitionKey?.includes(id)) rows.push(row);
    }
  }
  return rows;
}

test("a full run gives the laptop's figures, keeps a small history with no text or key, and is deleted with it", async () => {
  const id = await start({ full: judge(errs) }, pairs(400));
  expect(figuresOf(await reportOn(id))).toEqual(await localFigures(pairs(400)));
  expect(simulator.traffic("full")).toMatchObject({ requests: 801, repeated: 0 });

  const history = await vi.waitFor(async () => {
    const rows = await historyOf(id);
    expect(JSON.stringify(rows)).not.toContain('"Running"');
    return rows;
  }, 20_000);
  // One history would have two events for each of the 800 calls. A wave has at most 64, of at most four events each.
  const longest = Math.max(...[...groupBy(history, (row) => row.partitionKey).values()].map(({ length }) => length));
  expect(longest).toBeGreaterThan(10);
  expect(longest).toBeLessThan(300);
  expect(JSON.stringify(history)).not.toMatch(new RegExp(`Question|GOOD|${MODEL_KEY}|${engine.key}`));
  await client.delete("run", id);
  expect(await historyOf(id)).toEqual([]);
});

test("after a guard aborts a judge, no further call is made to it", async () => {
  const id = await start({ prose: { answer: () => "Both have merit." }, beside: judge() }, pairs(300));
  await vi.waitUntil(async () => (await client.run(id)).judges[0].halted === "guard", {
    timeout: 60_000,
    interval: 20,
  });
  // Time for a request that had left before the abort to arrive.
  await sleep(500);
  const atAbort = simulator.traffic("prose").requests;
  expect((await reportOn(id)).judges).toMatchObject([{ verdict: "INVALID", guard: "parse" }, { verdict: "PASS" }]);
  expect(simulator.traffic("prose").requests).toBe(atAbort);
  expect(atAbort).toBeLessThan(70);
});

test("a cancelled run stops calling, and resumes", async () => {
  const id = await start({ paced: judge(errs, { quota: { requestsPerMinute: 1200 } }) }, pairs(100));
  await vi.waitUntil(() => simulator.traffic("paced").answered > 30, 60_000);
  await client.cancel(id);
  expect((await client.waitForRun(id)).status).toBe("cancelled");
  expect(simulator.traffic("paced").answered).toBeLessThan(100);
  await client.resume(id);
  expect(figuresOf(await reportOn(id))).toEqual(await localFigures(pairs(100)));
  expect(simulator.traffic("paced").answered).toBe(202);
});

test("controls, comparison, a budget and export work from the command line", async () => {
  Object.assign(simulator.deployments, {
    cli: judge(errs),
    translator: { answer: ({ body }) => `${body.messages[1].content}!` },
  });
  using cli = commandLine({ JUDGEPROOF_URL: engine.url, JUDGEPROOF_KEY: engine.key });
  cli.write("units.jsonl", jsonLines(singles(40).map((row) => ({ ...row, reference: "Yes." }))));
  cli.write("spec.json", JSON.stringify(specFor("units.jsonl", ["cli"], { budget: { tokens: 4000 } })));
  const paused = await cli.run("run", "spec.json", "--json");
  expect(paused).toMatchObject({ code: 3, stderr: expect.stringContaining("reached its budget") });
  const { id } = paused.json();
  expect((await cli.run("resume", id, "--budget-tokens", "100000", "--json")).json().judges[0].agreement.n).toBe(40);

  await cli.run("repeat", id, "--times", "1");
  await cli.run("no-reference", id);
  const { controls } = (await cli.run("translate", id, "--with", "translator", "--json")).json();
  expect(controls).toMatchObject({
    noise: [{ floor: 0 }],
    noReference: { comparisons: [{ n: 40 }] },
    translations: [{ comparisons: [{ n: 40 }] }],
  });
  expect((await cli.run("compare", id, controls.translations[0].run, "--json")).json().outcome).toBe("no-difference");
  await cli.run("export", id, "--out", "b.zip");
  expect((await cli.run("verify", "b.zip")).code).toBe(0);
  expect((await cli.run("doctor", "spec.json")).code).toBe(0);
  expect(await (await fetch((await cli.run("link", `runs/${id}/report`)).stdout.trim())).text()).toContain("<svg");
});

test("a child's failure ends the run with its cause in plain words, and a recorded judge needs no call", async () => {
  const id = await start({ parent: judge() }, pairs(20));
  await client.waitForRun(id);
  const control = await client.startControl(id, {
    control: { kind: "translation", translator: { deployment: "absent" }, language: "French" },
  });
  const { status, failure } = await client.waitForRun(control.id);
  expect([status, failure]).toEqual([
    "interrupted",
    expect.stringMatching(/^The translator cannot be reached\. HTTP 404: [^\n]*exist\.$/),
  ]);

  const dataset = await client.uploadDataset(
    [fileOf(pairs(40).map((row, i) => ({ ...row, old: i ? row.winner : "tie" })))],
    { keep: ["old"] },
  );
  const spec = specFor(dataset.id, [], { judges: [{ name: "old", recorded: { holds: "verdicts", column: "old" } }] });
  expect((await client.plan(spec)).total.calls).toBe(0);
  expect((await reportOn((await client.startRun({ spec })).id)).judges[0].agreement).toMatchObject({ hits: 39, n: 40 });
});

test("the timer fires, and the card and the mail arrive", async () => {
  const run = await start({ watched: judge() }, pairs(30));
  await client.waitForRun(run);
  await client.waitForCheck(await client.freeze({ name: "watch", run, judge: "watched", schedule: "* * * * * *" }));
  simulator.deployments.watched = judge((unit) => unit < 6);
  await vi.waitUntil(async () => Date.parse((await client.monitor("watch")).nextCheckAt) < Date.now(), 5000);

  await fetch(`${engine.url}/admin/functions/due`, { method: "POST", headers: { "x-functions-key": engine.key } });
  await vi.waitUntil(() => teams.received.length > 0 && mail.received.length > 0, 120_000);
  for (const { text } of [...teams.received, ...mail.received]) expect(text).toContain("fell 20 points");
  const [{ id, trigger }] = await client.checks("watch");
  expect(trigger).toBe("schedule");
  expect(JSON.stringify(await historyOf(id))).not.toContain(teams.settings.TEAMS_WEBHOOK_URL);
});

test("a host killed in mid-run goes on to the same report, and pays for no stored judgment again", async () => {
  // Calls past the 120th hang, so that when the host dies, all that was answered is stored.
  let isHanging = true;
  const { answer } = judge(errs);
  const id = await start(
    { killed: { answer: (request) => (isHanging && request.count > 120 ? new Promise(() => {}) : answer(request)) } },
    pairs(150),
  );
  await vi.waitUntil(() => simulator.traffic("killed").requests > 130, 60_000);
  await sleep(2000);
  await engine.killHost();
  isHanging = false;
  await engine.restartHost();
  expect(figuresOf(await reportOn(id))).toEqual(await localFigures(pairs(150)));
  expect(simulator.traffic("killed")).toMatchObject({ answered: 301, repeated: 0 });
});
