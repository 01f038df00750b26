import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeVerdicts } from "../../lib/cli/write-verdicts.ts";
import { openAudit } from "../../lib/grade/audit.ts";
import {
  errorResponse,
  fileOf,
  jsonLines,
  judge,
  pairs,
  singles,
  specFor,
  startHarness,
  unitIn,
  verdictOn,
} from "../support/harness.ts";
import { confirm, watched } from "../support/holdout.ts";
import { called, fresh, grade, gradingOf, unlabelled, watch } from "./support.ts";

const GONE = { answer: () => errorResponse(404, { code: "DeploymentNotFound" }) };
const UNIT = { prompt: "Question 501", response: "GOOD" };

test("a grading stops paying a vote's members when one of them is lost, and a resume goes on", async () => {
  await using h = await startHarness({ a: judge(), b: judge(), c: judge() });
  const judges = [...called("a", "b", "c"), { name: "vote", vote: ["a", "b", "c"] }];
  const { id } = await h.run(singles(60), { judges });
  Object.assign(h.simulator.deployments, { a: judge(undefined, { latencyMs: 40 }), c: GONE });
  const rows = fresh(400, () => true);
  const grading = await grade(h, id, "vote", rows);
  expect(grading.headline).toContain("c has no result. Its deployment could not be reached");
  expect(grading.members[0].calls.called).toBeLessThan(400);

  Object.assign(h.simulator.deployments, { a: judge(), c: judge() });
  const resumed = await gradingOf(h, await h.client.resume(grading.id));
  expect(resumed.members.map(({ calls }) => calls.called)).toEqual([400, 400, 400]);
});

test("a cascade's last stage is not paid when a guard has stopped its first", async () => {
  await using h = await startHarness({ a: judge(), b: judge(), last: judge() });
  const panels = [
    { name: "vote", vote: ["a", "b"] },
    { name: "cascade", cascade: ["vote", "last"] },
  ];
  const { id } = await h.run(singles(60), { judges: [...called("a", "b", "last"), ...panels] });
  h.simulator.deployments.a = { answer: () => "Hard to say." };
  const paid = h.simulator.traffic("last").requests;
  const rows = fresh(100, () => true);
  expect((await grade(h, id, "cascade", rows)).headline).toContain("held no verdict");
  expect(h.simulator.traffic("last").requests).toBe(paid);
});

test("every rater's row gets its unit's verdict, and the unit's cost is written once", async () => {
  await using h = await startHarness({ d: judge() });
  const { id } = await h.run(singles(60));
  const units = fresh(3, (row) => row !== 1);
  const rows = ["rater-2", "rater-1"].flatMap((rater) => units.map((unit) => ({ ...unit, rater, label: "pass" })));
  const grading = await grade(h, id, "d", rows);
  const [path, out] = [join(h.home, "week.jsonl"), join(h.home, "graded.jsonl")];
  writeFileSync(path, jsonLines(rows));
  await writeVerdicts(h.client, grading.id, path, { out });

  const lines = readFileSync(out, "utf8").trim().split("\n");
  const written = lines.map((line) => JSON.parse(line));
  expect(written).toMatchObject(rows);
  expect(written.map((row) => row.judge_verdict)).toEqual(["pass", "fail", "pass", "pass", "fail", "pass"]);
  expect(written.reduce((sum, row) => sum + row.judge_input_tokens, 0)).toBe(grading.cost.tokens?.input);
});

test("gradings are not compared when a pass is a high score in one and a low score in the other", async () => {
  const answer = ({ prompt }) => JSON.stringify({ overall: prompt.includes("GOOD") ? 5 : 1 });
  await using h = await startHarness({ d: { answer } });
  const scores = singles(30).map((row) => ({ ...row, label: row.label === "pass" ? 5 : 1 }));
  const { id } = await h.client.uploadDataset([fileOf(scores)], { scale: { min: 1, max: 5 } });
  const rows = fresh(10, () => true);
  const gradings: string[] = [];
  for (const lowerIsBetter of [false, true]) {
    const run = await h.reportOn(await h.client.startRun({ spec: specFor(id, ["d"], { passMark: 3, lowerIsBetter }) }));
    gradings.push((await grade(h, run.id, "d", rows)).id);
  }
  await expect(h.client.compareGradings(gradings[0], gradings[1])).rejects.toThrow("mean different things");
});

test("a judge that needs no prompt takes a unit with further fields", async () => {
  await using h = await startHarness({ d: judge() });
  await watch(h, (await h.run(singles(60).map(({ prompt, ...row }) => row))).id, "d");
  expect((await h.client.verdict("live", { response: "GOOD", ticket: 5 })).verdict).toBe("pass");
});

test("a monitor that was frozen from open units says how its confirmed judge can take over", async () => {
  await using h = await startHarness({ j: judge() });
  const open = await h.run(singles(150), { holdout: 0.4 });
  await watch(h, open.id, "j");
  const { id: run } = await confirm(h, open.id);
  await expect(h.client.verdict("live", UNIT)).rejects.toThrow("judgeproof take-over live");
  await h.client.waitForCheck(await h.client.takeOver("live", { run, judge: "j" }));
  expect((await h.client.verdict("live", UNIT)).verdict).toBe("pass");
});

