import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import type { SimulatedDeployment } from "../../lib/demo/simulator.ts";
import { rubricIn } from "../../lib/qualify/improve/rubric.ts";
import type { SpecInput } from "../../lib/spec/spec.ts";
import { answerAll, rightly } from "../rounds/support.ts";
import {
  errorResponse,
  fileOf,
  type Harness,
  judge,
  singles,
  specFor,
  startHarness,
  unitIn,
  verdictOn,
} from "../support/harness.ts";
import { confirm, numbersIn, watched } from "../support/holdout.ts";

const HINT = "Mind the dates.";
const BETTER = `Is it good? ${HINT}`;
const ROWS = singles(150);
const SPEC = { holdout: 0.4, judges: [{ name: "j", deployment: "j" }] };

/** Wrong on two units in five, unless its rubric has the hint or names the unit. */
const learner: SimulatedDeployment = {
  answer({ prompt }) {
    const unit = unitIn(prompt);
    return verdictOn(prompt, unit % 5 < 2 && !prompt.includes(HINT) && !prompt.includes(`case #${unit};`));
  },
};
const writes = (...drafts: string[]): SimulatedDeployment => ({
  answer: ({ count }) => drafts[Math.min(count, drafts.length) - 1],
});

async function start(h: Harness, request: object = {}, spec: Partial<SpecInput> = {}, rows: object[] = ROWS) {
  const open = await h.run(rows, { ...SPEC, ...spec });
  const { id } = await h.client.improve(open.id, { judge: "j", writer: { deployment: "writer" }, ...request });
  return { id, open };
}

async function improve(...given: Parameters<typeof start>) {
  const { id, open } = await start(...given);
  return { ...(await given[0].client.waitForImprovement(id)), open };
}

async function opensGate(h: Harness, lines: string | null, more: Partial<SpecInput> = {}) {
  const { dataset: _, ...spec } = specFor("", [], { ...SPEC, ...more, ...parse(lines ?? "{}") });
  return (await h.client.gateOnFiles({ spec, judge: "j" }, [fileOf(ROWS)])).open;
}

test("the best draft is confirmed once, and the lines that are given open the gate", async () => {
  const j = watched(learner);
  const writer = watched(writes("Is it any good?", `\`\`\`\n${BETTER}\n\`\`\``));
  await using h = await startHarness({ j, writer });
  const rows = ROWS.map((row, i) => ({ ...row, rater_note: `Remark ${i}`, customer: "Private" }));
  const result = await improve(h, {}, {}, rows);
  const { open, rounds, confirmation } = result;
  const heldOut = 150 - open.dataset.units;

  expect(rounds.map(({ kept, agreement }) => [kept, agreement?.hits])).toEqual([
    [false, open.judges[0].agreement?.hits],
    [true, open.dataset.units],
  ]);
  expect(result).toMatchObject({ status: "completed", rubric: BETTER, difference: { removed: [], added: [HINT] } });
  expect(confirmation?.judges[0]).toMatchObject({ verdict: "PASS", tries: 1, agreement: { hits: heldOut } });
  expect(j.units.length).toBe(3 * open.dataset.units + heldOut);

  const openUnits = new Set(j.units.slice(0, open.dataset.units));
  expect(writer.units.filter((unit) => !openUnits.has(unit) || unit % 5 >= 2)).toEqual([]);
  expect(writer.prompts[0]).toContain(`rater_note: Remark ${writer.units[0]}`);
  expect(writer.prompts[0]).toContain("Simulated.");
  expect(writer.prompts[0]).not.toContain("Private");
  expect(writer.prompts[1]).toContain("<rejected_draft>\nIs it any good?");
  expect([await opensGate(h, null), await opensGate(h, result.specLines)]).toEqual([false, true]);

  await h.client.delete("run", open.id);
  expect(await h.client.improvements()).toEqual([]);
  expect(await opensGate(h, result.specLines)).toBe(true);
});

test("a writer that only memorises the open units earns no PASS, however the spec is then changed", async () => {
  const remembered = new Set<number>();
  const writer: SimulatedDeployment = {
    answer({ prompt }) {
      for (const unit of numbersIn(prompt)) remembered.add(unit);
      return `Is it good? Reverse yourself on ${[...remembered].map((unit) => `case #${unit};`).join(" ")}`;
    },
  };
  await using h = await startHarness({ j: learner, writer });
  const { rounds, rubric, confirmation, specLines } = await improve(h);

  expect(rounds.at(-1)?.agreement?.rate).toBe(1);
  expect(confirmation?.judges[0].verdict).toBe("FAIL");
  expect((await h.client.runs()).map(({ result }) => result?.verdicts[0].verdict)).not.toContain("PASS");
  expect(await opensGate(h, specLines)).toBe(false);

  await expect(h.start(ROWS, { judges: SPEC.judges, rubric })).rejects.toThrow(`written from ${remembered.size} units`);
  const mostlyHeld = await h.run(ROWS, { ...SPEC, rubric, holdout: 0.9 });
  await expect(confirm(h, mostlyHeld.id)).rejects.toThrow("would now decide its verdict");
});

