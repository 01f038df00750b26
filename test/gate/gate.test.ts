import pMap from "p-map";
import { describe, expect, test } from "vitest";
import type { SimulatedDeployment } from "../../lib/demo/simulator.ts";
import { DAY_MS } from "../../lib/monitor/schedule.ts";
import {
  errorResponse,
  fileOf,
  judge,
  pairs,
  singles,
  specFor,
  startHarness,
  unitIn,
  verdictOn,
} from "../support/harness.ts";

const v1 = (errsOn?: (unit: number) => boolean) => judge(errsOn, { servedModel: "v1" });
const half = (unit: number) => unit % 2 === 0;
const repeat = { control: { kind: "repeat" } } as const;

/** Judge "d" has had one run on these rows. */
async function afterOneRun(first = v1(), rows: object[] = pairs(100), spec: object = {}) {
  const harness = await startHarness({ d: first });
  const { client, simulator } = harness;
  const report = await harness.run(rows, spec);
  const ask = async (changes: object = {}, asked = rows, options = {}) =>
    client.gate({
      spec: specFor((await client.uploadDataset([fileOf(asked)], options)).id, ["d"], changes),
      judge: "d",
    });
  return {
    ...harness,
    id: report.id,
    ask,
    isOpen: async (...given: Parameters<typeof ask>) => (await ask(...given)).open,
    isOpenOnAny: async () =>
      (await client.gate({ spec: { ...specFor("", ["d"]), dataset: undefined }, judge: "d" })).open,
    becomes: (deployment: SimulatedDeployment) => void Object.assign(simulator.deployments, { d: deployment }),
    repeated: async () => harness.reportOn(await client.startControl(report.id, repeat)),
  };
}

test("it opens for this exact judge on this exact task, whatever they are called and however the rows are sorted", async () => {
  await using g = await afterOneRun();
  const { requests } = g.simulator.traffic("d");
  expect(await g.ask({ name: "renamed" }, pairs(100).reverse())).toMatchObject({ open: true, run: g.id });
  const others = [
    g.isOpen({ rubric: "Is it really good?" }),
    g.isOpen({ judges: [{ name: "d", deployment: "d", parameters: { temperature: 1 } }] }),
    g.isOpen({ bar: 0.99 }),
    g.isOpen({}, pairs(101)),
    g.isOpen({}, pairs(100).with(0, { ...pairs(1)[0], prompt: "Another question" })),
    g.isOpen({}, pairs(100).with(0, { ...pairs(1)[0], winner: "tie" })),
    g.isOpen(
      {},
      pairs(100).map((row, i) => ({ ...row, group: `${i % 2}` })),
    ),
    g.isOpen(
      {},
      pairs(100).map((row, i) => ({ ...row, cluster: `${i % 4}` })),
    ),
  ];
  expect(await Promise.all(others)).toEqual(others.map(() => false));
  expect([await g.isOpen({ bar: 0.95 }), g.simulator.traffic("d").requests]).toEqual([true, requests]);
  g.settings.AZURE_OPENAI_ENDPOINT = "http://127.0.0.1:9";
  expect(await g.isOpen()).toBe(false);
});

