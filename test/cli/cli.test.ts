import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { type SimulatedDeployment, startSimulator } from "../../lib/demo/simulator.ts";
import manifest from "../../package.json" with { type: "json" };
import { commandLine } from "../support/command.ts";
import { jsonLines, judge, MODEL_KEY, pairs, specFor } from "../support/harness.ts";
import { startTeamsInbox } from "../support/inboxes.ts";

async function workspace(deployments: Record<string, SimulatedDeployment>, units = 40, settings = {}) {
  const simulator = await startSimulator(deployments);
  const cli = commandLine({ AZURE_OPENAI_ENDPOINT: simulator.url, AZURE_OPENAI_API_KEY: MODEL_KEY, ...settings });
  cli.write("units.jsonl", jsonLines(pairs(units)));
  cli.write("spec.json", JSON.stringify(specFor("units.jsonl", Object.keys(deployments))));
  const read = (name: string) => readFileSync(join(cli.folder, name), "utf8");
  return { ...cli, simulator, read, [Symbol.asyncDispose]: () => simulator.close().then(cli[Symbol.dispose]) };
}

const paced = judge(undefined, { latencyMs: 30, quota: { requestsPerMinute: 6000 } });

test("the version is the package's", async () => {
  using cli = commandLine({});
  expect((await cli.run("--version")).stdout.trim()).toBe(manifest.version);
});

test("from a spreadsheet to a verified bundle and an open gate", async () => {
  await using w = await workspace({ d: judge((unit) => unit === 0) });
  w.write(
    "pairs.csv",
    [
      "Question;Left;Right;Winner",
      ...pairs(40).map((row) => [row.prompt, row.response_a, row.response_b, row.winner].join(";")),
    ].join("\r\n"),
  );
  expect(await w.run("init", "pairs.csv", "--deployment", "d")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("40 pairwise units"),
  });
  expect((await w.run("init", "pairs.csv")).code).toBe(2);
  expect(JSON.parse(w.read("judgeproof.schema.json")).required).toEqual(["name", "dataset", "bar", "judges"]);
  expect((await w.run("plan", "judgeproof.yaml")).stdout).toContain("37 agreements of 40");
  expect((await w.run("gate", "judgeproof.yaml", "d")).code).toBe(1);

  expect(await w.run("run", "judgeproof.yaml")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/d +PASS +97\.5%/),
  });
  const [{ id }] = (await w.run("runs", "--json")).json();
  for (const [file, start] of [
    ["r.html", "<!doctype"],
    ["r.md", "#"],
    ["r.xml", "<?xml"],
    ["r.csv", "\ufeff"],
  ]) {
    await w.run("report", id, "--out", file);
    expect(w.read(file).startsWith(start)).toBe(true);
  }
  expect((await w.run("export", id, "--out", "b.zip", "--ban", "question 7")).code).toBe(2);
  expect((await w.run("export", id, "--out", "b.zip")).code).toBe(0);
  expect((await w.run("verify", "b.zip")).code).toBe(0);
  expect((await w.run("gate", "judgeproof.yaml", "d")).code).toBe(0);
});

test("init writes a spec for a sheet whose columns it does not know, and says what to add", async () => {
  await using w = await workspace({ d: judge() });
  w.write(
    "sheet.csv",
    [
      "Ask,Old,New,Better",
      ...pairs(30).map((row) => [row.prompt, row.response_a, row.response_b, row.winner === "a" ? "old" : "new"]),
    ].join("\n"),
  );
  expect(await w.run("init", "sheet.csv", "--deployment", "d")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("response_a: YOUR_COLUMN"),
  });
  const add = (line: string) =>
    w.write("judgeproof.yaml", w.read("judgeproof.yaml").replace("  path: sheet.csv", `$&\n  ${line}`));
  add("columns: { prompt: Ask, response_a: Old, response_b: New, winner: Better }");
  expect((await w.run("plan", "judgeproof.yaml")).stderr.split("\n").length).toBeLessThan(12);
  add("labels: { old: a, new: b }");
  expect((await w.run("run", "judgeproof.yaml")).code).toBe(0);
});

test("exit codes tell no pass from bad input from no result", async () => {
  await using w = await workspace({ d: judge((unit) => unit % 2 === 0) });
  expect((await w.run("run", "spec.json")).code).toBe(1);
  const paid = w.simulator.traffic("d").requests;
  for (const words of [["run"], ["run", "absent.yaml"], ["resume", "nothing"], ["frobnicate"]])
    expect((await w.run(...words)).code).toBe(2);
  w.write("units.jsonl", jsonLines([...pairs(3), { ...pairs(4)[3], winner: "maybe" }]));
  expect(await w.run("run", "spec.json")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("line 4"),
  });
  expect(w.simulator.traffic("d").requests).toBe(paid);

  w.write("units.jsonl", jsonLines(pairs(40)));
  w.simulator.deployments = {};
  expect((await w.run("run", "spec.json")).code).toBe(3);
});

