import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Quota } from "../../lib/demo/quota.ts";
import type { Traffic } from "../../lib/demo/simulator.ts";
import manifest from "../../package.json" with { type: "json" };

export interface Behaviour {
  latencyMs?: number;
  quota?: Quota;
  agreement?: number;
}

export interface Workload {
  units: number;
  judges: Behaviour[];
  clusters?: number;
  /** Single responses of about 500 bytes, in place of pairs. */
  isPassFail?: boolean;
}

export const ROOT = resolve(import.meta.dirname, "../..");
const BIN = join(ROOT, manifest.bin.judgeproof);
const FILLER = "The parcel left our depot on Monday and should reach you soon. ".repeat(17);
const REPORT_MEMORY = `process.on("exit", () => require("node:fs").appendFileSync("rss", process.resourceUsage().maxRSS + "\\n"));`;

function pairAt(i: number) {
  const [response_a, response_b] = (i % 2 ? ["POOR", "GOOD"] : ["GOOD", "POOR"]).map((mark) => `${mark} ${FILLER}`);
  return { prompt: `Question ${i}`, response_a, response_b, winner: i % 2 ? "b" : "a" };
}

function singleAt(i: number) {
  const [mark, label] = i % 4 ? ["GOOD", "pass"] : ["POOR", "fail"];
  return { prompt: `Question ${i}`, response: `${mark} ${FILLER.slice(0, 450)}`, label };
}

/** Pairs of about 2 KB, like the study's, with a fresh folder and a fresh simulated endpoint. */
export async function setUp({ units, judges, clusters, isPassFail }: Workload) {
  const names = judges.map((_, index) => `judge-${index}`);
  const behaviours = JSON.stringify(Object.fromEntries(names.map((name, index) => [name, judges[index]])));
  const simulator = fork(join(import.meta.dirname, "simulator-process.ts"), [behaviours]);
  const [url] = await once(simulator, "message");
  const folder = mkdtempSync(join(tmpdir(), "judgeproof-bench-"));
  const write = (name: string, content: string) => writeFileSync(join(folder, name), content);
  const rowAt = isPassFail ? singleAt : pairAt;
  const rows = Array.from({ length: units }, (_, i) => ({ ...rowAt(i), cluster: clusters && `c${i % clusters}` }));
  const spec = {
    name: "bench",
    dataset: "units.jsonl",
    bar: 0.8,
    judges: names.map((name) => ({ name, deployment: name })),
  };
  write("units.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));
  write("spec.json", JSON.stringify(spec));
  write("memory.cjs", REPORT_MEMORY);
  const settings: Record<string, string> = { AZURE_OPENAI_ENDPOINT: url, AZURE_OPENAI_API_KEY: "simulated-key" };

  /** Wall time from spawn to exit, and the peak memory of its largest process. */
  async function time(command: string, words: string[], env: NodeJS.ProcessEnv) {
    write("rss", "");
    const began = performance.now();
    const child = spawn(command, words, { cwd: folder, env: { ...env, NODE_OPTIONS: "--require ./memory.cjs" } });
    const [[code], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    const seconds = (performance.now() - began) / 1000;
    const megabytes = Math.max(...readFileSync(join(folder, "rss"), "utf8").split("\n").map(Number)) / 1024;
    return { code, stdout, stderr, seconds, megabytes };
  }

  return {
    url: url as string,
    folder,
    names,
    rows,
    spec,
    settings,
    write,
    time,
    /** A file of further rows like the dataset's, with no labels. */
    writeUnlabelled(name: string, count: number) {
      const withoutLabel = (key: string, value: unknown) => (key === "label" || key === "winner" ? undefined : value);
      write(name, Array.from({ length: count }, (_, i) => JSON.stringify(rowAt(units + i), withoutLabel)).join("\n"));
    },
    async judgeproof(...words: string[]) {
      const timed = await time(process.execPath, [BIN, ...words], settings);
      if (timed.code > 1) throw new Error(`judgeproof ${words.join(" ")} failed: ${timed.stderr}${timed.stdout}`);
      return timed;
    },
    /** The built command's server, on a free port. */
    async serve() {
      const child = spawn(process.execPath, [BIN, "serve", "--port", "0"], { cwd: folder, env: settings });
      const printed = await once(child.stdout, "data");
      return { url: /http:\/\/127[\d.:]+/.exec(String(printed))?.[0] ?? "", [Symbol.dispose]: () => void child.kill() };
    },
    async traffic() {
      simulator.send("traffic");
      const [all] = (await once(simulator, "message")) as [Traffic[]];
      const total = (counter: keyof Traffic) => all.reduce((sum, traffic) => sum + traffic[counter], 0);
      return { answered: total("answered"), throttled: total("throttled") };
    },
    [Symbol.dispose]() {
      simulator.kill();
      rmSync(folder, { recursive: true });
    },
  };
}
export type Bench = Awaited<ReturnType<typeof setUp>>;
