import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { median } from "simple-statistics";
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
  async function command(label: string, ...words: string[]) {
    const { seconds, stdout } = await bench.judgeproof(...words);
    waits.set(label, seconds * 1000);
    return words.includes("--json") ? JSON.parse(stdout) : undefined;
  }

  /** The median of five, for a command that stores nothing, and so does the same work each time. */
  async function repeated(label: string, ...words: string[]) {
    const times: number[] = [];
    while (times.length < 5) times.push((await bench.judgeproof(...words)).seconds * 1000);
    waits.set(label, median(times));
  }

  await command("--help", "--help");
  await command("demo", "demo");
  const loaded = await bench.time(process.execPath, [join(ROOT, manifest.main)], {});
  waits.set("load the function app", loaded.seconds * 1000);
  await command("init", "init", "units.jsonl");
  await command("plan", "plan", "spec.json");
  await command("runs", "runs");
  await repeated("gate", "gate", "spec.json", "judge-0");
  await command("doctor", "doctor", "spec.json");
  const folder = join(home, "runs", id);
  for (const name of readdirSync(folder)) if (name.startsWith("report")) rmSync(join(folder, name));
  await command("report, derived anew", "report", id);
  await command("report, stored", "report", id);
  for (const ending of ["html", "csv", "md"])
    await repeated(`report --out r.${ending}`, "report", id, "--out", `r.${ending}`);
  await repeated("compare", "compare", `${id}:judge-0`, `${id}:judge-1`);
  await repeated("export", "export", id, "--out", "b.zip");
  await repeated("verify", "verify", "b.zip");
  await command("plan --show-request", "plan", "spec.json", "--show-request");
  await command("plan --reuse", "plan", "spec.json", "--reuse", id);
  await command("run --reuse", "run", "spec.json", "--reuse", id);
  await command("request", "request", id, "judge-0");

  bench.writeUnlabelled("new.jsonl", units);
  await command("grade --plan", "grade", id, "judge-0", "new.jsonl", "--plan");
  const grading = await command("grade, with its calls", "grade", id, "judge-0", "new.jsonl", "--json");
  await command("report of a grading", "report", grading.id, "--out", "g.html");
  await command("verdicts", "verdicts", grading.id, "new.jsonl", "--out", "g.csv");
  await command("compare two gradings", "compare", grading.id, grading.id);
  const round = await command("label", "label", "new.jsonl", "--raters", "rater-1,rater-2", "--json");
  await command("rounds ID", "rounds", round.id);
  await command("review", "review", id, "--raters", "rater-1");
  await command("audit", "audit", grading.id, "--raters", "rater-1");

  bench.write("held.json", JSON.stringify({ ...bench.spec, holdout: 0.4 }));
  const open = await command("run --reuse, with a holdout", "run", "held.json", "--reuse", id, "--json");
  await command("confirm, with its calls", "confirm", open.id, "judge-0");
  await command(
    "improve, one round with its calls",
    "improve",
    open.id,
    "judge-1",
    "--with",
    "judge-0",
    "--rounds",
    "1",
  );

  const server = await serve(
    localHost(home, bench.settings, () => {}),
    "key",
    0,
  );
  const client = new Client({ url: server.url, key: "key" });
  async function page(link: string) {
    const { pathname, search } = new URL(link);
    const response = await fetch(server.url + pathname + search);
    if (!response.ok) throw new Error(`${pathname} answered ${response.status}.`);
    return response.text();
  }
  const routes = {
    "GET /api/runs": () => client.runs(),
    "GET /api/runs/ID": () => client.run(id),
    "GET /api/runs/ID/report": () => client.report(id),
    "GET /api/gradings/ID": () => client.grading(grading.id),
    "GET /api/rounds/ID": () => client.round(round.id),
    "the home page": async () => page((await client.link("home")).url),
    "a round's page": async () => page((await client.link(`rounds/${round.id}`)).url),
    "a rater's page": () => page(round.links.raters[0].url),
  };
  for (const [label, request] of Object.entries(routes)) {
    await request();
    const began = performance.now();
    await request();
    waits.set(label, performance.now() - began);
  }
  await server.close();
  await command("delete run", "delete", "run", grading.id);
  return waits;
}

export async function* waits() {
  const [small, large] = [await waitsOn(150), await waitsOn(25_000)];
  for (const [Wait, ms] of small)
    yield { Wait, "600 judgments": `${ms.toFixed(0)} ms`, "100,000 judgments": `${large.get(Wait)?.toFixed(0)} ms` };
}
