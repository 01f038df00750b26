import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { commandLine } from "../support/command.ts";
import { textOf } from "../support/pages.ts";

/** The system's temporary folder is one of the test's own, so that what is left in it can be seen. */
function workspace() {
  const settings: Record<string, string> = {};
  const cli = commandLine(settings);
  settings.TMPDIR = join(cli.folder, "temporary");
  mkdirSync(settings.TMPDIR);
  return { ...cli, filesIn: (folder: string) => readdirSync(join(cli.folder, folder)) };
}

test("the demo needs no settings, says that it is simulated, and leaves only its report", async () => {
  using cli = workspace();
  const demo = await cli.run("demo", "--json");
  expect(demo).toMatchObject({ code: 0, stderr: expect.stringMatching(/simulated.*model-labelled/) });
  const verdicts = demo.json().judges.map(({ verdict }) => verdict);
  expect(verdicts.slice(0, 4)).toEqual(["PASS", "FAIL", "FAIL", "INVALID"]);
  expect(readFileSync(join(cli.folder, ".judgeproof/demo-report.html"), "utf8")).toContain("<svg");
  expect(cli.filesIn(".judgeproof")).toEqual([".gitignore", "demo-report.html"]);
  expect(cli.filesIn("temporary")).toEqual([]);
  expect(demo.stderr).toMatch(/: node \S+cli\.js.? demo --open\n$/);
});

test("it shows the whole loop, and --open serves a page for each step", async () => {
  using cli = workspace();
  const { child, ended } = cli.start("demo", "--open");
  onTestFinished(() => void child.kill());
  let said = "";
  child.stderr.on("data", (chunk) => {
    said += chunk;
  });
  await vi.waitUntil(() => said.includes("Ctrl-C"), 30_000);
  const [home, ...steps] = await Promise.all(said.match(/http:\S+/g).map(textOf));
  expect(home).toContain("shop-support");
  expect(steps).toEqual(
    ["Agreement against cost", "Win rate of b", "simulated-small-2", "<form"].map((words) =>
      expect.stringContaining(words),
    ),
  );
  child.kill("SIGINT");
  const shown = (await ended).stdout.replace(/\s+/g, " ");
  expect(cli.filesIn("temporary")).toEqual([]);

  const figures = (pattern: RegExp) => pattern.exec(shown).slice(1).map(Number);
  expect(shown).toContain("simulated-cascade PASS");
  expect(figures(/it costs ([\d.]+)%/)[0]).toBeLessThan(50);
  // The new assistant is better in four exchanges of ten, and the judges fall for it in two more.
  expect(shown).toContain("by the judge alone: 60%");
  const [lower, upper] = figures(/Corrected by the labels.*?% \(([\d.]+)–([\d.]+)\)/);
  expect([lower < 40, upper > 40, upper < 60]).toEqual([true, true, true]);
  expect(shown).toContain("ALARM");
});