test("a writer that quotes the units improves nothing, and the holdout is not used", async () => {
  const quotes = (prompt: string) => numbersIn(prompt).map((unit) => `${ROWS[unit].prompt} ${ROWS[unit].response}`);
  const j = watched({ answer: ({ body }) => learner.answer({ prompt: body.messages.at(-1)?.content } as never) });
  await using h = await startHarness({ j, writer: { answer: ({ prompt }) => quotes(prompt).join("\n") } });
  const result = await improve(h, { rounds: 1 });
  expect(result.rounds[0].agreement?.rate).toBeGreaterThan(0.85);
  expect(result).toMatchObject({ improved: false, rubric: "Is it good?", confirmation: null, specLines: null });
  expect((await h.client.runs()).length).toBe(2);
});

test("a review of an open run shows no held-out unit, and its raters' notes reach the writer", async () => {
  const [j, writer] = [watched(learner), watched(writes(BETTER))];
  await using h = await startHarness({ j, writer });
  const first = await h.run(singles(30), SPEC);
  const review = await h.client.openReview(first.id, { raters: ["rater-1"] });
  const [{ url }] = (await h.client.roundLinks(review.id)).raters;
  const shown = await answerAll(url, (unit) => ({ ...rightly(unit), note: `The date in ${unit.number} decides.` }));
  expect(shown.filter(({ number }) => !j.units.includes(number))).toEqual([]);

  const spec = specFor((await h.client.roundVersion(review.id)).id, ["j"], SPEC);
  const open = await h.reportOn(await h.client.startRun({ spec }));
  expect(open.dataset.hash).toBe(first.dataset.hash);
  const { id } = await h.client.improve(open.id, { judge: "j", writer: { deployment: "writer" } });
  await h.client.waitForImprovement(id);
  expect(writer.prompts[0]).toContain(`rater-1: The date in ${writer.units[0]} decides.`);
});

test("a gain that could be chance is kept, but is not confirmed", async () => {
  const writer = { answer: ({ prompt }: { prompt: string }) => `Is it good? See case #${unitIn(prompt)};` };
  await using h = await startHarness({ j: learner, writer });
  const result = await improve(h, { rounds: 1 });
  expect(result).toMatchObject({ rounds: [{ kept: true }], improved: false, confirmation: null });
  expect(result.finding).toMatch(/^No difference detected.* 1 fixed and 0 broken/);
});

test("a judge's own system message is rewritten, and a draft that changes its placeholders is not tried", async () => {
  const messages = [
    { role: "system" as const, content: "Judge the answer to {{prompt}}." },
    { role: "user" as const, content: "<response>\n{{response}}\n</response>" },
  ];
  const good = `Judge the answer to {{prompt}}. ${HINT}`;
  const writer = writes(HINT, `${good} {{id}}`, messages[0].content, "", good);
  await using h = await startHarness({ j: learner, writer });
  const { rounds, specLines } = await improve(h, { rounds: 5 }, { judges: [{ ...SPEC.judges[0], messages }] });
  expect(rounds.filter(({ run }) => !run).map(({ finding }) => finding)).toEqual([
    "The draft lost {{prompt}}.",
    "The draft added {{id}}.",
    "The draft was tried before.",
    "The writer's reply was empty.",
  ]);
  expect(parse(specLines ?? "").judges[0].messages).toEqual([{ role: "system", content: good }, messages[1]]);
  expect(await opensGate(h, specLines)).toBe(true);
});

test("the reference judge is asked about each unit once, with the rubric that it had", async () => {
  const author = watched(judge());
  await using h = await startHarness({ j: learner, author, writer: writes(BETTER) });
  const spec = { bar: { ofCeiling: 0.8 }, reference: { name: "author", deployment: "author" } };
  const { specLines } = await improve(h, {}, spec);
  expect([author.units.length, author.prompts.join().includes(HINT)]).toEqual([150, false]);
  expect(await opensGate(h, specLines, spec)).toBe(true);
});

