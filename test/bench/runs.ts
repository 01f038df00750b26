import { startEngine } from "../engine/rig/engine.ts";
import { peerPath, runPeer } from "./peer.ts";
import { type Bench, setUp, type Workload } from "./workload.ts";

const QUOTA = { requestsPerMinute: 1200 };
const PANEL: Workload = { units: 96, judges: Array(5).fill({ latencyMs: 500 }) };
const LIMITED: Workload = { units: 400, judges: [{ latencyMs: 500, quota: QUOTA }] };
const INSTANT: Workload = { units: 2500, judges: [{}] };
/** The agreement of the study's five candidates. */
const HOPELESS: Workload = {
  units: 96,
  clusters: 12,
  judges: [0.281, 0.309, 0.292, 0.542, 0.344].map((agreement) => ({ agreement })),
};

type Timed = Awaited<ReturnType<Bench["time"]>>;

interface Result {
  seconds: number;
  text: string;
}

async function resultOf(bench: Bench, { judges: [{ quota }] }: Workload, { seconds }: Timed, detail: string) {
  const { answered, throttled } = await bench.traffic();
  const share = Math.round((100 * bench.rows.length * 2 * 60) / QUOTA.requestsPerMinute / seconds);
  const parts = [`${seconds.toFixed(1)} s`, detail, `${answered} calls`];
  return { seconds, text: [...parts, ...(quota ? [`${share}% of quota`, `${throttled} refused`] : [])].join(", ") };
}

const memoryOf = ({ megabytes }: Timed) => `${megabytes.toFixed(0)} MB`;
const quickestFirst = (results: Result[]) => results.sort((left, right) => left.seconds - right.seconds);

/** A short run's time hangs on its slowest call, so it is repeated. */
async function median(measure: () => Promise<Result>) {
  const results = [await measure()];
  while (results[0].seconds < 12 && results.length < 5) results.push(await measure());
  return quickestFirst(results)[Math.floor(results.length / 2)];
}

async function locally(workload: Workload, ...flags: string[]) {
  const { text } = await median(async () => {
    using bench = await setUp(workload);
    const timed = await bench.judgeproof("run", "spec.json", "--json", ...flags);
    return await resultOf(bench, workload, timed, memoryOf(timed));
  });
  return text;
}

const onEngine = async (workload: Workload) => (await median(() => onceOnEngine(workload))).text;

async function onceOnEngine(workload: Workload) {
  using bench = await setUp(workload);
  const engine = await startEngine(bench.settings);
  try {
    Object.assign(bench.settings, { JUDGEPROOF_URL: engine.url, JUDGEPROOF_KEY: engine.key });
    const before = engine.storageRequests();
    const timed = await bench.judgeproof("run", "spec.json", "--json");
    const judgments = workload.units * 2 * workload.judges.length;
    const requests = ((engine.storageRequests() - before) / judgments).toFixed(1);
    const detail = `${(judgments / timed.seconds).toFixed(0)} calls/s, ${requests} storage requests each`;
    return await resultOf(bench, workload, timed, detail);
  } finally {
    await engine.stop();
  }
}

/** At the best of the settings given. */
async function peer(workload: Workload, concurrencies: number[]) {
  if (!peerPath) return "not on PATH";
  const results: Result[] = [];
  for (const concurrency of concurrencies) {
    const measure = async () => {
      using bench = await setUp(workload);
      const timed = await runPeer(bench, concurrency);
      if (timed.code !== 0) throw new Error(`promptfoo failed: ${timed.stdout}${timed.stderr}`);
      return await resultOf(bench, workload, timed, `-j ${concurrency}, ${memoryOf(timed)}`);
    };
    results.push(await median(measure));
  }
  return quickestFirst(results)[0].text;
}

export async function* againstPeer() {
  yield {
    Work: "96 units, 5 judges, 500 ms replies",
    judgeproof: await locally(PANEL),
    promptfoo: await peer(PANEL, [256, 512]),
  };
  yield {
    Work: "800 calls at 1,200 a minute",
    judgeproof: await locally(LIMITED),
    promptfoo: await peer(LIMITED, [8, 10]),
  };
  yield { Work: "5,000 instant calls", judgeproof: await locally(INSTANT), promptfoo: await peer(INSTANT, [32]) };
  yield {
    Work: "5 hopeless judges, --stop-early",
    judgeproof: await locally(HOPELESS, "--stop-early"),
    promptfoo: "960 calls: it has no such rule",
  };
}

export async function* atScale() {
  const unstated = { ...LIMITED, judges: [{ latencyMs: 500, quota: { ...QUOTA, headers: false } }] };
  yield { Work: "800 calls at 1,200 a minute, no quota headers", judgeproof: await locally(unstated) };
  for (const [units, judges] of [
    [5000, 1],
    [50_000, 1],
    [10_000, 5],
  ]) {
    yield {
      Work: `${units * 2 * judges} judgments (${units} pairs)`,
      judgeproof: await locally({ units, judges: Array(judges).fill({}) }),
    };
  }
}

export async function* withEngine() {
  yield { Work: "96 units, 5 judges, 500 ms replies", "On the engine": await onEngine(PANEL) };
  yield { Work: "800 calls at 1,200 a minute", "On the engine": await onEngine(LIMITED) };
  yield { Work: "20,000 instant calls", "On the engine": await onEngine({ units: 10_000, judges: [{}] }) };
}
