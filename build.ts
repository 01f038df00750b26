// Bundling cuts a command's start-up by two thirds: unbundled, most of it goes on finding some 1,500 small files.
import { readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

/** For the CommonJS libraries in the bundle. */
const REQUIRE = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`;

/** The Functions host supplies a module to the first two. The third looks for files of its own. */
const EXTERNAL = ["@azure/functions", "durable-functions", "@azure/identity"];

// On Azure's build machine, everything that is in the bundle becomes a dev dependency, for `npm prune` to remove.
if (process.argv.includes("--azure")) {
  const { dependencies, devDependencies, ...manifest } = JSON.parse(await readFile("package.json", "utf8"));
  const all = Object.entries({ ...dependencies, ...devDependencies });
  const part = (isExternal: boolean): object =>
    Object.fromEntries(all.filter(([name]) => EXTERNAL.includes(name) === isExternal));
  await writeFile(
    "package.json",
    JSON.stringify({ ...manifest, dependencies: part(true), devDependencies: part(false) }),
  );
  process.exit();
}

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: {
    cli: "lib/cli/main.ts",
    functions: "functions/index.ts",
    index: "lib/index.ts",
    "export-thread": "lib/bundle/export-thread.ts",
  },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 120,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // jsonc-parser's `main` cannot be bundled.
  mainFields: ["module", "main"],
  external: EXTERNAL,
  banner: { js: REQUIRE },
  logLevel: "warning",
});
