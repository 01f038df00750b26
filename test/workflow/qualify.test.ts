import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { progressIn } from "../../lib/judging/progress.ts";
import { runsIn } from "../../lib/run/run.ts";
import { activities } from "../../lib/workflow/activities.ts";
import { errorResponse, fileOf, judge, pairs, specFor, startHarness, unitIn, verdictOn } from "../support/harness.ts";

const called = (...names: string[]) => names.map((name) => ({ name, deployment: name }));

test("each unit is judged once in each order, and stored with all that is known of the call", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit < 2, { servedModel: "model-2026-01" }) });
  const report = await harness.run(pairs(50));
  expect(report.judges[0]).toMatchObject({ verdict: "PASS", agreement: { hits: 48, n: 50 } });
  expect(harness.simulator.traffic("d")).toMatchObject({ requests: 101, repeated: 0 });

  const folder = join(harness.home, "runs", report.id, "judgments");
  const lines = readFileSync(join(folder, readdirSync(folder)[0]), "utf8")
    .trim()
    .split("\n");
  expect(lines[0]).not.toMatch(/max_|json_schema|capField/);
  const entries = lines.map((line) => JSON.parse(line).value);
  expect(entries.flatMap(({ judgments }) => judgments)).toHaveLength(100);
  expect(entries[0].formatVersion).toBe(2);
  expect(entries[0].judgments[0]).toMatchObject({
    outcome: { kind: "verdict", rationale: "Simulated." },
    reply: expect.stringContaining('"overall"'),
    servedModel: "model-2026-01",
    promptVersion: report.registration?.promptHash,
    tokens: { input: expect.any(Number) },
    latencyMs: expect.any(Number),
    at: expect.stringMatching(/^\d{4}-/),
  });
  expect(harness.logs.join()).not.toMatch(/Question|GOOD/);
});

test("a judge that answers in prose is dropped early, and the one beside it finishes", async () => {
  await using harness = await startHarness({ sound: judge(), prose: { answer: () => "Hard to say." } });
  const { judges } = await harness.run(pairs(500));
  expect(judges).toMatchObject([{ agreement: { n: 500 } }, { verdict: "INVALID", guard: "parse", agreement: null }]);
  expect(harness.simulator.traffic("prose").requests).toBeLessThan(70);
});

test("one call that hangs holds up neither its judge's other calls nor another judge", async () => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const answer = async ({ prompt, count }) => (count === 10 ? held : Promise.resolve()).then(() => verdictOn(prompt));
  await using harness = await startHarness({ slow: { answer }, quick: judge() });
  const run = await harness.start(pairs(300));
  await vi.waitUntil(
    () => harness.simulator.traffic("slow").answered + harness.simulator.traffic("quick").answered === 1201,
    20_000,
  );
  release();
  expect((await harness.reportOn(run)).judges.map(({ agreement }) => agreement?.n)).toEqual([300, 300]);
});

test("a resume asks again for transport misses, and never for a parse miss", async () => {
  let isDown = true;
  const answer = ({ prompt }) =>
    unitIn(prompt) === 1 ? "Hard to say." : isDown && unitIn(prompt) % 5 === 0 ? errorResponse(403) : verdictOn(prompt);
  await using harness = await startHarness({ d: { answer } });
  const broken = await harness.run(pairs(100));
  expect(broken.judges[0]).toMatchObject({ verdict: "INVALID", guard: "transport" });
  isDown = false;
  const mended = await harness.reportOn(await harness.client.resume(broken.id));
  expect(mended.judges[0]).toMatchObject({
    verdict: "PASS",
    agreement: { n: 99 },
    calls: { transportMisses: 0, parseMisses: 2 },
  });
  // The one repeat is the probe.
  expect(harness.simulator.traffic("d")).toMatchObject({ answered: 202, repeated: 1 });
  expect(mended.registration).toEqual(broken.registration);

  await harness.reportOn(await harness.client.resume(broken.id));
  expect(harness.simulator.traffic("d").answered).toBe(202);
});

