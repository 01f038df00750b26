import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { type SimulatedDeployment, startSimulator } from "../../lib/demo/simulator.ts";
import { commandLine } from "../support/command.ts";
import { jsonLines, MODEL_KEY, singles, unitIn, verdictOn } from "../support/harness.ts";
import { watched } from "../support/holdout.ts";

const DRAFT = "Is it good?\n\n\tMind the dates: all of them.  \n# Then decide.";
const TASK = "name: test\ndataset: units.jsonl\nbar: 0.8\nrubric: Is it good?\n";

test("an improvement that is killed goes on without paying again, and prints lines that open the gate", async () => {
  const openUnits = new Set<number>();
  const isHeldOut = (unit: number) => unit >= 0 && openUnits.size > 0 && !openUnits.has(unit);
  let isKilled = false;
  const answer: SimulatedDeployment["answer"] = async ({ prompt }) => {
    if (isHeldOut(unitIn(prompt))) await vi.waitUntil(() => isKilled, { timeout: 20_000 });
    return verdictOn(prompt, unitIn(prompt) % 5 < 2 && !prompt.includes("Mind the dates"));
  };
  const j = watched({ answer });
  const simulator = await startSimulator({ j, writer: { answer: () => DRAFT } });
  using cli = commandLine({ AZURE_OPENAI_ENDPOINT: simulator.url, AZURE_OPENAI_API_KEY: MODEL_KEY });
  try {
    cli.write("units.jsonl", jsonLines(singles(150)));
    cli.write("spec.yaml", `${TASK}holdout: 0.4\njudges: [{ name: j, deployment: j }]`);
    const open = (await cli.run("run", "spec.yaml", "--json")).json();
    for (const unit of j.units) openUnits.add(unit);

    const { child, ended } = cli.start("improve", open.id, "j", "--with", "writer");
    await vi.waitUntil(() => j.units.some(isHeldOut), { timeout: 20_000 });
    child.kill("SIGKILL");
    await ended;
    isKilled = true;
    const [{ id, status }] = (await cli.run("improvements", "--json")).json();
    expect(status).toBe("interrupted");

    const { code, stdout } = await cli.run("resume", id);
    expect([code, simulator.traffic("writer").requests]).toEqual([0, 1]);
    expect(stdout).toContain("j passes the bar of 80% on the holdout.");
    // Each open unit was asked about once with the original rubric, and once with the draft.
    expect(j.units.filter((unit) => openUnits.has(unit)).length).toBe(2 * open.dataset.units);

    expect((await cli.run("gate", "spec.yaml", "j")).code).toBe(1);
    cli.write("spec.yaml", TASK + /^holdout:.*(?=\n\nThen:)/ms.exec(stdout)?.[0]);
    expect((await cli.run("gate", "spec.yaml", "j")).stdout).toMatch(/^OPEN/);
  } finally {
    await simulator.close();
  }
});

test("init suggests a holdout only for a file on which the plan finds both parts large enough", async () => {
  using cli = commandLine({});
  const starterFor = async (name: string, rows: object[]) => {
    cli.write(`${name}.jsonl`, jsonLines(rows));
    expect((await cli.run("init", `${name}.jsonl`, "--out", `${name}.yaml`)).code).toBe(0);
    return readFileSync(join(cli.folder, `${name}.yaml`), "utf8");
  };
  const fewFails = singles(600).map((row, i) => ({ ...row, label: i < 6 ? "fail" : "pass" }));
  expect(await starterFor("small", singles(100))).not.toContain("holdout");
  expect(await starterFor("skewed", fewFails)).not.toContain("holdout");

  cli.write("large.yaml", (await starterFor("large", singles(600))).replace("# holdout: 0.4", "holdout: 0.4"));
  expect((await cli.run("plan", "large.yaml")).stdout.replaceAll("\n", " ")).toContain("Both parts are large enough.");
});
