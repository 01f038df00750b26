// The product as it ships. These install from the npm registry, or from its cache.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { activities } from "../../lib/workflow/activities.ts";
import { workflows } from "../../lib/workflow/workflows.ts";
import { listFunctions } from "../engine/rig/list-functions.ts";

const ROOT = resolve(import.meta.dirname, "../..");
const run = (cwd: string, command: string, ...words: string[]) =>
  execFileSync(command, words, { cwd, encoding: "utf8", stdio: "pipe" });

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "judgeproof-package-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const sources = {
  "npm pack": (folder: string) => {
    run(ROOT, "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
    return join(folder, readdirSync(folder).find((name) => name.endsWith(".tgz")) ?? "");
  },
  "a git URL": () => `git+${pathToFileURL(ROOT)}`,
};

test.each(Object.entries(sources))("installed from %s, it runs the demo and can be imported", (_, source) => {
  const folder = scratch();
  writeFileSync(join(folder, "package.json"), '{"type":"module"}');
  run(folder, "npm", "install", "--prefer-offline", source(folder));
  expect(run(folder, join(folder, "node_modules/.bin/judgeproof"), "demo")).toContain("PASS");

  const program =
    'import { Client, passOdds } from "judgeproof"; console.log(typeof Client, passOdds({ units: 150, bar: 0.8 }).agreementsNeeded);';
  writeFileSync(join(folder, "use.mjs"), program);
  expect(run(folder, process.execPath, "use.mjs").replace(/\W\[\d+m/g, "")).toBe("function 130\n");
  expect(existsSync(join(folder, "node_modules/judgeproof/dist/types/lib/index.d.ts"))).toBe(true);
});

test("what .funcignore lets through builds as on Azure, and without dev dependencies registers every function", async () => {
  const folder = scratch();
  const tracked = run(ROOT, "git", "ls-files").trim().split("\n");
  const ignored = new Set(
    run(ROOT, "git", "ls-files", "--cached", "--ignored", "--exclude-from=.funcignore").split("\n"),
  );
  for (const file of tracked.filter((name) => !ignored.has(name))) {
    mkdirSync(join(folder, file, ".."), { recursive: true });
    cpSync(join(ROOT, file), join(folder, file));
  }
  run(folder, "npm", "ci", "--prefer-offline", "--ignore-scripts");
  run(folder, "npm", "run", "build");
  run(folder, "npm", "run", "build:azure");
  expect(
    ["test", "node_modules/typescript", "node_modules/openai", "node_modules/@stdlib/stats-padjust"].filter((name) =>
      existsSync(join(folder, name)),
    ),
  ).toEqual([]);

  const expected = [
    "api",
    "gate",
    "verdict",
    "pages",
    "due",
    ...Object.keys(activities),
    ...Object.keys(workflows).map((name) => `${name}V3`),
  ];
  expect((await listFunctions(folder)).map(({ name }) => name).sort()).toEqual(expected.sort());
});