test("a cancelled run has no figure, and resumes to the whole result", async () => {
  await using harness = await startHarness({ d: judge(undefined, { quota: { requestsPerMinute: 6000 } }) });
  const { id } = await harness.start(pairs(100));
  await vi.waitUntil(() => harness.simulator.traffic("d").answered > 30, 20_000);
  await expect(harness.client.resume(id)).rejects.toMatchObject({ status: 409 });
  await harness.client.cancel(id);
  expect(await harness.client.waitForRun(id)).toMatchObject({ status: "cancelled", result: { outcome: "no-result" } });
  expect((await harness.client.report(id)).judges[0]).toMatchObject({ verdict: "INCOMPLETE", agreement: null });
  expect((await harness.reportOn(await harness.client.resume(id))).judges[0].agreement?.hits).toBe(100);
  expect(harness.simulator.traffic("d").answered).toBe(202);
});

test("the bar is set from the ceiling before any candidate is called", async () => {
  let firstCall = "";
  const answer = ({ prompt }) => {
    firstCall ||= new Date().toISOString();
    return verdictOn(prompt);
  };
  await using harness = await startHarness({ author: judge((unit) => unit < 10), d: { answer } });
  const report = await harness.run(pairs(50), {
    reference: called("author")[0],
    judges: called("d"),
    bar: { ofCeiling: 0.9 },
  });
  expect(report.bar).toBeCloseTo(0.9 * 0.8);
  expect(Date.parse(report.registration?.at ?? "")).toBeLessThanOrEqual(Date.parse(firstCall));
});

test("a broken ceiling sets no bar, and nothing is spent on candidates", async () => {
  await using harness = await startHarness({ d: judge() });
  const report = await harness.run(pairs(50), { reference: called("absent")[0], bar: { ofCeiling: 0.9 } });
  expect(report).toMatchObject({ bar: null, outcome: "no-result" });
  expect(harness.simulator.traffic("d").requests).toBe(0);
});

test("a bar lowered after a result is said to be, even once that run is deleted", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit < 10) });
  const first = await harness.run(pairs(50));
  await harness.client.delete("run", first.id);
  const second = await harness.run(pairs(50).reverse(), { bar: 0.6 });
  expect(second.earlierAttempts).toMatchObject([{ run: first.id, bar: 0.8, resultsKnown: true }]);
  expect(second.warnings.map(({ code }) => code)).toContain("bar-lowered");
});

test("a judge is not asked about its own output, and a change of model in mid-run leaves no result", async () => {
  const deployment = judge(undefined, { servedModel: "v1" });
  const answer = (request) => {
    if (request.count === 30) harness.simulator.deployments.d = judge(undefined, { servedModel: "v2" });
    return deployment.answer(request);
  };
  await using harness = await startHarness({ d: { ...deployment, answer } });
  const report = await harness.run(pairs(60).map((row, i) => ({ ...row, model_a: i < 10 ? "d" : "x", model_b: "y" })));
  expect(harness.simulator.traffic("d").requests).toBe(101);
  expect(report.judges[0].servedModels.map(({ model }) => model).sort()).toEqual(["v1", "v2"]);
  expect([report.judges[0].verdict, report.warnings.map(({ code }) => code)]).toEqual(["INVALID", ["own-output"]]);
});

test("recorded judges are scored with no connection", async () => {
  await using harness = await startHarness({}, { settings: { AZURE_OPENAI_ENDPOINT: "" } });
  const rows = pairs(40).map((row, i) => ({
    ...row,
    said: i < 2 ? "tie" : row.winner,
    coded: row.winner === "a" ? 0 : 1,
  }));
  const dataset = await harness.client.uploadDataset([fileOf(rows)], { keep: ["said", "coded"] });
  const judges = ["said", "coded"].map((column) => ({
    name: column,
    recorded: { holds: "verdicts" as const, column },
  }));
  const report = await harness.reportOn(await harness.client.startRun({ spec: specFor(dataset.id, [], { judges }) }));
  expect(report.judges).toMatchObject([{ agreement: { hits: 38, n: 40 } }, { verdict: "INVALID" }]);
});

test("five units copied thirty times earn no pass", async () => {
  await using harness = await startHarness({ d: judge() });
  const report = await harness.run(Array.from({ length: 30 }, () => pairs(5)).flat());
  // Wilson on five units with t(4): 5 / (5 + 2.776²).
  expect(report.judges[0].agreement?.interval[0]).toBeCloseTo(0.3934, 3);
});

