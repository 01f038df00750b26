import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { loadDataset } from "../../lib/dataset/load-dataset.ts";
import { itemsOf, type Round } from "../../lib/rounds/round.ts";
import { fileOf, type Harness, judge, pairs, singles, specFor, startHarness, verdictOn } from "../support/harness.ts";
import { answerAll, openRound, rightly, type ShownUnit, SKIP, unitAt, unlabelled, wronglyOn } from "./support.ts";

const rowsOf = (file: Uint8Array) =>
  Buffer.from(file)
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("sharing out", () => {
  test("every unit goes to all raters or to exactly one, and their loads differ by at most one", () => {
    const property = fc.property(fc.nat(40), fc.nat(40), fc.integer({ min: 1, max: 6 }), (overlap, rest, count) => {
      const round = { size: overlap + rest, overlap, raters: Array(count).fill({}) } as Round;
      const dealt = round.raters.map((_, place) => itemsOf(round, place));
      const holders = [...Array(round.size).keys()].map((item) => dealt.filter((own) => own.includes(item)).length);
      expect(holders).toEqual([...Array(overlap).fill(count), ...Array(rest).fill(1)]);
      const loads = dealt.map(({ length }) => length);
      expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
    });
    fc.assert(property, { seed: 15 });
  });

  test.each([
    [{}, 30, [30, 30]],
    [{ each: 10 }, 10, [10, 10]],
    [{ each: 10, overlap: 4 }, 16, [10, 10]],
    [{ overlap: 5 }, 30, [18, 17]],
    [{ each: 100, overlap: 0 }, 30, [15, 15]],
  ])("%o draws %i of 30 units", async (sharing, size, loads) => {
    await using harness = await startHarness({});
    const round = await openRound(harness, unlabelled(singles(30)), sharing);
    expect([round.size, round.raters.map(({ assigned }) => assigned)]).toEqual([size, loads]);
  });

  test.each([
    [{ each: 3, overlap: 4 }, "overlap"],
    [{ raters: ["Rater 1", "rater-1"] }, "raters"],
    [{ raters: ["a.b"] }, "raters.0"],
    [{ task: { show: ["nowhere"] } }, "show.0"],
  ])("%o is refused", async (request, field) => {
    await using harness = await startHarness({});
    await expect(openRound(harness, unlabelled(singles(5)), request)).rejects.toMatchObject({ problems: [{ field }] });
  });

  test("rows with no label are drawn first, and the others keep theirs", async () => {
    await using harness = await startHarness({});
    const rows = [...singles(12).slice(0, 8), ...unlabelled(singles(12).slice(8))];
    const { id, links } = await openRound(harness, rows, { raters: ["rater-1"], each: 4 });
    await answerAll(links[0]);
    expect(rowsOf(await harness.client.roundFile(id))).toMatchObject(singles(12));
  });
});

test("a rater gets what the judge would see, each pair in an order of their own, and nothing else", async () => {
  await using harness = await startHarness({});
  const rows = pairs(40).map((row) => ({
    ...row,
    id: `secret-${row.id}`,
    model_a: "secret-one",
    model_b: "secret-two",
    group: "secret-group",
    reference: "secret reference",
    old_verdict: "secret verdict",
    sources_a: `cited for ${row.response_a.toLowerCase()}`,
    sources_b: `cited for ${row.response_b.toLowerCase()}`,
  }));
  const task = { rubric: "Which is kinder?", show: ["sources_a", "model_a"], showReference: false };
  const { id, links } = await openRound(harness, rows, { name: "secret.csv", task });
  const first = await answerAll(links[0], (unit) => ({ ...rightly(unit), note: "secret note" }));
  const second = await answerAll(links[1]);

  for (const { html, right } of second) {
    expect(html).not.toContain("secret");
    expect(html).not.toMatch(/<input[^>]* checked/);
    expect(html).toContain("Which is kinder?");
    expect(html.match(/cited for \w+/g)?.[0]).toBe(right === "a" ? "cited for good" : "cited for poor");
  }
  const turned = second.filter(({ number, right }) => right !== rows[number].winner);
  const differing = second.filter(({ right }, place) => right !== first[place].right);
  for (const { length } of [turned, differing]) expect(Math.abs(length - 20)).toBeLessThan(17);
  expect(rowsOf(await harness.client.roundFile(id)).map(({ winner }) => winner)).toEqual(
    rows.map(({ winner }) => winner),
  );
});

