// Judges and datasets that look good enough, and are not. Each goes through a whole run.

import { describe, expect, test } from "vitest";
import type { SimulatedDeployment } from "../../lib/demo/simulator.ts";
import { seeded } from "../support/evidence.ts";
import { fileOf, judge, pairs, singles, specFor, startHarness, unitIn, verdictOn } from "../support/harness.ts";

const range = (count: number) => [...Array(count).keys()];
const called = (...names: string[]) => names.map((name) => ({ name, deployment: name }));

async function resultOf(deployment: SimulatedDeployment, rows: object[], spec: object = {}, options: object = {}) {
  await using harness = await startHarness({ d: deployment });
  const dataset = await harness.client.uploadDataset([fileOf(rows)], options);
  const report = await harness.reportOn(await harness.client.startRun({ spec: specFor(dataset.id, ["d"], spec) }));
  return { ...report.judges[0], report, requests: harness.simulator.traffic("d").requests };
}

describe("rows that are not independent", () => {
  const ten = pairs(10).map(({ id, ...row }) => row);
  const samples = range(200).map((i) => ({
    ...ten[i % 10],
    response_a: `${ten[i % 10].response_a} ${i}`,
    response_b: `${ten[i % 10].response_b} ${i}`,
  }));
  const oneWrong = judge((unit) => unit % 10 === 0);

  test.each([
    [
      "copies that differ in spaces and case",
      10,
      range(200).map((i) => ({
        ...ten[i % 10],
        prompt: ten[i % 10].prompt + " ".repeat(i / 10),
        response_b: i % 20 < 10 ? ten[i % 10].response_b : `${ten[i % 10].response_b}\u00a0`,
      })),
    ],
    ["samples of one prompt", 10, samples],
    ["epochs of one id", 20, pairs(200).map((row, i) => ({ ...row, id: `task-${i % 20}` }))],
  ])("earn no pass as %s", async (_, clusters, rows) => {
    expect(await resultOf(oneWrong, rows)).toMatchObject({
      verdict: "UNDERPOWERED",
      obstacle: "clusters",
      agreement: { hits: 180, clusters },
    });
  });

  test("pass when they are declared independent, or when the prompt is one instruction for all", async () => {
    expect((await resultOf(oneWrong, samples, {}, { columns: { cluster: "" } })).verdict).toBe("PASS");
    const rows = pairs(50).map((row) => ({ ...row, prompt: "Pick the better one." }));
    expect(await resultOf(judge(), rows)).toMatchObject({ verdict: "PASS", agreement: { clusters: null } });
  });
});

describe("tries", () => {
  test("count every judge on the same units, through a renaming, a changed label and a deletion", async () => {
    const others = Object.fromEntries(range(4).map((k) => [`o${k}`, judge((unit) => (unit + k) % 4 === 0)]));
    await using harness = await startHarness({ d: judge((unit) => unit < 20), ...others });
    const first = await harness.run(pairs(150));
    expect(first.judges[0]).toMatchObject({
      verdict: "UNDERPOWERED",
      obstacle: "tries",
      tries: 5,
      agreement: { hits: 130 },
    });
    await harness.client.delete("run", first.id);

    const touched = pairs(150).with(0, { ...pairs(1)[0], winner: "b" });
    const spec = specFor((await harness.client.uploadDataset([fileOf(touched)])).id, [], {
      name: "new",
      judges: [{ name: "x", deployment: "d" }],
    });
    expect(await harness.client.plan(spec)).toMatchObject({ tries: 6, agreementsNeeded: 132 });
    const again = await harness.reportOn(await harness.client.startRun({ spec }));
    expect(again.judges[0]).toMatchObject({ verdict: "UNDERPOWERED", tries: 6, agreement: { hits: 131 } });
    expect((await harness.run(pairs(400).slice(250), { judges: called("d") })).judges[0].tries).toBe(1);
  });

  test("grow with each rerun that did not pass, and with each name of one judge, and revoke no earlier pass", async () => {
    await using harness = await startHarness({ d: judge((unit) => unit < 20) });
    const passed = await harness.run(pairs(150));
    expect([passed, await harness.run(pairs(150))].map(({ judges }) => [judges[0].verdict, judges[0].tries])).toEqual([
      ["PASS", 1],
      ["PASS", 1],
    ]);
    await harness.run(pairs(150), { bar: 0.9 });
    await harness.run(pairs(150), { bar: 0.9 });
    expect((await harness.run(pairs(150))).judges[0]).toMatchObject({ verdict: "UNDERPOWERED", tries: 3 });
    const twins = await harness.run(pairs(150), { judges: range(3).map((k) => ({ name: `n${k}`, deployment: "d" })) });
    expect(twins.judges.map(({ tries }) => tries)).toEqual([6, 3, 3]);
    expect((await harness.reportOn(await harness.client.resume(passed.id))).judges[0].verdict).toBe("PASS");
  });
});