test("stopping early never changes who passes", async () => {
  await using harness = await startHarness({ d: judge() });
  let serial = 0;
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(59), { maxLength: 12 }), fc.nat(59), async (wrong, unread) => {
      harness.simulator.deployments.d = {
        answer: ({ prompt }) => (unitIn(prompt) === unread ? "?" : verdictOn(prompt, wrong.includes(unitIn(prompt)))),
      };
      // Each run has units of its own, so that none counts as a further try on another's.
      const fresh = () => pairs(60).map((row) => ({ ...row, prompt: `${row.prompt} (${++serial})` }));
      const [full, early] = await Promise.all(
        [false, true].map((stopEarly) => harness.run(fresh(), {}, { stopEarly })),
      );
      expect(early.outcome).toBe(full.outcome);
    }),
    { seed: 3, numRuns: 12 },
  );
});

test("stopping early spends little on a judge that cannot pass", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit % 2 === 0) });
  const report = await harness.run(pairs(200), {}, { stopEarly: true });
  expect(report.judges[0]).toMatchObject({ verdict: "CANNOT_PASS", agreement: null });
  expect(harness.simulator.traffic("d").requests).toBeLessThan(160);
});

test("a resume refuses to mix judgments of two wordings of the prompt", async () => {
  await using harness = await startHarness({ d: judge() });
  const { id } = await harness.start(pairs(60), { budget: { tokens: 5000 } });
  await harness.client.waitForRun(id);
  const [{ key }] = (await runsIn(harness.host.store).get(id)).judges;
  await progressIn(harness.host.store, id).update(key, (progress) =>
    Object.assign(progress, { promptVersion: "older" }),
  );
  const { requests } = harness.simulator.traffic("d");
  await harness.client.resume(id, { tokens: 100_000 });
  expect((await harness.client.waitForRun(id)).failure).toMatch(/words the prompt differently/);
  expect(harness.simulator.traffic("d").requests).toBe(requests);
});

test("one judge under two names is asked twice", async () => {
  await using harness = await startHarness({ d: judge() });
  await harness.run(pairs(20), { reference: { name: "again", deployment: "d" } });
  expect(harness.simulator.traffic("d").answered).toBe(2 * 41);
});

test("a call that has had no turn for minutes leaves its activity, and is still made once", async () => {
  const { judgeWave } = activities;
  using _restore = { [Symbol.dispose]: () => void Object.assign(activities, { judgeWave }) };
  let busy = 0;
  activities.judgeWave = async (...given) => {
    const results = await judgeWave(...given);
    busy += results.filter((result) => result.kind === "not-asked" && result.reason === "busy").length;
    return results;
  };
  await using harness = await startHarness({ d: judge(undefined, { quota: { requestsPerMinute: 1200 } }) });
  const run = await harness.start(pairs(20));
  await vi.waitUntil(() => harness.simulator.traffic("d").answered > 3, 20_000);
  harness.clock.aheadMs = 5 * 60_000;
  expect((await harness.reportOn(run)).judges[0].agreement?.hits).toBe(20);
  expect(busy).toBeGreaterThan(0);
  expect(harness.simulator.traffic("d")).toMatchObject({ answered: 41, repeated: 0 });
});

test("what a run stores does not grow with the number of earlier runs", async () => {
  await using harness = await startHarness({});
  const dataset = await harness.client.uploadDataset([fileOf(pairs(10).map((row) => ({ ...row, said: "a" })))]);
  const judges = [{ name: "old", recorded: { holds: "verdicts" as const, column: "said" } }];
  const run = async (bar: number) =>
    harness.reportOn(await harness.client.startRun({ spec: specFor(dataset.id, [], { judges, bar }) }));
  const strict = await run(0.9);
  for (let earlier = 1; earlier < 30; earlier++) await run(0.8);
  const { earlierAttempts, attemptCount, warnings } = await run(0.8);
  expect([earlierAttempts.length, earlierAttempts[0].run, attemptCount]).toEqual([21, strict.id, 30]);
  expect(warnings.map(({ code }) => code)).toContain("bar-lowered");
});

test.each([
  [
    "another release",
    (cached) => ({ ...cached, derivedFrom: "older", report: { ...cached.report, headline: "Stale." } }),
  ],
  ["a report that lacks a field", (cached) => ({ ...cached, report: { ...cached.report, warnings: undefined } })],
])("a cached report is derived again when it is from %s", async (_, spoil) => {
  await using harness = await startHarness({ d: judge() });
  const report = await harness.run(pairs(20));
  const file = join(harness.home, "runs", report.id, "report.json");
  writeFileSync(file, JSON.stringify(spoil(JSON.parse(readFileSync(file, "utf8")))));
  expect(await harness.client.report(report.id)).toEqual(report);
});
