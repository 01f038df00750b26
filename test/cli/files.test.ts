import { expect, test } from "vitest";
import { assistant, jsonLines, single, user } from "../dataset/support.ts";
import { commandLine } from "../support/command.ts";

function workspace(rows: unknown[], recorded: object) {
  const cli = commandLine({});
  const judges = [{ name: "old", recorded: { holds: "verdicts", ...recorded } }];
  cli.write("units.jsonl", jsonLines(rows));
  cli.write("spec.json", JSON.stringify({ name: "files", dataset: "units.jsonl", bar: 0.8, judges }));
  return cli;
}

/** Forty pairs, with what a judge wrote in each order. */
const judged = (picks: (winner: string, loser: string, n: number) => string[]) =>
  Array.from({ length: 40 }, (_, n) => {
    const [winner, loser] = n % 2 ? ["A>B", "B>A"] : ["B>A", "A>B"];
    const games = picks(winner, loser, n).map((decision) => ({ decision }));
    return { prompt: `Question ${n}`, response_a: "x", response_b: "y", winner, games };
  });
const games = { column: "games.0.decision", swapped: "games.1.decision" };

test("swapped verdicts that name slots are refused, and are read once the spec says so", async () => {
  const rows = judged((winner, loser, n) => [n === 0 ? loser : winner, loser]);
  using unsaid = workspace(rows, games);
  expect(await unsaid.run("plan", "spec.json")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("swappedNames: slots"),
  });
  using said = workspace(rows, { ...games, swappedNames: "slots" });
  expect((await said.run("run", "spec.json", "--json")).json().judges[0].agreement).toMatchObject({ hits: 39, n: 40 });
});

test("a judge that mostly picks the first slot is not taken for one whose verdicts name slots", async () => {
  const rows = judged((winner, _, n) => (n < 6 ? [winner, winner] : ["A>B", "B>A"]));
  using cli = workspace(rows, games);
  expect((await cli.run("run", "spec.json", "--json")).json().judges[0].agreement).toMatchObject({ hits: 6, n: 40 });
});

test.each([
  [() => "maybe", "line 1, line 2, line 3, line 4, line 5 and 795 more"],
  [(n: number) => `maybe ${n}`, "and 780 other faults"],
])("800 bad labels give a count and a few examples", async (label, example) => {
  const rows = Array.from({ length: 800 }, (_, n) => single(n, { label: label(n), bot: "pass" }));
  using cli = workspace(rows, { column: "bot" });
  const { stderr } = await cli.run("plan", "spec.json");
  expect(stderr).toContain("800 rows");
  expect(stderr).toContain(example);
  expect(stderr.length).toBeLessThan(2000);
});

test("a file with no labels leads to `label` and `grade`", async () => {
  using cli = workspace([{ prompt: "q", response: "r", bot: "pass" }], { column: "bot" });
  expect((await cli.run("plan", "spec.json")).stderr).toMatch(/judgeproof label.*judgeproof grade/s);
});

test("init shows what a nested export holds, and writes a spec that runs as it is", async () => {
  const samples = Array.from({ length: 30 }, (_, id) => ({
    id,
    input: `Question ${id}`,
    messages: [user(`Question ${id}`), assistant("At nine.")],
    scores: { graded: { value: id % 2 || id === 0 ? "C" : "I" } },
    metadata: { label: id % 2 ? "pass" : "fail" },
  }));
  using cli = commandLine({});
  cli.write("log.json", JSON.stringify({ version: 2, samples }));
  const { code, stderr } = await cli.run("init", "log.json");
  expect([code, stderr]).toEqual([0, expect.stringContaining("label ← metadata.label: fail")]);
  const { judges } = (await cli.run("run", "judgeproof.yaml", "--json")).json();
  expect(judges).toMatchObject([{ name: "graded", agreement: { hits: 29, n: 30 } }]);
});