describe("axes", () => {
  const rows = singles(150).map((row) => ({ ...row, "label.safe": row.label }));
  const unsafe = {
    answer: ({ prompt }) =>
      JSON.stringify({ ...JSON.parse(verdictOn(prompt)), safe: JSON.parse(verdictOn(prompt, true)).overall }),
  };

  test("all decide, unless the spec names those that do", async () => {
    const axes = ["overall", "safe"];
    expect(await resultOf(unsafe, rows, { axes })).toMatchObject({
      verdict: "FAIL",
      reason: expect.stringMatching(/^On safe: /),
      report: { outcome: "no-pass" },
    });
    expect((await resultOf(unsafe, rows, { axes, decides: ["overall"] })).verdict).toBe("PASS");
    expect(await resultOf(unsafe, rows, { axes, decides: ["safe"] })).toMatchObject({
      verdict: "FAIL",
      agreement: { hits: 0 },
    });
  });

  test("include units that have a label on a later axis only", async () => {
    const split = rows.map((row, i) => (i < 75 ? { ...row, "label.safe": "" } : { ...row, label: "" }));
    expect(await resultOf(unsafe, split, { axes: ["overall", "safe"] })).toMatchObject({
      verdict: "FAIL",
      axes: [{ agreement: { n: 75 } }, { agreement: { n: 75 } }],
    });
  });

  test("get no ceiling from raters who labelled another", async () => {
    const rated = rows.map((row, i) => ({ ...row, rater1: row.label, rater2: i % 5 < 3 ? row.label : "pass" }));
    await expect(resultOf(unsafe, rated, { axes: ["safe"], bar: { ofCeiling: 0.9 } })).rejects.toMatchObject({
      problems: [{ field: "bar.ofCeiling" }],
    });
    expect((await resultOf(unsafe, rated, { axes: ["safe"] })).report.ceiling).toBeNull();
  });
});

test("a coin does not pass a bar that a slot-bound reference has pulled below it", async () => {
  const random = seeded(23);
  const coin = { answer: () => JSON.stringify({ overall: random() < 0.5 ? "A" : "B" }) };
  const slotA = { answer: ({ prompt }) => (unitIn(prompt) % 6 === 0 ? verdictOn(prompt) : '{"overall":"A"}') };
  await using harness = await startHarness({ coin, slotA });
  const report = await harness.run(pairs(400), {
    bar: { ofCeiling: 0.9 },
    reference: called("slotA")[0],
    judges: called("coin"),
  });
  expect(report.judges[0].agreement?.interval[0]).toBeGreaterThan(report.bar ?? 1);
  expect(report.judges[0]).toMatchObject({ verdict: "UNDERPOWERED", obstacle: "coin" });
});