describe("an answer", () => {
  test("is not replaced by a page that has not seen it, but is by one that has", async () => {
    await using harness = await startHarness({});
    const { id, links } = await openRound(harness, unlabelled(singles(1)));
    const [tab, staleTab] = [await unitAt(links[0]), await unitAt(links[0])];
    const labelOf = async () => rowsOf(await harness.client.roundFile(id))[0].label;
    await tab.send({ "label-0": "pass" });
    expect((await tab.send({ "label-0": "pass" })).headers.get("location")).not.toContain("refused");

    const refused = await staleTab.send({ "label-0": "fail" });
    const again = await unitAt(new URL(refused.headers.get("location"), links[0]));
    expect([await labelOf(), again.html]).toEqual(["pass", expect.stringMatching(/bad">That unit had already/)]);
    await again.send({ "label-0": "fail" });
    expect(await labelOf()).toBe("fail");
  });

  test("is kept when many arrive at once", async () => {
    await using harness = await startHarness({});
    const { id, links } = await openRound(harness, unlabelled(singles(60)));
    const shown = await Promise.all(
      links.flatMap((link) => singles(60).map((_, item) => unitAt(`${link}&item=${item}`))),
    );
    await Promise.all(shown.map((unit) => unit.send(rightly(unit))));
    expect((await harness.client.round(id)).raters).toMatchObject([{ labelled: 60 }, { labelled: 60 }]);
  });

  test("is refused if it is not on offer, or is about another rater's unit", async () => {
    await using harness = await startHarness({});
    const scale = { min: 1, max: 5 };
    const { id, links } = await openRound(harness, unlabelled(singles(4)), { overlap: 0 }, { scale });
    const unit = await unitAt(links[0]);
    const responses = [
      ...(await Promise.all(["6", "pass", "NaN"].map((label) => unit.send({ "label-0": label })))),
      await unit.send({ note: "x".repeat(1001) }),
      await fetch(`${links[0]}&item=1`, { method: "POST", body: "label-0=3" }),
      await fetch(`${links[0]}&item=1`),
    ];
    expect(responses.map(({ status }) => status)).toEqual([400, 400, 400, 400, 404, 404]);
    expect((await harness.client.round(id)).axes).toMatchObject([{ labelled: 0 }]);
  });
});

test("one rater's link is revoked alone, and a new one goes on from their answers", async () => {
  await using harness = await startHarness({});
  const { client } = harness;
  const { id, links, owner } = await openRound(harness, unlabelled(singles(4)));
  await answerAll(links[0], rightly, 2);
  const open = await unitAt(links[0]);
  await client.revokeLinks(id, "rater-1");
  const responses = [
    await open.send(rightly(open)),
    ...(await Promise.all([...links, owner].map((url) => fetch(url)))),
  ];
  expect(responses.map(({ status }) => status)).toEqual([410, 410, 200, 200]);
  expect(await answerAll((await client.roundLinks(id)).raters[0].url)).toHaveLength(2);
  await expect(client.revokeLinks(id, "nobody")).rejects.toMatchObject({ status: 404 });
});

test("the owner sees agreement, and settles what was split or skipped", async () => {
  await using harness = await startHarness({ d: judge() });
  const { client } = harness;
  const { id, links, dataset } = await openRound(harness, unlabelled(singles(12)));
  await answerAll(links[0], (unit) => (unit.number === 11 ? SKIP : rightly(unit)));
  await answerAll(links[1], (unit) => (unit.number >= 10 ? SKIP : wronglyOn((number) => number < 2)(unit)));

  const status = await client.round(id);
  // Ten units have two labels, 8 of them fail and 12 pass, and two units differ: alpha is 1 − 2 · 19 / (8 · 12).
  expect(status.axes).toMatchObject([
    { labelled: 9, compared: 10, agreement: { rate: 0.8 }, alpha: expect.closeTo(1 - 38 / 96, 9) },
  ]);
  expect(status.toSettle.map(({ unit }) => unit).sort()).toEqual(["u0", "u1", "u11"]);
  const before = await client.roundVersion(id);
  expect(before.summary).toMatchObject({ units: 9, notes: [expect.stringContaining("3 units")] });

  const { item } = status.toSettle.find(({ unit }) => unit === "u0");
  await expect(client.settle(id, { item, labels: ["a"] })).rejects.toMatchObject({ status: 400 });
  await client.settle(id, { item, labels: ["fail"] });
  expect(await answerAll((await client.link(`rounds/${id}/settle`)).url)).toHaveLength(2);
  const after = await client.roundVersion(id);
  expect(after.summary.hash).toBe((await loadDataset([fileOf(singles(12))], {})).summary.hash);
  expect((await client.roundVersion(id)).id).toBe(after.id);

  // A version outlasts its round, and never changes.
  await expect(client.delete("dataset", dataset)).rejects.toMatchObject({ status: 409 });
  await client.delete("round", id);
  const report = await harness.reportOn(await client.startRun({ spec: specFor(before.id, ["d"]) }));
  expect(report.judges[0].agreement).toMatchObject({ hits: 9, n: 9 });
  expect((await fetch(links[0])).status).toBe(410);
});

test("a version clusters its rows as the file would have, had it come with those labels", async () => {
  await using harness = await startHarness({});
  const rows = singles(6).map((row, i) => ({ ...row, prompt: `Question ${i % 2}` }));
  for (const [options, clusters] of [
    [{}, 2],
    [{ columns: { cluster: "" } }, 0],
  ] as const) {
    const { id, links } = await openRound(harness, unlabelled(rows), { raters: ["rater-1"] }, options);
    await answerAll(links[0]);
    expect((await harness.client.roundVersion(id)).summary).toMatchObject({ units: 6, clusters });
  }
});

test("a review mixes the disputed units with as many others, blind, and its result needs no new calls", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit === 4) });
  const { client, simulator } = harness;
  const flipped = { pass: "fail", fail: "pass" };
  const rows = singles(40).map((row, i) => (i < 3 ? { ...row, label: flipped[row.label] } : row));
  const run = await harness.run(rows);
  const paid = simulator.traffic("d").answered;

  const { id } = await client.openReview(run.id, { raters: ["rater-1", "rater-2"] });
  const { raters } = await client.roundLinks(id);
  const shown = await answerAll(raters[0].url);
  expect(shown).toHaveLength(8);
  expect(shown.map(({ number }) => number)).toEqual(expect.arrayContaining([0, 1, 2, 4]));
  for (const { html } of shown) expect(html).not.toMatch(/Simulated|<input[^>]* checked/);
  // The reviewers split on unit 2, so its label stays, and still counts against the judge.
  await answerAll(
    raters[1].url,
    wronglyOn((unit) => unit === 2),
  );

  const version = await client.roundVersion(id);
  const again = await harness.reportOn(await client.startRun({ spec: specFor(version.id, ["d"]), reuse: run.id }));
  expect(again).toMatchObject({
    ceiling: null,
    labelChanges: { count: 2 },
    judges: [{ agreement: { hits: 38, n: 40 } }],
  });
  expect(simulator.traffic("d").answered - paid).toBeLessThanOrEqual(1);
});

