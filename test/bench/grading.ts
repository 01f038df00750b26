import { quantile } from "simple-statistics";
import { Client } from "../../lib/client/client.ts";
import { startEngine } from "../engine/rig/engine.ts";
import { type Bench, setUp, type Workload } from "./workload.ts";

const SMALL: Workload = { units: 200, judges: [{}] };

const qualify = async (bench: Bench): Promise<string> =>
  JSON.parse((await bench.judgeproof("run", "spec.json", "--json")).stdout).id;

export async function* gradingLocally() {
  for (const rows of [20_000, 200_000]) {
    using bench = await setUp({ ...SMALL, isPassFail: true });
    const run = await qualify(bench);
    bench.writeUnlabelled("new.jsonl", rows);
    const { seconds, megabytes } = await bench.judgeproof(
      "grade",
      run,
      "judge-0",
      "new.jsonl",
      "--out",
      "graded.jsonl",
    );
    yield { Work: `Grade ${rows} rows, with --out`, judgeproof: `${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB` };
  }
  yield { Work: "One verdict on a pair, 1,000 times in turn", judgeproof: await oneVerdict() };
}

/** The simulated model answers at once, so all of the time is counted as judgeproof's. */
async function oneVerdict() {
  using bench = await setUp(SMALL);
  await bench.judgeproof("freeze", await qualify(bench), "judge-0", "--name", "live");
  Object.assign(bench.settings, { JUDGEPROOF_VERDICT_KEY: "verdict-key" });
  using server = await bench.serve();
  const client = new Client({ url: server.url, key: "verdict-key" });
  const times: number[] = [];
  for (let call = 0; call < 1000; call++) {
    const { winner, ...unit } = bench.rows[call % bench.rows.length];
    const began = performance.now();
    await client.verdict("live", unit);
    times.push(performance.now() - began);
  }
  return `${quantile(times, 0.5).toFixed(1)} ms at the median, ${quantile(times, 0.95).toFixed(1)} ms at p95`;
}

/** A qualification and a grading of the same size, on one engine. */
export async function* gradingOnEngine() {
  const pairs = 5000;
  using bench = await setUp({ units: pairs, judges: [{}] });
  const engine = await startEngine(bench.settings);
  try {
    Object.assign(bench.settings, { JUDGEPROOF_URL: engine.url, JUDGEPROOF_KEY: engine.key });
    bench.writeUnlabelled("new.jsonl", pairs);
    async function measured(...words: string[]) {
      const before = engine.storageRequests();
      const { seconds, stdout } = await bench.judgeproof(...words, "--json");
      const requests = (engine.storageRequests() - before) / (2 * pairs);
      const text = `${seconds.toFixed(1)} s, ${((2 * pairs) / seconds).toFixed(0)} calls/s, ${requests.toFixed(2)} storage requests each`;
      return { id: JSON.parse(stdout).id as string, text };
    }
    const run = await measured("run", "spec.json");
    yield { Work: `Qualify on ${2 * pairs} instant calls`, "On the engine": run.text };
    yield {
      Work: `Grade with ${2 * pairs} instant calls`,
      "On the engine": (await measured("grade", run.id, "judge-0", "new.jsonl")).text,
    };
  } finally {
    await engine.stop();
  }
}
