import { expect, test } from "vitest";
import { readJudgments } from "../../lib/judging/judgments.ts";
import type { CallResult } from "../../lib/judging/progress.ts";
import { runsIn } from "../../lib/run/run.ts";
import type { Store } from "../../lib/store/store.ts";
import { activities } from "../../lib/workflow/activities.ts";
import { errorResponse, judge, pairs, startHarness } from "../support/harness.ts";

type Around = (operation: string, perform: () => Promise<unknown>) => Promise<unknown>;

const intercepted = (around: Around) => (store: Store) => {
  const wrap = (part: "records" | "logs" | "blobs") =>
    Object.fromEntries(
      Object.entries(store[part]).map(([name, method]) => [
        name,
        // A scan gives a stream and not a promise, so it is left alone.
        name === "scan" ? method : (...given: unknown[]) => around(`${part}.${name}`, () => method(...given)),
      ]),
    );
  return { ...store, records: wrap("records"), logs: wrap("logs"), blobs: wrap("blobs") } as Store;
};

test("storage that fails now and then, before or after it wrote, loses nothing and counts nothing twice", async () => {
  const failed = new Map([
    ["logs.add", 0],
    ["records.put", 0],
  ]);
  let [count, isFlaky] = [0, false];
  const wrapStore = intercepted(async (operation, perform) => {
    const failures = failed.get(operation) ?? Number.POSITIVE_INFINITY;
    if (!isFlaky || failures >= 6 || ++count % 7 !== 0) return perform();
    failed.set(operation, failures + 1);
    if (failures % 2 === 0) await perform();
    throw new Error("503 ServerBusy");
  });
  await using harness = await startHarness({ d: judge((unit) => unit < 5) }, { wrapStore });
  const run = await harness.start(pairs(400));
  isFlaky = true;
  expect((await harness.reportOn(run)).judges[0].agreement).toMatchObject({ hits: 395, n: 400 });
  expect([...failed.values()].every((failures) => failures > 1)).toBe(true);
  expect(harness.simulator.traffic("d").repeated).toBeLessThanOrEqual(1);
  expect((await harness.client.run(run.id)).judges).toMatchObject([{ called: 800 }]);
});

test("a full disk interrupts the run, which resumes with all that it had stored", async () => {
  let room = 100;
  const wrapStore = intercepted(async (operation, perform) => {
    if (operation === "logs.add") room--;
    if (room < 0 && /add|put/.test(operation)) throw new Error("ENOSPC: no space left on device");
    return perform();
  });
  await using harness = await startHarness({ d: judge() }, { wrapStore });
  const { id } = await harness.start(pairs(2000));
  expect((await harness.client.waitForRun(id)).status).toBe("interrupted");
  expect(harness.logs.join()).toContain("ENOSPC");
  const paid = harness.simulator.traffic("d").answered;
  expect(paid).toBeLessThan(400);

  const { store } = harness.host;
  const stored = (await readJudgments(store, id, (await runsIn(store).get(id)).judges[0].key)).size;
  expect(stored).toBeGreaterThan(50);

  room = Number.POSITIVE_INFINITY;
  expect((await harness.reportOn(await harness.client.resume(id))).judges[0].agreement?.hits).toBe(2000);
  expect(harness.simulator.traffic("d").answered - paid).toBe(4000 - stored + 1);
});

test("with every activity delivered twice, each call is made once and counted once", async () => {
  const originals = { ...activities };
  using _restore = { [Symbol.dispose]: () => void Object.assign(activities, originals) };
  for (const [name, activity] of Object.entries(originals)) {
    activities[name] = async (...given: [never, never]) => {
      await (name === "judgeWave" ? Promise.all([activity(...given), activity(...given)]) : activity(...given));
      return activity(...given);
    };
  }
  await using harness = await startHarness({ d: judge((unit) => unit < 5) });
  const report = await harness.run(pairs(100));
  expect(report.judges[0].agreement).toMatchObject({ hits: 95, n: 100 });
  expect(harness.simulator.traffic("d").requests).toBe(201);
  expect((await harness.client.run(report.id)).judges).toMatchObject([{ called: 200 }]);
});

/** `alter` sees the results of each wave, and may return others, or throw as if the host had died after the wave. */
function alteringWaves(alter: (results: CallResult[]) => CallResult[]) {
  const { judgeWave } = activities;
  activities.judgeWave = async (...given) => alter(await judgeWave(...given));
  return { [Symbol.dispose]: () => void Object.assign(activities, { judgeWave }) };
}

test("a wave that is run again does not ask again for what it lost in transport", async () => {
  const { answer } = judge();
  const filtered = errorResponse(400, { code: "content_filter" });
  await using harness = await startHarness({
    d: { answer: (asked) => (asked.count === 20 ? filtered : answer(asked)) },
  });
  let deaths = 0;
  using _waves = alteringWaves((results) => {
    if (results.some(({ kind }) => kind === "transport-miss") && deaths++ === 0) throw new Error("The host failed.");
    return results;
  });
  expect((await harness.run(pairs(100))).judges[0].calls).toMatchObject({ called: 200, transportMisses: 1 });
  expect([deaths, harness.simulator.traffic("d").requests]).toEqual([2, 201]);
});

test("a call that one delivery of a wave found no turn for, and another made, is not paid for again", async () => {
  await using harness = await startHarness({ d: judge() });
  let long = 0;
  using _waves = alteringWaves((results) =>
    results.length > 2 && long++ === 0 ? results.with(-1, { kind: "not-asked", reason: "busy" }) : results,
  );
  expect((await harness.run(pairs(100))).judges[0].agreement?.hits).toBe(100);
  expect([long > 0, harness.simulator.traffic("d").requests]).toEqual([true, 201]);
});
