import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import { type SimulatedDeployment, startSimulator } from "../../lib/demo/simulator.ts";
import { commandLine } from "../support/command.ts";
import { jsonLines, judge, MODEL_KEY, singles, specFor } from "../support/harness.ts";
import { fresh } from "./support.ts";

async function qualified(deployment: SimulatedDeployment) {
  const simulator = await startSimulator({ d: deployment });
  const cli = commandLine({ AZURE_OPENAI_ENDPOINT: simulator.url, AZURE_OPENAI_API_KEY: MODEL_KEY });
  onTestFinished(async () => {
    cli[Symbol.dispose]();
    await simulator.close();
  });
  cli.write("known.jsonl", jsonLines(singles(90)));
  cli.write(
    "spec.json",
    JSON.stringify(
      specFor("known.jsonl", [], { judges: [{ name: "d", deployment: "d", price: { input: 1, output: 1 } }] }),
    ),
  );
  const run = (await cli.run("run", "spec.json", "--json")).json().id;
  return { cli, simulator, run, read: (name: string) => readFileSync(join(cli.folder, name), "utf8") };
}

test("--out gives the user's own rows back, in their order, with the verdicts added", async () => {
  const { cli, simulator, run, read } = await qualified(judge());
  const lines = [
    '{"ticket":12345678901234567890,"ask":"Question 7","response":"GOOD","tags":["a",{"b":-1}],"judge_verdict":"mine"}',
    '{"ticket":2,"ask":"Question 8","response":[{"role":"assistant","content":[{"type":"image_url"}]}]}',
    '{"ticket":-3,"ask":"Question 9","response":"=POOR()"}',
  ];
  cli.write("week.jsonl", lines.join("\n"));
  const grade = (...flags: string[]) => cli.run("grade", run, "d", "week.jsonl", "--columns", "prompt=ask", ...flags);

  const paid = simulator.traffic("d").requests;
  for (const out of ["week.jsonl", "graded.txt", "none/graded.csv"]) expect((await grade("--out", out)).code).toBe(2);
  expect((await grade("--plan")).stdout).toContain("2 rows to grade");
  expect(simulator.traffic("d").requests).toBe(paid);

  const graded = await grade("--out", "graded.jsonl", "--json");
  expect([graded.code, graded.json().warnings]).toEqual([
    0,
    [expect.stringContaining("1 row of the file could not be read")],
  ]);
  const written = read("graded.jsonl").trim().split("\n");
  expect(written.map((line, place) => line.startsWith(lines[place].slice(0, -1)))).toEqual([true, true, true]);
  expect(written.map((line) => JSON.parse(line))).toMatchObject([
    { judge2_verdict: "pass", judge2_rationale: "Simulated.", judge2_cost: expect.any(Number) },
    { judge2_verdict: null, judge2_miss: "unreadable-row" },
    { judge2_verdict: "fail", judge2_input_tokens: expect.any(Number) },
  ]);

  const { id } = graded.json();
  await cli.run("verdicts", id, "week.jsonl", "--out", "graded.csv");
  expect(parse(read("graded.csv"), { bom: true, columns: true })).toMatchObject([
    { ticket: "12345678901234567890", tags: '["a",{"b":-1}]', judge2_verdict: "pass" },
    { judge2_verdict: "" },
    { ticket: "-3", response: "'=POOR()", judge2_verdict: "fail" },
  ]);
  cli.write("week.jsonl", lines.toReversed().join("\n"));
  expect(await cli.run("verdicts", id, "week.jsonl", "--out", "graded.csv")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("changed"),
  });
});

test("the exit code is a CI check, by a run's judge or a monitor's name, and two gradings can be compared", async () => {
  const { cli, run } = await qualified(judge());
  await cli.run("freeze", run, "d", "--name", "live");
  cli.write("good.jsonl", jsonLines(fresh(200, (row) => row % 10 > 0)));
  cli.write("poor.jsonl", jsonLines(fresh(200, (row) => row % 10 > 3)));
  const good = await cli.run("grade", "live", "good.jsonl", "--threshold", "0.7", "--json");
  const poor = await cli.run("grade", run, "d", "poor.jsonl", "--threshold", "0.7", "--json");
  expect([good.code, poor.code, (await cli.run("report", poor.json().id, "--out", "poor.html")).code]).toEqual([
    0, 1, 1,
  ]);
  expect((await cli.run("compare", good.json().id, poor.json().id)).stdout).toMatch(
    /^The estimated pass rate fell from 90% to 60%/,
  );
});

test("a grading that is killed halfway resumes, and pays again only for the calls in flight", async () => {
  const { cli, simulator, run } = await qualified(judge(undefined, { latencyMs: 50 }));
  cli.write("many.jsonl", jsonLines(fresh(3000, (row) => row % 4 > 0)));
  const { child, ended } = cli.start("grade", run, "d", "many.jsonl");
  const { answer } = simulator.deployments.d;
  // The last 100 calls before the kill are left unanswered, so those in flight are known exactly.
  let [answered, held] = [0, 0];
  simulator.deployments.d = {
    answer(request) {
      if (++answered <= 1500) return answer(request);
      if (++held === 100) setTimeout(() => child.kill("SIGKILL"), 1000);
      return new Promise(() => undefined);
    },
  };
  const [, id] = /Grading (\S+)/.exec((await ended).stderr) ?? [];
  simulator.deployments.d = { answer };

  const resumed = await cli.run("resume", id, "--json");
  expect(resumed.json().judged).toMatchObject({ n: 3000, rate: 0.75 });
  // None that was answered is asked again. The two repeats are probes.
  expect([held <= 256, simulator.traffic("d").repeated]).toEqual([true, 2]);
});

test("a judge that is left out, or a file of another kind, gets a message that says so", async () => {
  const { cli, run } = await qualified(judge());
  cli.write("pairs.csv", "prompt,response_a,response_b\nWhy?,Because.,So.");
  expect(await cli.run("grade", run, "pairs.csv")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("judgeproof grade RUN JUDGE FILE"),
  });
  expect((await cli.run("grade", run, "d", "pairs.csv")).stderr).toContain(
    "It has pairs of responses, but the judge was qualified on single responses",
  );
});