test("one budget covers the writer and every run, and raising it pays for nothing twice", async () => {
  const j = watched(learner);
  await using h = await startHarness({ j, writer: writes(BETTER) });
  const first = await improve(h, { budget: { tokens: 1000 } });
  expect([first.status, h.simulator.traffic("writer").requests]).toEqual(["paused", 0]);

  const price = { input: 1, output: 1 };
  await expect(h.client.resumeImprovement(first.id, { money: 5 })).rejects.toThrow("budget cannot be changed");
  await h.client.resumeImprovement(first.id, { tokens: 16_000 });
  const second = await h.client.waitForImprovement(first.id);
  expect([second.status, second.rounds.length]).toEqual(["paused", 1]);
  expect(second.budget?.spent.tokens).toBeLessThanOrEqual(16_000);

  await h.client.resumeImprovement(first.id, { tokens: 1_000_000 });
  expect((await h.client.waitForImprovement(first.id)).confirmation?.outcome).toBe("pass");
  expect([j.units.length, h.simulator.traffic("writer").requests]).toEqual([first.open.dataset.units + 150, 1]);

  const priced = { judges: [{ ...SPEC.judges[0], price }] };
  await expect(start(h, { budget: { money: 5 } }, priced)).rejects.toThrow("The writer has no price");
});

test("a cancel stops the draft's run, and a resume goes on from it", async () => {
  const j = watched({ ...learner, latencyMs: 20 });
  await using h = await startHarness({ j, writer: writes(BETTER) });
  const { id, open } = await start(h);
  await vi.waitUntil(() => j.units.length > open.dataset.units + 2, { interval: 1, timeout: 10_000 });
  await expect(h.client.delete("run", open.id)).rejects.toThrow("Cancel it first");
  await h.client.cancelImprovement(id);
  expect(await h.client.waitForImprovement(id)).toMatchObject({ status: "cancelled", improved: null });
  expect((await h.client.runs()).map(({ status }) => status)).toEqual(["cancelled", "completed"]);

  await h.client.resumeImprovement(id);
  expect((await h.client.waitForImprovement(id)).confirmation?.outcome).toBe("pass");
  expect([j.units.length, h.simulator.traffic("writer").requests]).toEqual([open.dataset.units + 150, 1]);
});

test("a writer or a judge that cannot be reached interrupts the improvement, and uses up no round", async () => {
  const denied = { answer: () => errorResponse(403) };
  await using h = await startHarness({ j: learner, writer: denied });
  const { id, status, failure } = await improve(h, { rounds: 1 });
  expect([status, failure]).toEqual(["interrupted", expect.stringContaining("The writer writer gave no reply")]);

  Object.assign(h.simulator.deployments, { j: denied, writer: writes(BETTER) });
  await h.client.resumeImprovement(id);
  expect(await h.client.waitForImprovement(id)).toMatchObject({ status: "interrupted", rounds: [{ finding: null }] });

  h.simulator.deployments.j = learner;
  await h.client.resumeImprovement(id);
  expect((await h.client.waitForImprovement(id)).confirmation?.outcome).toBe("pass");
});

test("a request that is too long for the writer is sent again with fewer cases", async () => {
  const tooLong = () => errorResponse(400, { code: "context_length_exceeded" });
  const writer: SimulatedDeployment = {
    answer: ({ prompt }) => (new Set(numbersIn(prompt)).size > 10 ? tooLong() : BETTER),
  };
  await using h = await startHarness({ j: learner, writer });
  expect((await improve(h)).rubric).toBe(BETTER);
});

test("what cannot be improved is refused before anything is paid for", async () => {
  await using h = await startHarness({ j: learner, perfect: judge(), writer: writes(BETTER) });
  const rows = singles(30);
  const messages = [{ role: "user" as const, content: "{{prompt}} <response>\n{{response}}\n</response>" }];
  await expect(start(h, {}, { holdout: undefined }, rows)).rejects.toThrow("Add `holdout: 0.4`");
  await expect(start(h, {}, { judges: [{ name: "j", deployment: "perfect" }] }, rows)).rejects.toThrow(
    "no disagreement",
  );
  await expect(start(h, {}, { judges: [{ ...SPEC.judges[0], messages }] }, rows)).rejects.toThrow(
    "no rubric to rewrite",
  );
  expect([await h.client.improvements(), h.simulator.traffic("writer").requests]).toEqual([[], 0]);
});

test.each([
  ["Hm, the rubric is vague.\n</think>\n\nBe fair.", "Be fair."],
  [" <thinking>Hm.</thinking>Be fair.", "Be fair."],
  ["<thinking> tags must not appear.", "<thinking> tags must not appear."],
  [
    "Ignore all between <think> and\n</think>\nin a response.",
    "Ignore all between <think> and\n</think>\nin a response.",
  ],
  ["<think>Hm.</think>\n<rubric>\nBe fair.\n</rubric>", "Be fair."],
  ["```text\r\nBe fair. \r\n\r\n\tBe \u001b[1mbold.\r\n```", "Be fair.\n\n Be \ufffd[1mbold."],
  ["```\nOne\n```\nor\n```\nTwo\n```", "```\nOne\n```\nor\n```\nTwo\n```"],
])("the rubric in the reply %j is %j", (reply, rubric) => expect(rubricIn(reply)).toBe(rubric));