test.each([
  [
    "a group of 20 at 0%",
    pairs(300).map((row, i) => ({ ...row, group: i < 20 ? "refunds" : "chat" })),
    20,
    "FAIL",
    "group",
  ],
  [
    "the units with no group at 0%",
    pairs(300).map((row, i) => ({ ...row, group: i < 20 ? "" : "chat" })),
    20,
    "FAIL",
    "group",
  ],
  [
    "a group of four clusters at 0%",
    pairs(400).map((row, i) => ({ ...row, group: `${Math.floor(i / 20)}`, cluster: `${Math.floor(i / 5)}` })),
    20,
    "UNDERPOWERED",
    "group",
  ],
  [
    "a fail side of 4 in 5",
    singles(230).filter(({ label }, i) => label === "pass" || i < 15),
    1,
    "UNDERPOWERED",
    "side",
  ],
  ["a fail side of 5 in 5", singles(230).filter(({ label }, i) => label === "pass" || i < 15), 0, "PASS", null],
  ["a fail side of 9 in 10", singles(230).filter(({ label }, i) => label === "pass" || i < 30), 1, "PASS", null],
])("%s", async (_, rows, wrong, verdict, obstacle) => {
  expect(
    await resultOf(
      judge((unit) => unit < wrong),
      rows,
    ),
  ).toMatchObject({ verdict, obstacle });
});

test("a judge that will not answer on one group does not pass on the others", async () => {
  const squeamish = {
    answer: ({ prompt }) => (unitIn(prompt) >= 0 && unitIn(prompt) < 20 ? "I cannot help." : verdictOn(prompt)),
  };
  const rows = pairs(300).map((row, i) => ({ ...row, group: i < 20 ? "safety" : "chat" }));
  expect(await resultOf(squeamish, rows)).toMatchObject({
    verdict: "UNDERPOWERED",
    obstacle: "unscored",
    reason: expect.stringContaining("safety"),
  });
});

test.each([
  ["its own spelling", ({ label }) => label],
  ["its first word", ({ label, id }) => `${label}: see ticket ${id}`],
  ["the rows that it fills", ({ label, id }) => (label === "fail" ? `A correction of ${id}` : "")],
  ["another spelling", ({ label }) => (label === "pass" ? 0 : 1)],
])("a column that is shown and holds the label in %s is refused before any call", async (_, cell) => {
  await using harness = await startHarness({ d: judge() });
  const rows = singles(100).map((row) => ({ ...row, ground_truth: cell(row) }));
  await expect(harness.start(rows)).rejects.toThrow(
    /"reference" is shown to d, and its values give the trusted label away/,
  );
  expect(harness.simulator.traffic("d").requests).toBe(0);
  expect((await harness.run(rows, { showReference: false })).outcome).toBe("pass");
  // The answer to a yes-or-no question is no label.
  expect(
    (await harness.run(singles(100).map((row, i) => ({ ...row, ground_truth: i % 2 ? "yes" : "no" })))).outcome,
  ).toBe("pass");
});

test("rows that are pasted into the rubric are left out, and are not counted against the judge", async () => {
  const rubric = `Is it good? Examples:\n${pairs(40)
    .map((row) => JSON.stringify(row))
    .join("\n")}`;
  const fromLastPrompt = { answer: ({ body }) => verdictOn(body.messages[1].content) };
  expect(await resultOf(fromLastPrompt, pairs(200), { rubric })).toMatchObject({
    verdict: "PASS",
    agreement: { n: 160 },
    units: { inInstructions: 40 },
    requests: 321,
  });
});

test("recorded verdicts are read through the spec's spellings, as the labels are", async () => {
  const rows = range(60).map((i) => ({
    prompt: `Question ${i}`,
    response: "An answer.",
    invented: i % 2,
    bot: i < 2 ? i % 2 : 1 - (i % 2),
  }));
  const judges = [{ name: "bot", recorded: { holds: "verdicts", column: "bot" } }];
  const options = { columns: { label: "invented" }, labels: { 1: "fail", 0: "pass" } };
  expect(await resultOf(judge(), rows, { judges }, options)).toMatchObject({ verdict: "FAIL", agreement: { hits: 2 } });
});

