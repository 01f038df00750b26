import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import type { Ledger } from "../../lib/judging/budget.ts";
import { meterFor, openLedger } from "../../lib/judging/budget.ts";
import { Collection } from "../../lib/store/collection.ts";
import { completionOf } from "../model/support.ts";
import { errorResponse, fileOf, judge, pairs, specFor, startHarness, unitIn, verdictOn } from "../support/harness.ts";

const price = { input: 1000, output: 2000 };

test.each([
  ["tokens", 30_000],
  ["money", 45],
])("a budget in %s is never passed, and the run goes on with more", async (kind, limit) => {
  const billed = { tokens: 0, money: 0 };
  // Uses all of every cap, so that calls in flight cost what was held for them.
  const answer = ({ prompt, body }) => {
    const [input, output] = [Math.ceil(prompt.length / 4), body.max_completion_tokens];
    billed.tokens += input + output;
    billed.money += (input * price.input + output * price.output) / 1e6;
    const usage = { prompt_tokens: input, completion_tokens: output };
    return Response.json({
      model: "m",
      usage,
      choices: [{ finish_reason: "stop", message: { content: verdictOn(prompt) } }],
    });
  };
  await using harness = await startHarness({ one: { answer, latencyMs: 20 }, two: { answer } });
  const judges = ["one", "two"].map((name) => ({ name, deployment: name, price }));
  const { id } = await harness.start(pairs(60), { judges, budget: { [kind]: limit } });

  const paused = await harness.client.waitForRun(id);
  expect(paused).toMatchObject({ status: "paused", result: { outcome: "no-result" } });
  expect(billed[kind]).toBeLessThanOrEqual(limit);
  expect(billed[kind]).toBeGreaterThan(0.9 * limit);
  expect(paused.budget?.spent[kind]).toBeCloseTo(billed[kind]);

  await expect(harness.client.resume(id, { [kind]: limit / 3 })).rejects.toMatchObject({
    problems: [{ field: `budget.${kind}` }],
  });
  const report = await harness.reportOn(await harness.client.resume(id, { [kind]: limit * 10 }));
  expect(report.judges.map(({ agreement }) => agreement?.hits)).toEqual([60, 60]);
  expect((await harness.client.run(id)).status).toBe("completed");
});

test("a budget that is only just enough does not pause the run", async () => {
  await using harness = await startHarness({ d: judge() });
  const { cost } = (await harness.run(pairs(50))).judges[0];
  const tokens = (cost.tokens?.input ?? 0) + (cost.tokens?.output ?? 0) + 2000;
  expect((await harness.run(pairs(50), { budget: { tokens } })).outcome).toBe("pass");
});

test("the plan calls nobody, counts what a run then spends, and leaves an unknown price unknown", async () => {
  await using harness = await startHarness({ d: judge() });
  const judges = [
    { name: "priced", deployment: "d", price },
    { name: "unpriced", deployment: "d" },
  ];
  const dataset = await harness.client.uploadDataset([fileOf(pairs(150))]);
  const spec = specFor(dataset.id, [], { judges });
  const plan = await harness.client.plan(spec);
  expect(plan).toMatchObject({
    agreementsNeeded: 130,
    total: { calls: 600, money: null },
    judges: [{}, { money: null }],
  });
  expect(harness.simulator.traffic("d").requests).toBe(0);

  const report = await harness.reportOn(await harness.client.startRun({ spec }));
  expect(plan.judges[0].inputTokens / (report.judges[0].cost.tokens?.input ?? 0)).toBeCloseTo(1, 1);
  await expect(harness.client.startRun({ spec: { ...spec, budget: { money: 5 } } })).rejects.toMatchObject({
    problems: [{ field: "judges.1.price" }],
  });
});

test("replies that break off are charged to the budget", async () => {
  const breaksOff = () =>
    new Response(new ReadableStream({ start: (stream) => void setTimeout(() => stream.error(), 50) }));
  await using harness = await startHarness({
    d: { answer: ({ prompt, count }) => (count === 1 ? verdictOn(prompt) : breaksOff()) },
  });
  const { id } = await harness.start(pairs(50), { budget: { tokens: 5000 } });
  expect((await harness.client.waitForRun(id)).status).toBe("paused");
  // Each is charged at least its cap of 288 tokens.
  expect(harness.simulator.traffic("d").answered).toBeLessThan(5000 / 288);
});

test("the plan warns of ties that bar a steady judge, and of a budget that is too small", async () => {
  await using harness = await startHarness({});
  const file = fileOf(pairs(150).map((row, i) => (i < 30 ? { ...row, winner: "tie" } : row)));
  const warningsOn = async (options: object, more = {}) =>
    (await harness.client.plan(specFor((await harness.client.uploadDataset([file], options)).id, ["d"], more)))
      .warnings;
  expect(await warningsOn({}, { budget: { tokens: 100 } })).toEqual([
    expect.stringMatching(/^20% .* ties/),
    expect.stringMatching(/over the budget/),
  ]);
  expect(await warningsOn({ labels: { tie: null } })).toEqual([]);
});

