import { expect, test } from "vitest";
import { commandLine } from "../support/command.ts";
import { API_KEY, fileOf, type Harness, judge, singles, startHarness } from "../support/harness.ts";
import { answerAll, rightly, SKIP, unitAt, unlabelled } from "./support.ts";

const KNOWN = 60;
/** Right in its qualification. On the later rows it passes everything, though every third should fail. */
const lenient = () => judge((unit) => unit >= KNOWN && unit % 3 === 0);

async function graded({ client, run }: Harness, count: number) {
  const qualification = await run(singles(KNOWN));
  const dataset = await client.uploadDataset([fileOf(unlabelled(singles(KNOWN + count).slice(KNOWN)))]);
  const { id } = await client.startGrading({ judge: { run: qualification.id, judge: "d" }, dataset: dataset.id });
  await client.waitForRun(id);
  return { id, qualification: qualification.id };
}

async function audit({ client }: Harness, grading: string, each: number) {
  const { id } = await client.openAudit(grading, { raters: ["rater-1"], each });
  return { id, link: (await client.roundLinks(id)).raters[0].url };
}

const widthOf = ({ estimate }) => estimate.interval[1] - estimate.interval[0];

test("the estimate tightens as labels arrive, and a second audit adds other rows", async () => {
  await using harness = await startHarness({ d: lenient() });
  const { client } = harness;
  const { id } = await graded(harness, 90);
  using cli = commandLine({ JUDGEPROOF_URL: harness.url, JUDGEPROOF_KEY: API_KEY });
  const { links } = (await cli.run("audit", id, "--raters", "rater-1", "--each", "30", "--json")).json();
  const first = await answerAll(links.raters[0].url, rightly, 20);
  const [listed] = await client.runs();
  const home = await (await fetch((await client.link("home")).url)).text();
  const own = await (await fetch((await client.link(`runs/${id}`)).url)).text();
  const early = await client.grading(id);
  expect(own).toContain(early.headline);
  expect(listed.result.headline).toBe(early.headline);
  expect(home).toContain(early.headline);
  expect(early).toMatchObject({ labelled: 20, judged: { rate: 1 }, estimate: { method: "sample" } });
  for (const { html } of first) expect(html).not.toContain("Simulated");

  await answerAll(links.raters[0].url);
  await answerAll((await audit(harness, id, 100)).link);
  const late = await client.grading(id);
  // 60 of the 90 pass, and the estimate adds one pass and one fail.
  expect(late).toMatchObject({ labelled: 90, estimate: { rate: expect.closeTo(61 / 92, 9) } });
  expect(widthOf(late)).toBeLessThan(widthOf(early));
  await expect(audit(harness, id, 1)).rejects.toMatchObject({ status: 409 });
});

test("units that a rater picks out of turn are no part of the sample", async () => {
  await using harness = await startHarness({ d: lenient() });
  const { id } = await graded(harness, 30);
  const { link } = await audit(harness, id, 30);
  for (const item of [0, 1, 3, 4, 9]) await answerAll(`${link}&item=${item}`, rightly, 1);
  expect(await harness.client.grading(id)).toMatchObject({ labelled: 2 });
  const third = await unitAt(link);
  await third.send(rightly(third));
  expect(await harness.client.grading(id)).toMatchObject({ labelled: 5 });
});

test("a rater who skips every row that should fail cannot lift the interval off the truth", async () => {
  await using harness = await startHarness({ d: lenient() });
  const { client } = harness;
  const { id } = await graded(harness, 60);
  const round = await audit(harness, id, 60);
  await answerAll(round.link, (unit) => (unit.right === "fail" ? SKIP : rightly(unit)));
  const skipped = await client.grading(id);
  expect(skipped.estimate.interval[0]).toBeLessThan(2 / 3);
  expect(skipped.warnings).toContainEqual(expect.stringContaining("20 rows that its raters skipped"));

  await answerAll((await client.link(`rounds/${round.id}/settle`)).url);
  const settled = await client.grading(id);
  expect(settled.estimate.rate).toBeCloseTo(41 / 62, 9);
  expect(widthOf(settled)).toBeLessThan(widthOf(skipped));
});

test("the forecast of further labels allows for the rows that raters skip", async () => {
  await using harness = await startHarness({ d: lenient() });
  const { id } = await graded(harness, 90);
  const { link } = await audit(harness, id, 90);
  let read = 0;
  const skippingOneInFive = (unit) => (read++ % 5 === 0 ? SKIP : rightly(unit));
  await answerAll(link, skippingOneInFive, 40);
  const { moreLabels } = await harness.client.grading(id);
  await answerAll(link, skippingOneInFive);
  const last = await harness.client.grading(id);
  expect(moreLabels).toEqual([{ labels: 50, halfWidth: expect.closeTo(widthOf(last) / 2, 1.5) }]);
  expect(last.moreLabels).toEqual([]);
});

test("a spot check draws on the latest grading by the monitor's judge, and on no other judge's", async () => {
  await using harness = await startHarness({ d: lenient(), other: judge() });
  const { client } = harness;
  const { id, qualification } = await graded(harness, 30);
  await client.waitForCheck(await client.freeze({ run: qualification, judge: "d", name: "tone" }));
  const dataset = await client.uploadDataset([fileOf(unlabelled(singles(12)))]);
  await client.waitForRun(
    (await client.startGrading({ judge: { run: qualification, judge: "other" }, dataset: dataset.id })).id,
  );

  const { run, items } = await client.drawSpotCheck("tone");
  expect([run, items]).toMatchObject([id, Array(10).fill({ verdict: "pass", rationale: "Simulated." })]);
  expect(Math.min(...items.map(({ unit }) => Number(unit.id.slice(1))))).toBeGreaterThanOrEqual(KNOWN);
});

test("a damaged round does not break the list of runs", async () => {
  await using harness = await startHarness({ d: lenient() });
  const { id, qualification } = await graded(harness, 30);
  await harness.host.store.records.put("rounds", "20270101-000000-abcdef012", "{", null);
  expect((await harness.client.runs()).map((run) => run.id).sort()).toEqual([id, qualification].sort());
});