test("a pass on one scale says nothing of another", async () => {
  await using harness = await startHarness({
    d: { answer: ({ prompt }) => `{"overall":${prompt.includes("GOOD") ? 5 : 1}}` },
  });
  const file = fileOf(singles(60).map((row) => ({ ...row, label: row.label === "pass" ? 5 : 1 })));
  const specOn = async (max: number, passMark = 3) =>
    specFor((await harness.client.uploadDataset([file], { scale: { min: 1, max } })).id, ["d"], { passMark });
  await harness.reportOn(await harness.client.startRun({ spec: await specOn(5) }));
  const asked = [
    { spec: await specOn(5) },
    { spec: await specOn(10) },
    { spec: await specOn(5, 4) },
    { spec: { ...(await specOn(5)), dataset: undefined }, scale: { min: 1, max: 10 } },
  ];
  expect(await pMap(asked, async (request) => (await harness.client.gate({ ...request, judge: "d" })).open)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

describe("it closes, and stays closed when the evidence is deleted, after", () => {
  test.each([
    ["a coin's repeat", v1(half), 1, /gave FAIL|measured a fall/],
    ["two repeats that fell by the threshold, though above the bar", v1((unit) => unit < 6), 2, /measured a fall/],
    ["a repeat that another model served", judge(undefined, { servedModel: "v2" }), 1, /another model, v2/],
    [
      "a repeat that is unreadable on a third of the units",
      { servedModel: "v1", answer: ({ prompt }) => (unitIn(prompt) % 3 === 0 ? "Hard to say." : verdictOn(prompt)) },
      1,
      /unanswered/,
    ],
    ["unreadable replies", { servedModel: "v1", answer: () => "Hard to say." }, 1, /could not be read/],
    ["a deployment that is gone", { answer: () => errorResponse(404) }, 1, /is gone/],
  ])("%s", async (_, deployment, times, why) => {
    await using g = await afterOneRun();
    g.becomes(deployment);
    for (let time = 0; time < times; time++) await g.repeated();
    await g.client.delete("run", g.id);
    expect(await g.ask()).toMatchObject({ open: false, reason: expect.stringMatching(why) });
    g.becomes(v1());
    await g.run(pairs(100));
    expect(await g.isOpen()).toBe(true);
  });

  test("a run of another prompt that met another model", async () => {
    await using g = await afterOneRun();
    g.becomes(judge(undefined, { servedModel: "v2" }));
    await g.run(singles(30), { rubric: "Another question?" });
    expect(await g.isOpen()).toBe(false);
  });

  test.each([
    ["a FAIL on nearly the same units", pairs(101), {}, {}],
    [
      "a run that was stopped far below this bar, though its own was higher",
      pairs(100),
      { bar: 0.85 },
      { stopEarly: true },
    ],
  ])("%s", async (_, rows, spec, request) => {
    await using g = await afterOneRun();
    g.becomes(v1(() => true));
    await g.run(rows, spec, request);
    expect(await g.isOpen()).toBe(false);
  });

  test("a monitor's alarm", async () => {
    await using g = await afterOneRun();
    await g.client.waitForCheck(await g.client.freeze({ run: g.id, judge: "d", name: "watch" }));
    expect(await g.isOpen()).toBe(true);
    g.becomes(v1((unit) => unit < 8));
    await g.client.waitForCheck(await g.client.startCheck("watch"));
    await g.client.delete("monitor", "watch");
    expect(await g.ask()).toMatchObject({ open: false, reason: expect.stringContaining("monitor watch then found") });
  });

  test("a first baseline that is well below the pass, though above the bar", async () => {
    await using g = await afterOneRun();
    g.becomes(v1((unit) => unit < 10));
    await g.client.waitForCheck(await g.client.freeze({ run: g.id, judge: "d", name: "watch" }));
    expect(await g.isOpen()).toBe(false);
    expect((await g.client.monitor("watch")).undelivered).toMatchObject([
      { title: expect.stringContaining("has fallen since it was qualified") },
    ]);
  });
});

describe("it stays open after", () => {
  test("an outage, in a repeat, a new run or a check", async () => {
    await using g = await afterOneRun();
    await g.client.waitForCheck(await g.client.freeze({ run: g.id, judge: "d", name: "watch" }));
    g.becomes({ answer: () => errorResponse(403) });
    await g.repeated();
    await g.run(pairs(100));
    await g.client.waitForCheck(await g.client.startCheck("watch"));
    expect(await g.isOpen()).toBe(true);
  });

  test("a repeat that is merely underpowered", async () => {
    await using g = await afterOneRun(
      v1((unit) => unit < 20),
      pairs(150),
    );
    g.becomes(v1((unit) => unit < 24));
    await g.repeated();
    await g.repeated();
    expect(await g.isOpen()).toBe(true);
  });

  test("a resume of an older failure that makes no call, or a reuse of it", async () => {
    await using g = await afterOneRun(v1(half));
    g.becomes(v1());
    await g.run(pairs(100));
    await g.reportOn(await g.client.resume(g.id));
    await g.run(pairs(100), {}, { reuse: g.id });
    expect(await g.isOpen()).toBe(true);
  });

  test.each([false, true])("a try at a bar that nobody could reach, stopping early: %s", async (stopEarly) => {
    await using g = await afterOneRun();
    await g.run(pairs(100), { bar: 0.99 }, { stopEarly });
    expect(await g.isOpen()).toBe(true);
  });

  test("a run on labels of one class", async () => {
    await using g = await afterOneRun(v1(), singles(90));
    await g.run(
      singles(300)
        .slice(150)
        .filter(({ label }) => label === "pass"),
    );
    expect([await g.isOpen(), await g.isOpenOnAny()]).toEqual([true, true]);
  });
});

test("a pass cannot be lifted over a later failure by a fast clock, a resume or a reuse", async () => {
  await using g = await afterOneRun();
  g.clock.aheadMs = 3_600_000;
  const fast = await g.run(pairs(100));
  g.clock.aheadMs = 0;
  g.becomes(v1(half));
  await g.run(pairs(100));
  expect(await g.isOpen()).toBe(false);
  await g.reportOn(await g.client.resume(fast.id));
  expect((await g.run(pairs(100), {}, { reuse: fast.id })).outcome).toBe("pass");
  expect(await g.isOpen()).toBe(false);
});

test("with any dataset, a pass on a few easy units does not outweigh a failure, and corrected labels do", async () => {
  await using g = await afterOneRun(v1((unit) => unit >= 70));
  expect((await g.run(pairs(20))).outcome).toBe("pass");
  expect(await g.isOpenOnAny()).toBe(false);
  await g.run(pairs(100));
  expect((await g.run(pairs(70))).headline).toContain("This run lacks 30 units");
  expect(await g.isOpenOnAny()).toBe(false);
  const corrected = pairs(100).map((row, i) => (i < 70 ? row : { ...row, winner: row.winner === "a" ? "b" : "a" }));
  await g.run(corrected);
  expect(await g.isOpenOnAny()).toBe(true);
});

test("it counts the units that were scored", async () => {
  await using g = await afterOneRun(
    v1(),
    pairs(100).map((row, i) => ({ ...row, model_a: i < 30 ? "d" : "x", model_b: "y" })),
  );
  expect((await g.ask()).reason).toContain("passed on 70 units");
});

test("a pass lasts 35 days from its oldest judgment, or as long as a monitor checks it", async () => {
  await using g = await afterOneRun();
  g.clock.aheadMs = 34 * DAY_MS;
  await g.run(pairs(100), {}, { reuse: g.id });
  expect(await g.isOpen()).toBe(true);
  g.clock.aheadMs = 36 * DAY_MS;
  expect(await g.ask()).toMatchObject({ open: false, reason: expect.stringContaining("35 days") });
  await g.client.waitForCheck(await g.client.freeze({ run: g.id, judge: "d", name: "watch", schedule: "weekly" }));
  expect(await g.isOpen()).toBe(true);
  g.clock.aheadMs = 45 * DAY_MS;
  expect(await g.ask()).toMatchObject({ open: false, reason: expect.stringContaining("overdue") });
});

test("a chain of reuses is as old as its first run, and hides nothing that was seen since", async () => {
  await using g = await afterOneRun();
  g.becomes(judge(half, { servedModel: "v2" }));
  const invalid = await g.run(pairs(120), {}, { reuse: g.id });
  expect((await g.run(pairs(100), {}, { reuse: invalid.id })).outcome).toBe("pass");
  expect(await g.ask()).toMatchObject({ open: false, reason: expect.stringContaining("another model") });

  await using h = await afterOneRun();
  h.becomes(v1(half));
  await h.run(pairs(100));
  const paused = await h.run(pairs(120), { budget: { tokens: 100 } }, { reuse: h.id });
  expect([(await h.run(pairs(100), {}, { reuse: paused.id })).outcome, await h.isOpen()]).toEqual(["pass", false]);
});

test("a chain of reuses is not held back by the misses that it has since made up", async () => {
  const lossy = {
    servedModel: "v1",
    answer: ({ prompt }) => (unitIn(prompt) === 99 ? errorResponse(400) : verdictOn(prompt, unitIn(prompt) < 12)),
  };
  await using g = await afterOneRun(lossy);
  expect(await g.isOpen()).toBe(false);
  g.becomes(v1());
  const second = await g.run(pairs(100), {}, { reuse: g.id });
  await g.run(pairs(100), {}, { reuse: second.id });
  expect(await g.isOpen()).toBe(true);
});

test("runs that passed a lower bar count as tries at the bar that is asked about", async () => {
  await using g = await afterOneRun(
    v1((unit) => unit < 30),
    pairs(150),
    { bar: 0.5 },
  );
  for (let again = 0; again < 3; again++) await g.run(pairs(150), { bar: 0.5 });
  g.becomes(v1((unit) => unit < 20));
  await g.run(pairs(150), { bar: 0.5 });
  expect(await g.ask()).toMatchObject({ open: false, reason: expect.stringContaining("with 5 tries") });
});

test("a monitor keeps alive only a pass whose axes it watches", async () => {
  const both = {
    answer: ({ prompt }) =>
      JSON.stringify({ ...JSON.parse(verdictOn(prompt)), safe: JSON.parse(verdictOn(prompt)).overall }),
  };
  const [axes, rows] = [["overall", "safe"], singles(60).map((row) => ({ ...row, "label.safe": row.label }))];
  await using g = await afterOneRun(both, rows, { axes, decides: ["overall"] });
  await g.run(rows, { axes });
  g.clock.aheadMs = 40 * DAY_MS;
  await g.client.waitForCheck(await g.client.freeze({ run: g.id, judge: "d", name: "watch" }));
  expect([await g.isOpen({ axes, decides: ["overall"] }), await g.isOpen({ axes })]).toEqual([true, false]);
});
