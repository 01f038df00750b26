import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { expect, test } from "vitest";

const ROOT = resolve(import.meta.dirname, "..");

/** What each folder may import, besides `base` and `stats`. A folder may only name those above it, so there is no cycle. */
const MAY_IMPORT: Record<string, string> = {
  base: "",
  stats: "",
  store: "",
  model: "",
  host: "store model",
  notify: "store host",
  dataset: "store",
  labels: "store host dataset",
  judge: "model dataset",
  judging: "store model host dataset judge",
  spec: "model dataset judge",
  analysis: "model dataset labels judge spec",
  report: "dataset judge analysis",
  run: "store model host notify dataset labels judge judging spec analysis",
  qualify: "store model host dataset labels judge judging spec analysis run",
  rounds: "store host dataset labels judge spec analysis report run",
  monitor: "store model host notify dataset labels judge judging spec analysis run rounds",
  gate: "store model host dataset labels judge judging spec analysis run qualify monitor",
  grade: "store model host dataset labels judge judging spec analysis run qualify rounds monitor gate",
  workflow: "store host notify judging run qualify monitor gate grade",
  migration: "store model notify dataset labels judge judging spec analysis run qualify monitor gate",
  bundle: "store model dataset judge spec analysis report run migration",
  web: "store host notify dataset judge spec analysis report run rounds monitor gate grade",
  api: "store model host notify dataset labels judge spec analysis run qualify rounds monitor gate grade bundle web",
  client: "store model host notify dataset spec analysis run qualify rounds monitor gate grade bundle web api",
  demo: "spec analysis monitor client",
  cli: "store model host notify dataset judge judging spec analysis report run qualify rounds monitor gate grade workflow migration bundle web api client demo",
  functions: "store host monitor workflow migration web api",
  "index.ts": "dataset judge spec analysis run qualify monitor gate bundle client",
};
const OPEN_TO_ALL = ["base", "stats"];

const folderOf = (file: string) => relative(ROOT, file).replace(`lib${sep}`, "").split(sep)[0];

const sources = ["lib", "functions"]
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((name) => join(ROOT, top, String(name))))
  .filter((file) => /\.tsx?$/.test(file));

function importsOf(file: string) {
  const found = readFileSync(file, "utf8").matchAll(
    /(?:^(?:import|export) (type )?(?:[^;"]*?from )?|import\()"([^"]+)"/gm,
  );
  return [...found].map(([, isType, name]) => ({
    isType,
    name: name.startsWith(".") ? resolve(dirname(file), name) : name,
  }));
}

test("each folder imports exactly the folders that are listed for it, types included", () => {
  const imported = new Map(sources.map((file) => [folderOf(file), new Set<string>()]));
  for (const file of sources) {
    for (const { name } of importsOf(file))
      if (name.startsWith(ROOT)) imported.get(folderOf(file))?.add(folderOf(name));
  }
  const order = Object.keys(MAY_IMPORT);
  const actual = [...imported].map(([folder, others]) => {
    const isFree = (other: string) =>
      other === folder || (OPEN_TO_ALL.includes(other) && !OPEN_TO_ALL.includes(folder));
    return [folder, order.filter((other) => others.has(other) && !isFree(other)).join(" ")];
  });
  expect(Object.fromEntries(actual)).toEqual(MAY_IMPORT);
});

test("the list has no cycle", () => {
  const order = Object.keys(MAY_IMPORT);
  const upward = order.flatMap((folder, place) =>
    order.slice(place).filter((other) => MAY_IMPORT[folder].split(" ").includes(other)),
  );
  expect(upward).toEqual([]);
});

test("replayed code loads nothing but the steps", () => {
  const loaded = (name: string) =>
    importsOf(join(ROOT, "lib/workflow", name)).flatMap(({ isType, name }) => (isType ? [] : name));
  expect([loaded("workflows.ts"), loaded("steps.ts")]).toEqual([[join(ROOT, "lib/workflow/steps.ts")], []]);
});

test("the analysis and the reports touch neither storage nor the network", () => {
  const pure = sources.filter((file) => ["stats", "analysis", "report"].includes(folderOf(file)));
  const impure = /^(node:(fs|http|net)|openai|undici|@azure)|[\\/](stored|labelled-dataset|model|connection)\.ts$/;
  expect(pure.flatMap((file) => importsOf(file).filter(({ name }) => impure.test(name)))).toEqual([]);
});

test("judging knows no labels and no bar", () => {
  const judging = sources.filter((file) => folderOf(file) === "judging");
  expect(judging.filter((file) => /\b(label\w*|bar)\b/i.test(readFileSync(file, "utf8")))).toEqual([]);
});
