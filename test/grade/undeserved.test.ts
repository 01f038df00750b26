// Ways in which a grading or a single verdict could look better than the evidence allows.

import { expect, test } from "vitest";
import { errorResponse, judge, singles, specFor, startHarness } from "../support/harness.ts";
import { confirm, watched } from "../support/holdout.ts";
import { called, fresh, grade, unlabelled, watch } from "./support.ts";

const PASSES_ALL = { answer: () => JSON.stringify({ overall: "pass" }) };
const halfGood = fresh(200, (row) => row % 2 === 0);

test.each([
  ["passed", judge()],
  ["never passed", judge((unit) => unit % 5 === 0)],
])("the error rates of a judge that %s are not used once it has drifted", async (_, before) => {
  await using h = await startHarness({ d: before });
  const { id } = await h.run(singles(90));
  await watch(h, id, "d");
  h.simulator.deployments.d = PASSES_ALL;
  expect((await h.client.waitForCheck(await h.client.startCheck("live"))).status).toBe("alarm");

  const grading = await grade(h, id, "d", halfGood, { threshold: 0.8 });
  expect(grading).toMatchObject({ judged: { rate: 1 }, estimate: null, check: { passed: false } });
  expect(grading.whyNoEstimate).toContain("may no longer hold");
});

test("the error rates of a PASS are not used once a later qualification has failed", async () => {
  await using h = await startHarness({ d: judge() });
  const { id } = await h.run(singles(90));
  h.simulator.deployments.d = PASSES_ALL;
  await h.run(singles(90));
  expect(await grade(h, id, "d", halfGood, { threshold: 0.8 })).toMatchObject({ check: { passed: false } });
});

test("error rates from open units are not used, since a rubric may have been fitted to them", async () => {
  const d = watched(judge());
  await using h = await startHarness({ d });
  const { id } = await h.run(singles(150), { holdout: 0.4 });
  const confirmed = await confirm(h, id, ["d"]);
  expect((await grade(h, confirmed.id, "d", halfGood)).estimate?.rate).toBe(0.5);

  const grading = await grade(h, id, "d", halfGood, { threshold: 0.3 });
  expect(grading).toMatchObject({ estimate: null, check: { passed: false } });
  expect(grading.whyNoEstimate).toContain("open units");
});

test("rows that cannot be read count against a threshold", async () => {
  await using h = await startHarness({ d: judge() });
  const { id } = await h.run(singles(150));
  const unanswered = Array.from({ length: 100 }, (_, row) => ({ prompt: `Timed out ${row}` }));
  const rows = [...fresh(100, () => true), ...unanswered];
  expect((await grade(h, id, "d", rows, { threshold: 0.8 })).check).toMatchObject({
    passed: false,
    reason: expect.stringContaining("100 rows"),
  });
  expect((await grade(h, id, "d", rows, { threshold: 0.4 })).check?.passed).toBe(true);
});

test.each([
  ["with their labels", singles(100)],
  ["without their labels", unlabelled(singles(100))],
])("judges that graded held-out units %s count among the holdout's tries", async (_, rows) => {
  await using h = await startHarness({ j: judge(), b: judge(), c: judge(), other: judge() });
  const open = await h.run(singles(100), { holdout: 0.4 });
  await grade(h, open.id, "other", halfGood);
  const first = await grade(h, open.id, "b", rows);
  for (const name of ["c", "j"]) await grade(h, open.id, name, rows);
  await h.client.delete("run", first.id);

  const { judges, headline, warnings } = await confirm(h, open.id);
  expect([judges[0].tries, headline]).toEqual([3, expect.stringContaining("seen before")]);
  expect(warnings[0].message).toContain(`starting with ${first.id}, showed all`);
});

test("judges that graded a labelled file count among the tries of a later run on it", async () => {
  await using h = await startHarness({ j: judge(), b: judge(), c: judge() });
  const { id } = await h.run(singles(60));
  const labelled = halfGood.map((row, place) => ({ ...row, label: place % 2 === 0 }));
  for (const name of ["j", "b", "c"]) await grade(h, id, name, labelled);
  expect((await h.run(labelled, { judges: called("j") })).judges[0].tries).toBe(3);
});

test("rubrics that a monitor tried on the holdout count among its tries", async () => {
  await using h = await startHarness({ j: judge() });
  await watch(h, (await confirm(h, (await h.run(singles(150), { holdout: 0.4 })).id)).id, "j");
  for (const rubric of ["One.", "Two.", "Three."]) {
    await h.client.waitForCheck(await h.client.startCheck("live", rubric));
  }
  const best = await h.run(singles(150), { holdout: 0.4, rubric: "Two." });
  expect((await confirm(h, best.id)).judges[0].tries).toBe(4);
});

test("a vote gives no single verdict while members that could outvote the rest are down", async () => {
  await using h = await startHarness({ a: judge(), b: judge(), lax: PASSES_ALL });
  const judges = [...called("a", "b", "lax"), { name: "vote", vote: ["a", "b", "lax"] }];
  await watch(h, (await h.run(singles(120), { judges })).id, "vote");
  const unit = { prompt: "Question 500", response: "POOR" };
  expect((await h.client.verdict("live", unit)).verdict).toBe("fail");
  for (const name of ["a", "b"]) h.simulator.deployments[name] = { answer: () => errorResponse(403) };
  expect(await h.client.verdict("live", unit)).toMatchObject({ verdict: null, miss: expect.any(String) });
});

test("a panel's gate closes when a later run shows that one of its members has fallen", async () => {
  await using h = await startHarness({ a: judge(), b: judge(), weak: judge((unit) => unit % 4 === 0) });
  const judges = [...called("a", "b", "weak"), { name: "vote", vote: ["a", "b", "weak"] }];
  const { id } = await h.run(singles(120), { judges });
  const spec = specFor((await h.client.run(id)).dataset, [], { judges });
  await h.run(singles(120), { judges: called("weak") });
  expect((await h.client.gate({ spec, judge: "vote" })).open).toBe(true);

  h.simulator.deployments.a = PASSES_ALL;
  const later = await h.run(singles(120), { judges: called("a") });
  expect(await h.client.gate({ spec, judge: "vote" })).toMatchObject({
    open: false,
    reason: expect.stringContaining(later.id),
  });
});

test("a judge that was qualified without prompts is shown none", async () => {
  const d = watched(judge());
  await using h = await startHarness({ d });
  const { id } = await h.run(singles(90).map(({ prompt, ...row }) => row));
  d.prompts.length = 0;
  await grade(h, id, "d", halfGood.slice(0, 5));
  expect(d.prompts.filter((prompt) => prompt.includes("Question"))).toEqual([]);
});

test("sampled rows on which a file's raters split could go either way", async () => {
  await using h = await startHarness({ d: judge() });
  const { id } = await h.run(singles(60));
  const rows = fresh(100, () => true).flatMap((unit, row) => [
    { ...unit, rater: "rater-1", label: "pass" },
    { ...unit, rater: "rater-2", label: row < 60 ? "pass" : "fail" },
  ]);
  const { check, estimate } = await grade(h, id, "d", rows, { randomLabels: true, threshold: 0.8 });
  expect(check?.passed).toBe(false);
  expect(estimate?.interval[0]).toBeLessThan(0.6);
});