test.each(["SIGKILL", "SIGINT"] as const)(
  "a run ended by %s resumes, and pays again only for calls in flight",
  async (signal) => {
    await using w = await workspace({ d: paced }, 200);
    const { child, ended } = w.start("run", "spec.json");
    await vi.waitUntil(() => w.simulator.traffic("d").answered > 100, { timeout: 30_000, interval: 5 });
    child.kill(signal);
    await ended;
    const [{ id, status }] = (await w.run("runs", "--json")).json();
    expect(status).toBe(signal === "SIGKILL" ? "interrupted" : "cancelled");
    expect((await w.run("resume", id, "--json")).json().judges[0].agreement).toMatchObject({ hits: 200, n: 200 });
    const { repeated, peakInFlight } = w.simulator.traffic("d");
    expect(repeated).toBeLessThanOrEqual(signal === "SIGKILL" ? 1 + 2 * peakInFlight : 1);
  },
);

test("two commands on one folder and one deployment both finish, and neither can take the other's run", async () => {
  await using w = await workspace({ d: paced }, 200);
  const both = [w.run("run", "spec.json", "--json"), w.run("run", "spec.json", "--json")];
  await vi.waitUntil(() => w.simulator.traffic("d").answered > 20, 30_000);
  const [{ id }] = (await w.run("runs", "--json")).json();
  expect(await w.run("resume", id)).toMatchObject({ code: 2, stderr: expect.stringContaining("still going") });
  for (const { json } of await Promise.all(both))
    expect(json().judges[0].agreement).toMatchObject({ hits: 200, n: 200 });
  expect(w.simulator.traffic("d").answered).toBe(802);
});

test("a check that was killed is taken up by `due`, which alarms", async () => {
  const teams = await startTeamsInbox();
  await using w = await workspace({ d: judge() }, 100, teams.settings);
  const { id } = (await w.run("run", "spec.json", "--json")).json();
  expect((await w.run("freeze", id, "d", "--name", "watch")).code).toBe(0);
  w.simulator.deployments.d = { ...paced, answer: judge((unit) => unit < 20).answer };
  const { child, ended } = w.start("drift", "watch");
  await vi.waitUntil(() => w.simulator.traffic("d").answered > 4 * 201 + 100, { timeout: 30_000, interval: 5 });
  child.kill("SIGKILL");
  await ended;

  expect(await w.run("due")).toMatchObject({ code: 1, stdout: expect.stringContaining("fell 20 points") });
  expect(w.simulator.traffic("d").answered).toBeLessThan(7 * 201 + 40);
  expect((await w.run("test-alarm")).code).toBe(0);
  await teams.close();
  expect(teams.received).toHaveLength(2);
  expect((await w.run("monitors", "watch")).stdout).toContain("ALARM");
});

test("`due` says what reached nobody and exits with 3, until a channel that is set up later has the alarm", async () => {
  await using w = await workspace({ d: judge() });
  await w.run("freeze", (await w.run("run", "spec.json", "--json")).json().id, "d", "--name", "watch");
  w.simulator.deployments.d = judge((unit) => unit < 10);
  expect((await w.run("drift", "watch")).code).toBe(1);
  expect(await w.run("due")).toMatchObject({ code: 3, stdout: expect.stringMatching(/UNDELIVERED .* has drifted/) });
  expect((await w.run("monitors", "watch")).stdout).toContain("UNDELIVERED");

  const teams = await startTeamsInbox();
  using cron = commandLine({ ...teams.settings, JUDGEPROOF_HOME: join(w.folder, ".judgeproof") });
  expect([(await cron.run("due")).code, (await cron.run("due")).code]).toEqual([0, 0]);
  expect(teams.received.map(({ text }) => text.split("\n")[0])).toEqual(["Judge d (monitor watch) has drifted"]);
  await teams.close();
});

test("`--reuse` plans and pays for new rows only, and `compare` names the corrected label", async () => {
  await using w = await workspace({ d: judge() });
  const { id } = (await w.run("run", "spec.json", "--json")).json();
  w.write("units.jsonl", jsonLines(pairs(45).with(3, { ...pairs(4)[3], winner: "a" })));
  expect((await w.run("plan", "spec.json", "--reuse", id)).stdout).toMatch(/All +10 +80 /);
  const again = await w.run("run", "spec.json", "--reuse", id);
  expect(again.stdout).toMatch(/1 label changed since run .*u3 +4 +overall +b +a/s);
  expect(w.simulator.traffic("d").answered).toBe(81 + 11);
  expect((await w.run("compare", id, /Run (\S+)/.exec(again.stderr)?.[1] ?? "")).stdout).toMatch(
    /u3 +4 +overall +b +a/,
  );
});

test("due names the folder in which it found no monitor", async () => {
  using cli = commandLine({});
  expect((await cli.run("due")).stderr).toContain(`There are no monitors in ${cli.folder}`);
});