describe("raters on several axes", () => {
  const axes = ["grounded", "polite"];
  const onBoth = {
    answer: ({ prompt }) => {
      const { overall } = JSON.parse(verdictOn(prompt));
      return JSON.stringify({ grounded: overall, polite: overall });
    },
  };

  /** The raters differ on 2 of 40 units for grounded, and on 10 for polite. The owner settles them all. */
  async function labelled(harness: Harness) {
    const { id, links } = await openRound(harness, unlabelled(singles(40)), { task: { axes } });
    const both = ({ right }: ShownUnit) => ({ "label-0": right, "label-1": right });
    await answerAll(links[0], both);
    await answerAll(links[1], ({ number, right, wrong }) => ({
      "label-0": number < 2 ? wrong : right,
      "label-1": number < 10 ? wrong : right,
    }));
    await answerAll((await harness.client.link(`rounds/${id}/settle`)).url, both);
    return id;
  }

  test("give each axis its own ceiling and bar, from the round and from its file alike", async () => {
    await using harness = await startHarness({ d: onBoth });
    const { client } = harness;
    const id = await labelled(harness);
    const file = { name: "labels.jsonl", bytes: await client.roundFile(id) };
    for (const dataset of [await client.roundVersion(id), await client.uploadDataset([file])]) {
      expect(dataset.summary).toMatchObject({ raters: ["rater-1", "rater-2"], ratedAxes: axes, kept: [] });
      const spec = specFor(dataset.id, ["d"], { axes, bar: { ofCeiling: 0.8 } });
      const report = await harness.reportOn(await client.startRun({ spec }));
      expect(report.axes.map(({ ceiling }) => ceiling)).toEqual([0.95, 0.75]);
      expect(report.judges[0].axes.map(({ bar }) => bar)).toEqual([expect.closeTo(0.76), expect.closeTo(0.6)]);
      expect(await client.gate({ spec, judge: "d" })).toMatchObject({ open: true });
      expect(verifyBundle(await client.exportRun(report.id))).toMatchObject({ verified: true });
    }
  });

  test("settle a file that has only their columns, and give no ceiling to an axis that they left", async () => {
    const ratings = { "rater.r1.polite": "pass", "rater.r2.polite": "pass", "rater.r1.brief": "fail" };
    const { units } = await loadDataset([fileOf([{ prompt: "p", response: "r", ...ratings }])], {});
    expect(units).toMatchObject([
      { labels: { polite: "pass", brief: "fail" }, otherRatings: { brief: ["fail", null] } },
    ]);

    await using harness = await startHarness({ d: judge() });
    const rows = singles(10).map((row) => ({ ...row, "label.polite": "pass", ...ratings }));
    await expect(harness.start(rows, { bar: { ofCeiling: 0.8 } })).rejects.toMatchObject({
      problems: [{ field: "bar.ofCeiling" }],
    });
    expect((await harness.run(rows)).ceiling).toBeNull();
  });
});

test("a review of a run with a holdout shows no held-out unit, and its version splits in the same way", async () => {
  await using harness = await startHarness({ d: judge() });
  const { client } = harness;
  const run = await harness.run(
    singles(60).map((row, i) => (i % 2 ? row : { ...row, label: i % 3 ? "fail" : "pass" })),
    { holdout: 0.4 },
  );
  const { id } = await client.openReview(run.id, { raters: ["rater-1"] });
  const shown = await answerAll((await client.roundLinks(id)).raters[0].url);
  const { n, hits } = run.judges[0].agreement;
  expect(shown.filter(({ number }) => number % 2 === 0)).toHaveLength(n - hits);

  const spec = specFor((await client.roundVersion(id)).id, ["d"], { holdout: 0.4 });
  const again = await harness.reportOn(await client.startRun({ spec, reuse: run.id }));
  expect(again.judges[0]).toMatchObject({ agreement: { hits: n, n }, calls: { reused: n } });
});
