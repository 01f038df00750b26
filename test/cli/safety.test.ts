// What the built command does about signals, keys and the data folder.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startSimulator } from "../../lib/demo/simulator.ts";
import { commandLine } from "../support/command.ts";
import { jsonLines, judge, MODEL_KEY, pairs, specFor } from "../support/harness.ts";

async function workspace(rows: object[], deployment = judge()) {
  const simulator = await startSimulator({ d: deployment });
  const settings: Record<string, string> = { AZURE_OPENAI_ENDPOINT: simulator.url, AZURE_OPENAI_API_KEY: MODEL_KEY };
  const cli = commandLine(settings);
  onTestFinished(() => simulator.close().then(cli[Symbol.dispose]));
  cli.write("units.jsonl", jsonLines(rows));
  cli.write("spec.json", JSON.stringify(specFor("units.jsonl", ["d"])));
  const home = join(cli.folder, ".judgeproof");
  const keyIn = (name: string) => readFileSync(join(home, name), "utf8");

  /** Starts `serve`, and points later commands at it. */
  async function serve() {
    const server = cli.start("serve", "--port", "0");
    onTestFinished(() => void server.child.kill("SIGKILL"));
    const printed = await new Promise((resolve) => server.child.stdout.once("data", resolve));
    const url = /(http\S+)\/api/.exec(String(printed))[1];
    Object.assign(settings, { JUDGEPROOF_URL: url, JUDGEPROOF_KEY: keyIn("api-key") });
    return { ...server, url, printed: String(printed) };
  }
  return { ...cli, simulator, settings, home, keyIn, serve };
}

test.each([
  ["run", "SIGTERM", 143],
  ["serve", "SIGTERM", 143],
  ["serve", "SIGINT", 130],
])("%s stores its calls in flight on %s", async (command, signal, code) => {
  const w = await workspace(pairs(150), judge(undefined, { latencyMs: 400 }));
  const server = command === "serve" ? await w.serve() : undefined;
  const run = w.start("run", "spec.json");
  await vi.waitUntil(() => w.simulator.traffic("d").requests > 60, { timeout: 30_000, interval: 5 });
  (server ?? run).child.kill(signal);
  expect((await (server ?? run).ended).code).toBe(code);
  run.child.kill("SIGKILL");

  w.settings.JUDGEPROOF_URL = "";
  const [{ id }] = (await w.run("runs", "--json")).json();
  expect((await w.run("resume", id, "--json")).json().judges[0].agreement).toMatchObject({ hits: 150, n: 150 });
  // Each execution has one probe.
  expect(w.simulator.traffic("d").requests).toBeLessThanOrEqual(302);
});

test("serve opens on the home page, and other commands then link to its port", async () => {
  const w = await workspace(pairs(20));
  const { url, printed } = await w.serve();
  w.settings.JUDGEPROOF_URL = "";
  for (const link of [/http\S+/.exec(printed)[0], (await w.run("link")).stdout.trim()]) {
    expect(link.split("?")[0]).toBe(`${url}/view/home`);
    expect(await (await fetch(link)).text()).toContain("<h1>Home</h1>");
  }
});

test("git passes over the data folder", async () => {
  const w = await workspace(pairs(20));
  await w.run("run", "spec.json");
  const git = (...words: string[]) => execFileSync("git", words, { cwd: w.folder, encoding: "utf8" });
  git("init", "--quiet");
  expect(git("status", "--porcelain")).toBe("?? spec.json\n?? units.jsonl\n");
});

test("a report that is written to a terminal holds no escape byte from the data", async () => {
  const rows = pairs(20).map((row) => ({
    ...row,
    id: `${row.id}\u001b[2J`,
    prompt: `${row.prompt}\u001b]0;x\u0007\u009b`,
  }));
  const w = await workspace(
    rows,
    judge((unit) => unit === 3),
  );
  const { id } = (await w.run("run", "spec.json", "--json")).json();
  expect((await w.run("report", id, "--format", "csv")).stdout).toContain("\u001b");
  w.write("terminal.cjs", "process.stdout.isTTY = true;");
  w.settings.NODE_OPTIONS = "--require ./terminal.cjs";
  for (const format of ["csv", "html"]) {
    const { stdout } = await w.run("report", id, "--format", format);
    expect(stdout).toContain("u3");
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

test("a second `serve` leaves the first one's keys as they are", async () => {
  const w = await workspace(pairs(20));
  const { url } = await w.serve();
  const keys = ["api-key", "gate-key"].map(w.keyIn);
  Object.assign(w.settings, { JUDGEPROOF_URL: "", JUDGEPROOF_KEY: "" });
  expect((await w.run("serve", "--port", new URL(url).port)).code).toBe(2);
  expect(["api-key", "gate-key"].map(w.keyIn)).toEqual(keys);
});

test("the gate's key asks the gate, and can neither read, store nor spend", async () => {
  const w = await workspace(pairs(40));
  const { url } = await w.serve();
  expect((await w.run("run", "spec.json")).code).toBe(0);
  const [{ id: dataset }] = (await w.run("datasets", "--json")).json();
  const state = () => [readdirSync(w.home, { recursive: true }).sort(), w.simulator.traffic("d").requests];
  const before = state();

  w.settings.JUDGEPROOF_KEY = w.keyIn("gate-key");
  const gate = async (...flags: string[]) => (await w.run("gate", "spec.json", "d", ...flags)).code;
  expect(await gate()).toBe(0);
  w.write("units.jsonl", jsonLines(pairs(40).reverse()));
  expect(await gate()).toBe(0);
  w.write("units.jsonl", jsonLines(pairs(60)));
  expect([await gate(), await gate("--any-dataset")]).toEqual([1, 0]);

  const headers = { "x-functions-key": w.settings.JUDGEPROOF_KEY };
  const { paths } = await (
    await fetch(`${url}/api/openapi.json`, { headers: { "x-functions-key": w.keyIn("api-key") } })
  ).json();
  const opened = [];
  for (const [path, methods] of Object.entries(paths)) {
    for (const method of Object.keys(methods)) {
      if ((await fetch(url + path, { method: method.toUpperCase(), headers })).status !== 401) opened.push(path);
    }
  }
  expect(opened).toEqual(["/gate"]);

  const body = new FormData();
  body.set("question", JSON.stringify({ spec: specFor(dataset, ["d"]), judge: "d" }));
  expect((await fetch(`${url}/gate`, { method: "POST", headers, body })).status).toBe(400);
  expect((await fetch(`${url}/gate`, { method: "POST", body })).status).toBe(401);
  expect(state()).toEqual(before);
});