test("what a crash left held as in flight stays charged, and does not stall the resume", async () => {
  await using harness = await startHarness({ d: judge() });
  const { id } = await harness.start(pairs(60), { budget: { tokens: 5000 } });
  await harness.client.waitForRun(id);
  const ledgers = new Collection<Ledger>(harness.host.store, `runs/${id}`, "budget");
  const lost = await ledgers.update("ledger", (ledger) => {
    Object.assign(ledger, { inFlight: 3, settledBy: Date.now() + 3_600_000 });
    ledger.spent.tokens += 3000;
    return ledger.spent.tokens;
  });
  await harness.client.resume(id, { tokens: 12_000 });
  await vi.waitUntil(async () => (await harness.client.run(id)).status === "paused", 20_000);
  expect((await harness.client.run(id)).budget?.spent.tokens).toBeGreaterThan(lost);
});

test("a hold that nobody settles stops blocking once its call must have ended", async () => {
  await using harness = await startHarness({});
  await openLedger(harness.host.store, "r", { tokens: 1000 });
  const meter = meterFor(harness.host, "r", undefined);
  const most = { input: 500, output: 100, reasoning: 0 };
  expect(await meter.hold(most, 45_000, "d")).not.toBeNull();
  harness.clock.aheadMs = 10 * 60_000;
  expect(await Promise.race([meter.hold(most, 45_000, "d"), sleep(5000, "still waiting")])).toBeNull();
});

test.each([
  ["is dropped", () => Response.error()],
  ["gets a 504", () => errorResponse(504)],
])("a call that %s after the model ran counts against the budget", async (_, lose) => {
  let billed = 0;
  const answer = ({ prompt, count }) => {
    billed += Math.ceil(prompt.length / 4) + Math.ceil(verdictOn(prompt).length / 4);
    return count % 3 === 0 ? lose() : verdictOn(prompt);
  };
  await using harness = await startHarness({ d: { answer } });
  const { id } = await harness.start(pairs(200), { budget: { tokens: 20_000 } });
  const { status, budget } = await harness.client.waitForRun(id);
  expect(status).toBe("paused");
  expect(billed).toBeLessThanOrEqual(budget?.spent.tokens);
  expect(budget?.spent.tokens).toBeLessThanOrEqual(20_000);
});

test.each([
  ["on every call", 5000],
  ["only on real units", 0],
])("reasoning that ignores its cap %s does not break the budget", async (_, onProbe) => {
  let billed = 0;
  const answer = ({ prompt }) => {
    const reasoning_tokens = unitIn(prompt) < 0 ? onProbe : 5000;
    billed += 220 + reasoning_tokens;
    const usage = {
      prompt_tokens: 200,
      completion_tokens: 20 + reasoning_tokens,
      completion_tokens_details: { reasoning_tokens },
    };
    return completionOf({ content: verdictOn(prompt) }, usage);
  };
  await using harness = await startHarness({ d: { answer, latencyMs: 30 } });
  const judges = [{ name: "d", deployment: "d", parameters: { maxTokens: 300 } }];
  const { id } = await harness.start(pairs(60), { judges, budget: { tokens: 20_000 } });
  expect(await harness.client.waitForRun(id)).toMatchObject({
    status: "paused",
    budget: { spent: { tokens: billed } },
  });
  expect(billed).toBeLessThanOrEqual(20_000);
});

test("a connection that is refused costs nothing", async () => {
  await using harness = await startHarness({ d: judge() });
  await harness.simulator.close();
  const { id } = await harness.start(pairs(20), { budget: { tokens: 20_000 } });
  expect((await harness.client.waitForRun(id)).budget?.spent.tokens).toBe(0);
});

test("cached tokens are priced, by the spec's rates or else the usual ones", async () => {
  const usage = {
    prompt_tokens: 1000,
    completion_tokens: 10,
    prompt_tokens_details: { cached_tokens: 600, cache_write_tokens: 300 },
  };
  await using harness = await startHarness({
    d: { answer: ({ prompt }) => completionOf({ content: verdictOn(prompt) }, usage) },
  });
  const judges = [
    { name: "usual", deployment: "d", price },
    { name: "stated", deployment: "d", price: { ...price, cacheRead: 100, cacheWrite: 2000 } },
  ];
  const report = await harness.run(pairs(20), { judges });
  // A call costs 0.1 + 0.3 + 0.375 + 0.02 at the usual rates, and 0.1 + 0.06 + 0.6 + 0.02 at the stated ones.
  expect(report.judges.map(({ cost }) => cost.money)).toEqual([expect.closeTo(40 * 0.795), expect.closeTo(40 * 0.78)]);
  expect(report.cheapestPassing).toBe("stated");
});

test("calls are not free when a server states that they used no tokens", async () => {
  const usage = { prompt_tokens: 0, completion_tokens: 0 };
  await using harness = await startHarness({
    d: { answer: ({ prompt }) => completionOf({ content: verdictOn(prompt) }, usage) },
  });
  const { id } = await harness.start(pairs(50), { budget: { tokens: 5000 } });
  expect((await harness.client.waitForRun(id)).status).toBe("paused");
});
