import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { localHost } from "../../lib/cli/local-host.ts";
import { serve } from "../../lib/cli/serve.ts";
import { Client } from "../../lib/client/client.ts";
import manifest from "../../package.json" with { type: "json" };
import { ROOT, setUp } from "./workload.ts";

/** Each command and route on one finished run, in milliseconds. */
async function waitsOn(units: number) {
  using bench = await setUp({ units, judges: [{ agreement: 0.95 }, { agreement: 0.9 }] });
  const { id } = JSON.parse((await bench.judgeproof("run", "spec.json", "--json")).stdout);
  const home = join(bench.folder, ".judgeproof");
  const waits = new Map<string, number>();
  const command = async (label: string, ...words: string[]) =>
    waits.set(label, (await bench.judgeproof(...words)).seconds * 1000);

  await command("--help", "--help");
  await command("demo", "demo");
  const loaded = await bench.time(process.execPath, [join(ROOT, manifest.main)], {});
  waits.set("load the function app", loaded.seconds * 1000);
  await command("init", "init", "units.jsonl");
  await command("plan", "plan", "spec.json");
  await command("runs", "runs");
  await command("gate", "gate", "spec.json", "judge-0");
  await command("doctor", "doctor", "spec.json");
  const folder = join(home, "runs", id);
  for (const name of readdirSync(folder)) if (name.startsWith("report")) rmSync(join(folder, name));
  await command("report, derived anew", "report", id);
  await command("report, stored", "report", id);
  for (const ending of ["html", "csv", "md"])
    await command(`report --out r.${ending}`, "report", id, "--out", `r.${ending}`);
  await command("compare", "compare", `${id}:judge-0`, `${id}:judge-1`);
  await command("export", "export", id, "--out", "b.zip");
  await command("verify", "verify", "b.zip");

  const server = await serve(
    localHost(home, bench.settings, () => {}),
    "key",
    0,
  );
  const client = new Client({ url: server.url, key: "key" });
  const routes = {
    "GET /api/runs": () => client.runs(),
    "GET /api/runs/ID": () => client.run(id),
    "GET /api/runs/ID/report": () => client.report(id),
  };
  for (const [label, request] of Object.entries(routes)) {
    await request();
    const began = performance.now();
    await request();
    waits.set(label, performance.now() - began);
  }
  await server.close();
  await command("delete run", "delete", "run", id);
  return waits;
}

export async function* waits() {
  const [small, large] = [await waitsOn(150), await waitsOn(25_000)];
  for (const [Wait, ms] of small)
    yield { Wait, "600 judgments": `${ms.toFixed(0)} ms`, "100,000 judgments": `${large.get(Wait)?.toFixed(0)} ms` };
}
