import { describe, expect, test } from "vitest";
import type { Store } from "../../lib/store/store.ts";
import { activities } from "../../lib/workflow/activities.ts";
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
import { fresh, grade, gradingOf, startGrading, unlabelled } from "./support.ts";

/** It fails one good response in ten, and never passes a poor one. */
const harsh = (more = {}) => ({
  answer: ({ prompt }: { prompt: string }) => verdictOn(prompt, prompt.includes("GOOD") && unitIn(prompt) % 10 === 1),
  ...more,
});
/** Of 1,000 such rows 800 are good, and the harsh judge passes 720 of those. */
const isGood = (row: number) => row % 100 < 80;

describe("the result", () => {
  test("corrects the judge's rate by its errors, overall and for each group and model", async () => {
    await using harness = await startHarness({ d: harsh() });
    const { id } = await harness.run(singles(300));
    const rows = fresh(1000, isGood, (row) => ({ group: row % 100 < 50 ? "easy" : "hard", model: `m${row % 2}` }));
    const grading = await grade(harness, id, "d", rows, { threshold: 0.7 });

    expect(grading).toMatchObject({ n: 1000, judged: { rate: 0.72 }, pass: { holds: true }, check: { passed: true } });
    // The qualification saw 180 of 200 passes and 100 of 100 fails.
    expect(grading.estimate).toMatchObject({ method: "qualification", rate: expect.closeTo(0.8, 9) });
    expect(grading.groups.hard.estimate?.rate).toBeCloseTo(0.6, 9);
    expect([grading.models.m0.judged?.rate, grading.models.m1.judged?.rate]).toEqual([0.8, 0.64]);
    expect(grading.headline).toMatch(/^An estimated 80% of the 1,000 responses pass .* itself passed 72%/);
    expect(harness.simulator.traffic("d").repeated).toBe(1);

    const widths = grading.moreLabels.map(({ halfWidth }) => halfWidth);
    expect(widths).toEqual(widths.toSorted((one, other) => other - one));
    const sampled = rows.map((row, i) => (i % 5 === Math.floor(i / 100) % 5 ? { ...row, label: isGood(i) } : row));
    const { estimate } = await grade(harness, id, "d", sampled, { randomLabels: true });
    const [lower, upper] = estimate?.interval ?? [];
    expect(estimate?.method).toBe("sample");
    expect((upper - lower) / 2).toBeCloseTo(grading.moreLabels.find(({ labels }) => labels === 200)?.halfWidth ?? 0, 2);
  });

  test("meets a threshold only when the whole interval clears it, and never by the judge's own rate", async () => {
    await using harness = await startHarness({ d: harsh(), p: judge() });
    const { id } = await harness.run(singles(300), { judges: [{ name: "d", deployment: "d" }] });
    const straddling = await grade(harness, id, "d", fresh(1000, isGood), { threshold: 0.78 });
    expect(straddling.estimate?.rate).toBeGreaterThan(0.78);
    expect(straddling.check).toMatchObject({ passed: false, reason: expect.stringContaining("does not wholly clear") });

    const onPairs = await harness.run(pairs(60), { judges: [{ name: "p", deployment: "p" }] });
    const bWins = pairs(400).filter((pair, i) => pair.winner === "b" || i % 10 === 0);
    const uncorrected = await grade(harness, onPairs.id, "p", unlabelled(bWins), { threshold: 0.5 });
    expect(uncorrected).toMatchObject({ judged: { rate: 200 / 240 }, estimate: null, check: { passed: false } });
    expect(uncorrected.headline).toMatch(/^By the judge's own verdicts, b is better than a/);
    const corrected = await grade(harness, onPairs.id, "p", bWins, { threshold: 0.5, randomLabels: true });
    expect(corrected).toMatchObject({
      check: { passed: true },
      headline: expect.stringMatching(/^Response b is better than a/),
    });
  });

  test("says first that a judge holds no PASS, also when its gate has closed since", async () => {
    await using harness = await startHarness({ weak: judge((unit) => unit % 4 === 0), good: judge() });
    const { id } = await harness.run(singles(120));
    expect((await grade(harness, id, "weak", fresh(50, isGood))).headline).toMatch(/^weak holds no PASS\./);
    harness.clock.aheadMs = 40 * 86_400_000;
    expect((await grade(harness, id, "good", fresh(50, isGood))).pass).toMatchObject({
      holds: false,
      reason: expect.stringContaining("days old"),
    });
  });

  test("uses no error rates that were measured on another model, and closes the gate", async () => {
    await using harness = await startHarness({ d: judge() });
    const { id } = await harness.run(singles(120));
    harness.simulator.deployments.d = judge(undefined, { servedModel: "d-2" });
    const grading = await grade(harness, id, "d", fresh(50, isGood));
    expect(grading).toMatchObject({ pass: { holds: false }, estimate: null, judged: { rate: 1 } });
    const gate = await harness.client.gate({
      spec: specFor((await harness.client.run(id)).dataset, ["d"]),
      judge: "d",
    });
    expect(gate).toMatchObject({ open: false, reason: expect.stringContaining("another model, d-2") });
  });

  test("widens the interval by the rows that got no verdict, and gives none for the judge's own output", async () => {
    const answer = ({ prompt }: { prompt: string }) => (unitIn(prompt) >= 1800 ? "Hard to say." : verdictOn(prompt));
    await using harness = await startHarness({ d: { answer } });
    const { id } = await harness.run(singles(300));
    const { missed, estimate } = await grade(
      harness,
      id,
      "d",
      fresh(1000, (row) => row < 800),
      { threshold: 0.9 },
    );
    expect([missed, estimate?.rate]).toEqual([200, 1]);
    expect(estimate?.interval[0]).toBeLessThanOrEqual(0.8);

    const own = await grade(
      harness,
      id,
      "d",
      fresh(100, isGood, () => ({ model: "d" })),
    );
    expect(own).toMatchObject({
      judged: { n: 100 },
      estimate: null,
      warnings: [expect.stringContaining("own model wrote 100 rows")],
    });
  });

  test("counts rows that share a prompt as a cluster", async () => {
    await using harness = await startHarness({ d: judge() });
    const { id } = await harness.run(singles(120));
    const width = async (rows: object[]) => {
      const [lower, upper] = (await grade(harness, id, "d", rows)).judged?.interval ?? [];
      return upper - lower;
    };
    const rows = fresh(400, (row) => row < 200);
    const clustered = rows.map((row, i) => ({ ...row, prompt: `Question ${1000 + Math.floor(i / 20)}` }));
    expect(await width(clustered)).toBeGreaterThan(4 * (await width(rows)));
  });

  test("comes in every format, with users' text as text", async () => {
    await using harness = await startHarness({ d: judge() });
    const { id } = await harness.run(singles(120));
    const rows = fresh(40, isGood, (row) => ({ id: `=${row}`, group: row % 2 ? "<b>x</b>" : "y" }));
    const grading = await grade(harness, id, "d", rows, { threshold: 0.99 });
    const [html, markdown, junit, csv] = await Promise.all(
      (["html", "markdown", "junit", "csv"] as const).map(async (format) =>
        Buffer.from(await harness.client.renderedReport(grading.id, format)).toString(),
      ),
    );
    expect(html).toContain("&lt;b&gt;x&lt;/b&gt;");
    expect(markdown).toContain("\\<b\\>x");
    expect(junit).toContain('tests="1" failures="1"');
    expect(csv.split("\r\n")[1]).toMatch(/^1,'=0,pass,Simulated\./);
    await expect(harness.client.exportRun(grading.id)).rejects.toThrow("is a grading");
  });
});

describe("the request", () => {
  test("is the qualified one, whatever the new file calls its columns or adds to them", async () => {
    const prompts: string[] = [];
    await using harness = await startHarness({
      d: { answer: ({ prompt }) => verdictOn(prompts[prompts.push(prompt) - 1]) },
    });
    const known = singles(60).map(({ prompt, ...row }) => ({ ...row, asked: prompt, Tone: "warm" }));
    const dataset = await harness.client.uploadDataset([fileOf(known)], { columns: { prompt: "asked" } });
    const { id } = await harness.reportOn(
      await harness.client.startRun({ spec: specFor(dataset.id, ["d"], { show: ["Tone"] }) }),
    );
    const qualified = prompts.find((prompt) => unitIn(prompt) === 1);

    const row = { response: "GOOD 1", tone: "warm", context: "More.", reference: "Secret." };
    for (const renamed of [{ asked: "Question 1" }, { prompt: "Question 1" }]) {
      await grade(harness, id, "d", [{ ...row, ...renamed }]);
      expect(prompts.at(-1)).toBe(qualified);
    }
    const paid = prompts.length;
    await expect(startGrading(harness, id, "d", [{ prompt: "q", response: "r" }])).rejects.toMatchObject({
      problems: [{ field: "Tone" }],
    });
    await expect(startGrading(harness, id, "d", [{ response: "r", tone: "warm" }])).rejects.toThrow("No prompt column");
    await expect(startGrading(harness, id, "d", unlabelled(pairs(2)))).rejects.toThrow();
    await expect(startGrading(harness, id, "d", [{ ...row, prompt: "q" }], { randomLabels: true })).rejects.toThrow(
      "no random sample",
    );
    expect(prompts).toHaveLength(paid);
  });

  test("is planned from the qualification's own replies, with no call", async () => {
    await using harness = await startHarness({ d: judge() });
    const price = { input: 2, output: 8 };
    const { id } = await harness.run(pairs(60), { judges: [{ name: "d", deployment: "d", price }] });
    const dataset = await harness.client.uploadDataset([fileOf(unlabelled(pairs(300)))]);
    const request = { judge: { run: id, judge: "d" }, dataset: dataset.id };
    const { total } = await harness.client.planGrading(request);
    expect([total.calls, harness.simulator.traffic("d").requests]).toEqual([600, 121]);
    const { cost } = await gradingOf(harness, await harness.client.startGrading(request));
    expect((total.money ?? 0) / (cost.money ?? 1)).toBeCloseTo(1, 0);
    expect(total.outputTokens).toBe(cost.tokens?.output);
  });
});

describe("a grading as a run", () => {
  test("is stopped by a guard, and then gives no figure and no verdicts", async () => {
    await using harness = await startHarness({ d: judge() });
    const { id } = await harness.run(singles(120));
    harness.simulator.deployments.d = { answer: () => "I would rather not." };
    const grading = await grade(harness, id, "d", fresh(2000, isGood), { threshold: 0.1 });
    expect(grading).toMatchObject({ outcome: "no-result", judged: null, estimate: null, check: { passed: false } });
    expect(grading.members[0].calls.called).toBeLessThan(60);
    await expect(harness.client.gradedRows(grading.id)).rejects.toThrow("no valid result");
  });

  test("pauses at its budget, is cancelled, and resumes without paying twice", async () => {
    await using harness = await startHarness({ d: judge(undefined, { latencyMs: 5 }) });
    const { client, simulator } = harness;
    const run = await harness.run(singles(120));
    const { id } = await startGrading(harness, run.id, "d", fresh(1500, isGood), { budget: { tokens: 20_000 } });
    expect(await client.waitForRun(id)).toMatchObject({ status: "paused", result: { outcome: "no-result" } });
    await client.resume(id, { tokens: 10_000_000 });
    await expect.poll(() => simulator.traffic("d").answered, { interval: 5, timeout: 20_000 }).toBeGreaterThan(400);
    await client.cancel(id);
    expect((await client.waitForRun(id)).status).toBe("cancelled");
    expect((await gradingOf(harness, await client.resume(id))).judged).toMatchObject({ n: 1500, rate: 0.8 });
    // Only the probe is repeated, once for each execution.
    expect(simulator.traffic("d").repeated).toBe(3);

    await client.delete("run", run.id);
    expect((await client.grading(id)).estimate?.rate).toBeCloseTo(0.8, 9);
    await client.delete("run", id);
    expect(await client.runs()).toEqual([]);
  });

  test("pays once when each wave is delivered twice, or when storage fails before or after a write", async () => {
    const { judgeWave } = activities;
    using _restore = { [Symbol.dispose]: () => void Object.assign(activities, { judgeWave }) };
    activities.judgeWave = async (...given) => {
      await Promise.all([judgeWave(...given), judgeWave(...given)]);
      return judgeWave(...given);
    };
    let writes = Number.NEGATIVE_INFINITY;
    const flaky = (store: Store): Store => {
      async function add(...given: Parameters<Store["logs"]["add"]>) {
        const write = ++writes;
        if (write !== 20) await store.logs.add(...given);
        if (write === 20 || write === 40) throw new Error("Storage is down.");
      }
      return { ...store, logs: { ...store.logs, add } };
    };
    await using harness = await startHarness({ d: judge() }, { wrapStore: flaky });
    const { id } = await harness.run(singles(60));
    writes = 0;
    expect((await grade(harness, id, "d", fresh(600, isGood))).judged).toMatchObject({ n: 600, rate: 0.8 });
    expect([writes > 40, harness.simulator.traffic("d").answered]).toEqual([true, 61 + 601]);
  });

  test("asks again on a resume for the calls that an outage lost", async () => {
    await using harness = await startHarness({ d: judge() });
    const run = await harness.run(singles(60));
    harness.simulator.deployments.d = {
      answer: ({ prompt }) => (unitIn(prompt) % 5 === 0 ? errorResponse(403) : verdictOn(prompt)),
    };
    const broken = await grade(harness, run.id, "d", fresh(200, isGood));
    expect(broken.members[0].guard).toBe("transport");
    harness.simulator.deployments.d = judge();
    expect((await gradingOf(harness, await harness.client.resume(broken.id))).judged).toMatchObject({
      n: 200,
      rate: 0.8,
    });
  });
});

describe("two gradings", () => {
  test("on the same prompts are compared in pairs, which shows a change that two separate samples would not", async () => {
    await using harness = await startHarness({ d: harsh() });
    const { id } = await harness.run(singles(300));
    const before = await grade(
      harness,
      id,
      "d",
      fresh(500, (row) => row % 100 < 50),
    );
    const improved = fresh(500, (row) => row % 100 < 54);
    const paired = await harness.client.compareGradings(before.id, (await grade(harness, id, "d", improved)).id);
    // Of the 20 rows that became good, the harsh judge passes 15. It separates passes from fails by 0.9.
    expect(paired).toMatchObject({ paired: 500, warnings: [], axes: [{ outcome: "higher" }] });
    expect(paired.axes[0].judged.difference).toBeCloseTo(0.03, 9);
    expect(paired.axes[0].estimate?.difference).toBeCloseTo(0.03 / 0.9, 9);

    const elsewhere = improved.map((row) => ({ ...row, prompt: `${row.prompt} again` }));
    const unpaired = await harness.client.compareGradings(before.id, (await grade(harness, id, "d", elsewhere)).id);
    expect(unpaired).toMatchObject({ paired: 0, axes: [{ outcome: "no-difference" }] });
    const [lower, upper] = unpaired.axes[0].judged.interval;
    expect((upper - lower) / 2).toBeCloseTo(1.96 * Math.sqrt((0.45 * 0.55 + 0.48 * 0.52) / 500), 3);
    await expect(harness.client.compareGradings(before.id, id)).rejects.toThrow("not a grading");
  });
});
