import { expect, test } from "vitest";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { fileOf, judge, singles, specFor, startHarness, verdictOn } from "../support/harness.ts";
import { answerAll, openRound, unlabelled, wronglyOn } from "./support.ts";

const other = (label: string) => (label === "pass" ? "fail" : "pass");

/** Two raters, who differ on the first `splits` rows. */
const ratedTwice = (count: number, splits: number) =>
  singles(count).map(({ label, ...row }, i) => ({
    ...row,
    rater_1: label,
    rater_2: i < splits ? other(label) : label,
  }));

test("units on which two raters split count against their agreement, and never lower a bar", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit >= 90) });
  const { client } = harness;
  const report = await harness.run(ratedTwice(100, 30), { bar: { ofCeiling: 0.9 } });
  expect(report.ceiling).toMatchObject({
    agreement: { hits: 70, n: 100 },
    raters: { agreement: { hits: 70, n: 100 } },
  });
  expect(report.ceiling.raters.alpha).toBeLessThan(0.5);
  expect(report.ceilingNote).toContain("includes 30 units with no label");
  // The judge gets 60 of the 70 easy units. That would clear 90% of the raters' 70%.
  expect(report).toMatchObject({ bar: 0.9, judges: [{ againstCeiling: null }], outcome: "no-pass" });
  expect(report.warnings).toMatchObject([
    { code: "unsettled-splits", message: expect.stringContaining("on 30 units") },
  ]);
  expect(verifyBundle(await client.exportRun(report.id))).toMatchObject({ verified: true });
});

test("the gate reads a pass on the easy units against the raters' agreement on those units", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit >= 90) });
  const spec = specFor((await harness.client.uploadDataset([fileOf(ratedTwice(100, 30))])).id, ["d"], { bar: 0.6 });
  await harness.reportOn(await harness.client.startRun({ spec }));
  const isOpen = async (bar) => (await harness.client.gate({ spec: { ...spec, bar }, judge: "d" })).open;
  expect([await isOpen(0.6), await isOpen({ ofCeiling: 0.9 })]).toEqual([true, false]);
});

test("a split on one axis does not lower that axis's bar, though the unit is judged on another", async () => {
  const answer = ({ prompt }) => {
    const { overall } = JSON.parse(verdictOn(prompt));
    return JSON.stringify({ grounded: overall, polite: overall });
  };
  await using harness = await startHarness({ d: { answer } });
  const rows = singles(40).map(({ label, ...row }, i) => ({
    ...row,
    "rater.r1.grounded": label,
    "rater.r2.grounded": i < 10 ? other(label) : label,
    "rater.r1.polite": label,
    "rater.r2.polite": i >= 20 ? other(label) : label,
  }));
  const { axes, judges } = await harness.run(rows, { axes: ["grounded", "polite"], bar: { ofCeiling: 0.8 } });
  expect(axes.map(({ ceiling }) => ceiling)).toEqual([0.75, 0.5]);
  expect(judges[0].axes.map(({ bar }) => bar)).toEqual([0.8, 0.8]);
});

test("a round's splits are in the ceiling and in the alternative annotator test", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit >= 36) });
  const { client } = harness;
  const { id, links } = await openRound(harness, unlabelled(singles(40)));
  await Promise.all([
    answerAll(links[0]),
    answerAll(
      links[1],
      wronglyOn((unit) => unit < 15),
    ),
  ]);
  const report = await harness.reportOn(
    await client.startRun({ spec: specFor((await client.roundVersion(id)).id, ["d"]) }),
  );
  expect(report.ceiling.agreement.rate).toBe((await client.round(id)).axes[0].agreement.rate);
  // A rater who is opposed by the only other one can do no better than the judge. The judge loses four other units.
  expect(report.judges[0].altTest.raters).toMatchObject(Array(2).fill({ units: 40, unlabelled: 15, judgeWins: 0.9 }));
});

test("each part of a file with a holdout has its share of the splits", async () => {
  await using harness = await startHarness({ d: judge() });
  const open = await harness.run(ratedTwice(100, 30), { holdout: 0.4 });
  const held = await harness.reportOn(await harness.client.confirm(open.id, { judges: ["d"] }));
  const [one, two] = [open, held].map(({ ceiling }) => ceiling.agreement);
  expect([one.hits + two.hits, one.n + two.n]).toEqual([70, 100]);
  expect(Math.max(one.rate, two.rate)).toBeLessThan(0.9);
});
