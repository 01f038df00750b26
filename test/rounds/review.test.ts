import { expect, test } from "vitest";
import { nextStepsOf } from "../../lib/rounds/wording.ts";
import { fileOf, judge, singles, specFor, startHarness } from "../support/harness.ts";
import { answerAll, openRound, unlabelled } from "./support.ts";

const judges = [
  { name: "vote", vote: ["one", "two", "three"] },
  ...["one", "two", "three"].map((name) => ({ name, deployment: name, rubric: "Pass what is polite." })),
];
const members = () => ({
  one: judge((unit) => unit < 4),
  two: judge((unit) => unit >= 2 && unit < 6),
  three: judge(),
});

test("a round takes its question from a panel's members, and a review has the panel's own disputes", async () => {
  await using harness = await startHarness(members());
  const { client } = harness;
  const round = await openRound(harness, unlabelled(singles(3)), { task: { judges } });
  expect(round.question.rubric).toBe("Pass what is polite.");

  const run = await harness.run(singles(30), { judges, rubric: undefined });
  const { id } = await client.openReview(run.id, { raters: ["rater-1"], judge: "vote" });
  const shown = await answerAll((await client.roundLinks(id)).raters[0].url);
  expect(shown).toHaveLength(4);
  expect(shown.map(({ number }) => number)).toEqual(expect.arrayContaining([2, 3]));
  expect(shown[0].html).toContain("Pass what is polite.");
});

test("a confirmation's page recommends the judge, and its review says how to confirm again for nothing", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit % 25 === 0) });
  const { client } = harness;
  const dataset = await client.uploadDataset([fileOf(singles(200))]);
  const open = await harness.reportOn(
    await client.startRun({ spec: specFor(dataset.id, ["d"], { holdout: 0.5, bar: 0.7 }) }),
  );
  const held = await harness.reportOn(await client.confirm(open.id, { judges: ["d"] }));
  const page = await (await fetch((await client.link(`runs/${held.id}/report`)).url)).text();
  expect(page).toMatch(/should we use\?<\/dt><dd>d .*still holding\?<\/dt><dd>Yes, but unwatched/s);

  const review = await client.openReview(held.id, { raters: ["rater-1"] });
  await answerAll((await client.roundLinks(review.id)).raters[0].url);
  const spec = specFor((await client.roundVersion(review.id)).id, ["d"], { holdout: 0.5, bar: 0.7 });
  const again = await harness.reportOn(await client.startRun({ spec, reuse: open.id }));
  const confirmed = await harness.reportOn(await client.confirm(again.id, { judges: ["d"], reuse: held.id }));
  expect(confirmed.judges[0].calls.reused).toBe(held.dataset.units);
  expect(
    nextStepsOf(review)
      .map(([, line]) => line)
      .slice(1, 3),
  ).toEqual(["judgeproof run SPEC --reuse OPEN_RUN", `judgeproof confirm NEW_RUN JUDGE --reuse ${held.id}`]);
});