test("a successor is refused when it could not read what the monitor's callers post", async () => {
  await using h = await startHarness({ old: judge(), next: judge() });
  async function qualify(name: string, columns: Record<string, string>, more = {}) {
    const rows = singles(90).map(({ prompt, response, label }) => ({
      [columns.prompt]: prompt,
      [columns.response]: response,
      label,
      reference: "Unseen.",
    }));
    const { id } = await h.client.uploadDataset([fileOf(rows)], { columns });
    const spec = specFor(id, [name], { showReference: false, ...more });
    return (await h.reportOn(await h.client.startRun({ spec }))).id;
  }
  const takeOver = (run: string) => h.client.takeOver("live", { run, judge: "next" });
  const german = { prompt: "frage", response: "antwort" };
  await watch(h, await qualify("old", german), "old");

  await expect(takeOver(await qualify("next", { prompt: "q", response: "a" }))).rejects.toThrow('"frage"');
  await expect(takeOver(await qualify("next", german, { showReference: true }))).rejects.toMatchObject({
    problems: [{ field: "reference" }],
  });
  await h.client.waitForCheck(await takeOver(await qualify("next", german)));
  expect(await h.client.verdict("live", { frage: "q", antwort: "GOOD" })).toMatchObject({ judge: "next" });
});

test("a successor with no baseline yet is not credited with its predecessor's checks", async () => {
  await using h = await startHarness({ old: judge(), next: judge() });
  const named = (deployment: string) => ({ judges: [{ name: "j", deployment }] });
  await watch(h, (await h.run(singles(60), named("old"))).id, "j");
  const { id: run } = await h.run(singles(60), named("next"));
  h.simulator.deployments.next = { answer: () => "Hard to say." };
  expect((await h.client.waitForCheck(await h.client.takeOver("live", { run, judge: "j" }))).status).toBe("invalid");

  await expect(h.client.drawSpotCheck("live")).rejects.toThrow("no verdicts to read yet");
  const page = await (await fetch((await h.client.link("monitors/live")).url)).text();
  expect([page.includes("Latest valid check"), page.includes("are those of an earlier judge")]).toEqual([false, true]);
});

test("a column that belongs to one response follows it when a graded file's sides are mapped the other way", async () => {
  const d = watched(judge());
  await using h = await startHarness({ d });
  const rows = pairs(40).map(({ response_a: old, response_b: next, ...row }) => ({
    ...row,
    old_reply: old,
    next_reply: next,
    old_notes: `about ${old}`,
    next_notes: `about ${next}`,
  }));
  const upload = (some: object[], response_a: string, response_b: string) =>
    h.client.uploadDataset([fileOf(some)], { columns: { response_a, response_b } });
  const known = await upload(rows, "old_reply", "next_reply");
  const spec = specFor(known.id, ["d"], { show: ["old_notes", "next_notes"] });
  const { id: run } = await h.reportOn(await h.client.startRun({ spec }));
  const qualifiedWith = d.prompts.splice(0);

  const { id: dataset } = await upload(unlabelled(rows), "next_reply", "old_reply");
  await gradingOf(h, await h.client.startGrading({ judge: { run, judge: "d" }, dataset }));
  expect(d.prompts.toSorted()).toEqual(qualifiedWith.toSorted());
});

test("an audit's raters see what the judge saw, whatever the graded file calls it", async () => {
  await using h = await startHarness({ d: judge() });
  const content = "{{prompt}} {{sources}} <response>\n{{response}}\n</response> Reply in JSON, with overall.";
  const judges = [{ name: "d", deployment: "d", messages: [{ role: "user" as const, content }] }];
  const upload = (rows: object[], context: string) =>
    h.client.uploadDataset([fileOf(rows.map((row) => ({ ...row, [context]: "A passage." })))], {
      columns: { context },
    });
  const spec = specFor((await upload(singles(30), "sources")).id, [], { judges, rubric: undefined });
  const { id: run } = await h.reportOn(await h.client.startRun({ spec }));
  const rows = fresh(5, () => true);
  const { id: dataset } = await upload(rows, "found");
  const grading = await gradingOf(h, await h.client.startGrading({ judge: { run, judge: "d" }, dataset }));

  const { question } = await openAudit(h.host, grading.id, { raters: ["rater-1"] });
  expect(question.columns).toMatchObject([{ name: "context", isKept: false }]);
});

test("a vote that passes on a resume, which only one member needed, opens its gate", async () => {
  let calls = 0;
  const losesLastCall = ({ prompt }) => (unitIn(prompt) >= 0 && ++calls >= 60 ? errorResponse(400) : verdictOn(prompt));
  await using h = await startHarness({ a: judge(), b: judge(), c: { answer: losesLastCall } });
  const judges = [...called("a", "b", "c"), { name: "vote", vote: ["a", "b", "c"] }];
  const first = await h.run(pairs(30), { judges, guards: { transport: 0.01 } });
  expect(first.judges[3].verdict).toBe("INVALID");

  h.simulator.deployments.c = judge();
  expect((await h.reportOn(await h.client.resume(first.id))).judges[3].verdict).toBe("PASS");
  const spec = specFor((await h.client.run(first.id)).dataset, [], { judges });
  expect((await h.client.gate({ spec, judge: "vote" })).open).toBe(true);
});