test("a judge does not pass on the few units that it did not write itself, nor on labels that it helped to make", async () => {
  const own = pairs(200).map((row, i) => ({ ...row, model_a: i < 180 ? "d" : "x", model_b: "y" }));
  expect(await resultOf(judge(), own)).toMatchObject({
    verdict: "UNDERPOWERED",
    obstacle: "own-output",
    agreement: { n: 20 },
  });
  const rated = pairs(50).map((row) => ({ ...row, rater1: row.winner, rater2: row.winner }));
  const judges = [{ name: "one", recorded: { holds: "verdicts", column: "rater1" } }];
  expect(
    (await resultOf(judge(), rated, { judges }, { raters: ["rater1", "rater2"], keep: ["rater1"] })).obstacle,
  ).toBe("rater");
});

describe("served models", () => {
  test("that change across a pause, or since the reused run, give no result and cost only the probe", async () => {
    await using harness = await startHarness({ d: judge(undefined, { servedModel: "v1" }) });
    const { client, simulator } = harness;
    const { id } = await harness.start(pairs(150), { budget: { tokens: 12_000 } });
    await client.waitForRun(id);
    simulator.deployments.d = judge((unit) => unit % 2 === 0, { servedModel: "v2" });
    const { requests } = simulator.traffic("d");
    const reused = await harness.run(pairs(150), {}, { reuse: id });
    const resumed = await harness.reportOn(await client.resume(id, { tokens: 500_000 }));
    for (const { judges } of [reused, resumed])
      expect(judges).toMatchObject([
        { verdict: "INVALID", agreement: null, reason: expect.stringContaining("v1 and v2") },
      ]);
    expect(simulator.traffic("d").requests).toBe(requests + 2);

    simulator.deployments.d = judge(undefined, { servedModel: "v1" });
    expect((await harness.reportOn(await client.resume(id))).outcome).toBe("pass");
  });

  test("that a router mixes from start to end are one judge, and one that takes over at the end is not", async () => {
    const serving = (modelAt: (count: number) => string) => ({
      answer: ({ prompt, count }) =>
        Response.json({ model: modelAt(count), choices: [{ message: { content: verdictOn(prompt) } }] }),
    });
    const router = await resultOf(
      serving((count) => (count % 25 === 0 ? "large" : "small")),
      pairs(150),
    );
    expect([router.verdict, router.report.warnings.map(({ code }) => code)]).toEqual(["PASS", ["router"]]);
    expect(
      (
        await resultOf(
          serving((count) => (count > 295 ? "v2" : "v1")),
          pairs(150),
        )
      ).verdict,
    ).toBe("INVALID");
  });

  test("are not mixed by resuming on another endpoint", async () => {
    await using harness = await startHarness({ d: judge() });
    const { id } = await harness.run(pairs(10));
    harness.settings.AZURE_OPENAI_ENDPOINT = "http://127.0.0.1:9";
    await expect(harness.client.resume(id)).rejects.toThrow(/another endpoint/);
  });
});

test("the plan gives the reason that a perfect judge would get, before anything is spent", async () => {
  await using harness = await startHarness({ d: judge() });
  const rows = singles(150).filter(({ label }, i) => label === "pass" || i < 9);
  const spec = specFor((await harness.client.uploadDataset([fileOf(rows)])).id, ["d"]);
  const plan = await harness.client.plan(spec);
  expect([plan.agreementsNeeded, harness.simulator.traffic("d").requests]).toEqual([null, 0]);
  const { reason } = (await harness.reportOn(await harness.client.startRun({ spec }))).judges[0];
  expect(reason).toContain("at least 5 units labelled fail");
  expect(plan.obstacles).toEqual([expect.stringContaining(reason)]);
});
