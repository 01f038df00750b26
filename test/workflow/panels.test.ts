import { expect, test } from "vitest";
import { parse } from "yaml";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { grade, unlabelled } from "../grade/support.ts";
import {
  errorResponse,
  type Harness,
  judge,
  pairs,
  specFor,
  startHarness,
  unitIn,
  verdictOn,
} from "../support/harness.ts";

/** It picks slot A on every fourth pair, so the two orders disagree there. */
const wavering = {
  answer: ({ prompt }: { prompt: string }) => (unitIn(prompt) % 4 === 0 ? '{"overall":"A"}' : verdictOn(prompt)),
};
const SINGLES = [
  { name: "cheap", deployment: "cheap", price: { input: 1, output: 1 } },
  { name: "dear", deployment: "dear", price: { input: 20, output: 20 } },
];
const judges = [...SINGLES, { name: "thrifty", cascade: ["cheap", "dear"] }];
const DAY = 86_400_000;

async function gateOf({ client }: Harness, run: string, more: object = {}) {
  return client.gate({ spec: specFor((await client.run(run)).dataset, [], { judges, ...more }), judge: "thrifty" });
}

test("a suggested cascade is qualified for nothing, and counts the panels that it was picked from", async () => {
  await using harness = await startHarness({ cheap: wavering, dear: judge(), other: wavering });
  const three = [...SINGLES, { name: "other", deployment: "other", price: { input: 2, output: 2 } }];
  const first = await harness.run(pairs(120), { judges: three });
  const { searched = 0, suggestion } = first.panelSearch ?? {};
  const paid = harness.simulator.traffic("dear").requests;
  const own = { name: "mine", cascade: ["other", "dear"] };
  const second = await harness.run(
    pairs(120),
    { judges: [...three, own, ...parse(suggestion?.lines.join("\n") ?? "")] },
    { reuse: first.id },
  );

  expect(harness.simulator.traffic("dear").requests).toBe(paid);
  const [, dear, , mine, picked] = second.judges;
  expect([searched, dear.tries, mine.tries, picked.tries, picked.verdict]).toEqual([5, 5, 5, 10, "PASS"]);
  expect(second.cheapestPassing).toBe(picked.name);
  expect(verifyBundle(await harness.client.exportRun(second.id)).verified).toBe(true);
});

test("a cascade that is frozen, graded or called pays only for the stages that it needs", async () => {
  await using harness = await startHarness({ cheap: wavering, dear: judge() });
  const { client, simulator } = harness;
  const { id } = await harness.run(pairs(120), { judges }, { stopEarly: true });
  async function dearCalls(work: () => Promise<unknown>) {
    const before = simulator.traffic("dear").answered;
    await work();
    return simulator.traffic("dear").answered - before;
  }

  // Each run probes once, and 30 of its 120 pairs go on to the dear judge.
  const freezing = async () =>
    expect((await client.waitForCheck(await client.freeze({ run: id, judge: "thrifty", name: "live" }))).status).toBe(
      "stable",
    );
  expect(await dearCalls(freezing)).toBe(3 * 61);
  const grading = async () =>
    expect(await grade(harness, id, "thrifty", unlabelled(pairs(400)))).toMatchObject({
      judged: { rate: 0.5 },
      escalated: 100,
      pass: { holds: true },
    });
  expect(await dearCalls(grading)).toBe(201);
  const [unsure, sure] = unlabelled(pairs(2));
  expect(await dearCalls(async () => expect((await client.verdict("live", sure)).verdict).toBe("b"))).toBe(0);
  expect(await dearCalls(async () => expect((await client.verdict("live", unsure)).verdict).toBe("a"))).toBe(2);
  await expect(client.startCheck("live", "Another rubric.")).rejects.toMatchObject({ status: 400 });
  for (const page of ["monitors/live", `runs/${id}/report`])
    expect((await fetch((await client.link(page)).url)).status).toBe(200);
  expect(await gateOf(harness, id)).toMatchObject({ open: true, monitors: [{ name: "live" }] });
});

test("a panel's gate is its own: it closes with another member, order or model", async () => {
  await using harness = await startHarness({ cheap: wavering, dear: judge() });
  const { id } = await harness.run(pairs(120), { judges });
  expect((await gateOf(harness, id)).open).toBe(true);
  const edits = [
    [...SINGLES, { name: "thrifty", cascade: ["dear", "cheap"] }],
    [...SINGLES, { name: "thrifty", vote: ["cheap", "dear"] }],
    [{ ...SINGLES[0], rubric: "Be strict." }, ...judges.slice(1)],
  ];
  for (const edited of edits) expect((await gateOf(harness, id, { judges: edited })).open).toBe(false);

  await harness.client.waitForCheck(await harness.client.freeze({ run: id, judge: "thrifty", name: "live" }));
  harness.simulator.deployments.dear = judge(undefined, { servedModel: "dear-2" });
  harness.clock.aheadMs = DAY;
  const [{ check }] = (await harness.client.runDue()).monitors;
  const { trigger, notes } = await harness.client.waitForCheck({ monitor: "live", id: check ?? "" });
  expect([trigger, notes.join()]).toEqual(["model-change", expect.stringContaining("dear: The served model changed")]);
  expect(await gateOf(harness, id)).toMatchObject({ open: false, reason: expect.stringContaining("dear-2") });
});

test("a cascade's monitor alarms when a stage drifts, and is invalid when one is down", async () => {
  await using harness = await startHarness({ cheap: wavering, dear: judge() });
  const { client, simulator } = harness;
  const { id } = await harness.run(pairs(120), { judges });
  await client.waitForCheck(await client.freeze({ run: id, judge: "thrifty", name: "live" }));
  simulator.deployments.cheap = { answer: () => errorResponse(401) };
  const paid = simulator.traffic("dear").answered;
  expect(await client.waitForCheck(await client.startCheck("live"))).toMatchObject({
    status: "invalid",
    summary: expect.stringContaining("cheap has no result"),
  });
  expect(simulator.traffic("dear").answered - paid).toBeLessThanOrEqual(1);
  Object.assign(simulator.deployments, { cheap: wavering, dear: judge(() => true) });
  expect((await client.waitForCheck(await client.startCheck("live"))).status).toBe("alarm");
  expect((await gateOf(harness, id)).open).toBe(false);
});

test("a panel that cannot be built is refused before any call", async () => {
  await using harness = await startHarness({ cheap: wavering, dear: judge() });
  const panels = [
    { name: "p", vote: ["cheap", "nobody", "p"] },
    { name: "q", cascade: ["cheap", "cheap", "q"], deployment: "dear" },
  ];
  const { problems } = await harness.start(pairs(20), { judges: [...SINGLES, ...panels] }).catch((error) => error);
  expect(problems.map(({ field }: { field: string }) => field)).toEqual([
    "judges.2.vote.1",
    "judges.2.vote.2",
    "judges.3.deployment",
    "judges.3.cascade.1",
    "judges.3.cascade.2",
  ]);
  expect(harness.simulator.traffic("cheap").requests).toBe(0);
});
