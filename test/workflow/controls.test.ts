import { expect, test } from "vitest";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { errorResponse, judge, pairs, singles, startHarness, unitIn, verdictOn } from "../support/harness.ts";

const translation = { kind: "translation", translator: { deployment: "translator" }, language: "French" } as const;
const onlyD = { judges: [{ name: "d", deployment: "d" }] };
const toFrench = ({ body }) => `${body.messages[1].content} (en français)`;

test("repeats are real calls, and show a judge that wavers", async () => {
  let round = 0;
  await using harness = await startHarness({ d: judge((unit) => unit < 4 && round % 2 === 1) });
  const { id } = await harness.run(pairs(40));
  for (round = 1; round < 4; round++)
    await harness.reportOn(await harness.client.startControl(id, { control: { kind: "repeat" } }));
  const [noise] = (await harness.client.report(id)).controls.noise;
  expect(noise).toMatchObject({ rates: [1, 0.9, 1, 0.9], instability: { hits: 4, n: 40 } });
  expect(harness.simulator.traffic("d").answered).toBe(4 * 81);
});

test("a translation is judged and compared, unit by unit", async () => {
  const d = { answer: ({ prompt }) => verdictOn(prompt, !prompt.includes("français") && unitIn(prompt) < 20) };
  await using harness = await startHarness({ d, translator: { answer: toFrench } });
  const { id } = await harness.run(pairs(70), onlyD);
  await harness.reportOn(await harness.client.startControl(id, { control: translation }));
  const [translated] = (await harness.client.report(id)).controls.translations;
  expect(translated).toMatchObject({
    translatorIsJudge: false,
    comparisons: [{ n: 70, fixed: { count: 20 }, outcome: "better" }],
  });
  expect(translated.sample[0].translated.prompt).toBe(`${translated.sample[0].original.prompt} (en français)`);
});

test("a translation that breaks off gives no comparison, and resumes without paying again", async () => {
  let isDown = true;
  const translator = { answer: (request) => (isDown && request.count > 100 ? errorResponse(403) : toFrench(request)) };
  await using harness = await startHarness({ d: judge(), translator });
  const { id } = await harness.run(pairs(70), onlyD);
  const control = await harness.client.startControl(id, { control: translation });
  expect(await harness.client.waitForRun(control.id)).toMatchObject({
    status: "interrupted",
    failure: expect.stringMatching(/could not be translated \(unauthorised\)/),
  });
  expect((await harness.client.report(id)).controls.translations).toEqual([]);
  isDown = false;
  expect((await harness.reportOn(await harness.client.resume(control.id))).judges[0].agreement?.n).toBe(70);
  expect(harness.simulator.traffic("translator")).toMatchObject({ answered: 211, repeated: 0 });
});

test("a second run without the reference shows the wrong answers that are then approved", async () => {
  const d = { answer: ({ prompt }) => (prompt.includes("<reference>") ? verdictOn(prompt) : '{"overall":"pass"}') };
  await using harness = await startHarness({ d });
  const { id } = await harness.run(singles(60).map((row) => ({ ...row, reference: "The answer." })));
  await harness.reportOn(await harness.client.startControl(id, { control: { kind: "no-reference" } }));
  const { battery } = (await harness.client.report(id)).judges[0];
  expect(battery?.tests.find(({ test }) => test === "no-reference")?.status).toBe("found");

  const bare = await harness.run(singles(60));
  await expect(harness.client.startControl(bare.id, { control: { kind: "no-reference" } })).rejects.toThrow(
    /no reference answers/,
  );
});

test("two runs are compared on their shared units", async () => {
  await using harness = await startHarness({
    d: { answer: ({ prompt }) => verdictOn(prompt, !prompt.includes("Think.") && unitIn(prompt) < 22) },
  });
  const before = await harness.run(pairs(50));
  const after = await harness.run(pairs(60).slice(10), { rubric: "Think." });
  const comparison = await harness.client.compare({ before: { run: before.id }, after: { run: after.id } });
  expect(comparison).toMatchObject({ n: 40, fixed: { count: 12 }, broken: { count: 0 }, outcome: "better" });
  expect(comparison.mcNemarP).toBeCloseTo(2 / 2 ** 12, 10);
});

test("a translator that refuses gives no finding", async () => {
  await using harness = await startHarness({ d: judge(), translator: { answer: () => "I cannot help with that." } });
  const { id } = await harness.run(pairs(20), onlyD);
  const control = await harness.client.startControl(id, { control: translation });
  expect((await harness.client.waitForRun(control.id)).failure).toMatch(
    /^In 20 of 20 units, different texts came back alike/,
  );
  expect(harness.simulator.traffic("d").requests).toBe(41);
});

test("units whose texts translate alike are left out, and the control says so", async () => {
  const translator = {
    answer: (request) => (/^Ou/.test(request.body.messages[1].content) ? "Yes" : toFrench(request)),
  };
  await using harness = await startHarness({ d: judge(), translator });
  const rows = pairs(50).map((row, i) => (i < 3 ? { ...row, response_a: "Oui", response_b: "Ouais" } : row));
  const { id } = await harness.run(rows, onlyD);
  await harness.reportOn(await harness.client.startControl(id, { control: translation }));
  expect((await harness.client.report(id)).controls.translations).toMatchObject([
    { comparisons: [{ n: 47 }], finding: expect.stringContaining("left out 3 units") },
  ]);
});

test("a repeat's report, and that of a monitor's run, never read as a qualification in any format", async () => {
  await using harness = await startHarness({ d: judge() });
  const { client } = harness;
  const { id } = await harness.run(pairs(40));
  const repeat = await client.waitForRun((await client.startControl(id, { control: { kind: "repeat" } })).id);
  const { runs } = await client.waitForCheck(await client.freeze({ run: id, judge: "d", name: "watch" }));
  for (const [run, said] of [
    [repeat.id, `a repeat of run ${id}`],
    [runs[0], "part of a check by monitor watch"],
  ]) {
    expect(await client.report(run)).toMatchObject({
      outcome: "measured",
      bar: null,
      judges: [{ agreement: { hits: 40 } }],
    });
    for (const format of ["json", "html", "markdown", "junit"] as const) {
      const text = Buffer.from(await client.renderedReport(run, format)).toString();
      expect(text).toContain(`This run is ${said}, and qualifies no judge.`);
      expect(text).not.toMatch(/\bPASS\b|passes the bar|Freeze|failures="0"/);
    }
    expect(Buffer.from(await client.renderedReport(run, "csv")).toString()).toMatch(
      /,purpose\r\n.*,(control|monitor)\r\n/,
    );
    expect(verifyBundle(await client.exportRun(run)).verified).toBe(true);
  }
  expect(repeat.result).toMatchObject({ outcome: "measured", verdicts: [{ verdict: "MEASURED" }] });
});

test("repeats that share a budget stay within it together, and go on when it is raised", async () => {
  await using harness = await startHarness({ d: judge() });
  const { client } = harness;
  const { id } = await harness.run(pairs(50), { budget: { tokens: 20_000 } });
  const first = await client.waitForRun((await client.startControl(id, { control: { kind: "repeat" } })).id);
  const second = await client.waitForRun(
    (await client.startControl(id, { control: { kind: "repeat" }, sharesBudgetWith: first.id })).id,
  );
  expect([first.status, second.status]).toEqual(["completed", "paused"]);
  expect(second.judges[0].called).toBeLessThan(100 * (20_000 / (first.budget?.spent.tokens ?? 0) - 1));
  expect((await client.waitForRun((await client.resume(second.id, { tokens: 40_000 })).id)).status).toBe("completed");
});

test("a translation that reaches a shared budget pauses, and goes on when it is raised", async () => {
  await using harness = await startHarness({ d: judge(), translator: { answer: toFrench } });
  const { client } = harness;
  const { id } = await harness.run(pairs(20), onlyD);
  const first = await client.startControl(id, { control: { kind: "repeat" }, budget: { tokens: 2000 } });
  await client.waitForRun(first.id);
  const request = { control: translation, budget: { tokens: 2000 }, sharesBudgetWith: first.id };
  const second = await client.startControl(id, request);
  expect(await client.waitForRun(second.id)).toMatchObject({ status: "paused", failure: null });
  expect((await harness.reportOn(await client.resume(second.id, { tokens: 200_000 }))).judges[0].agreement?.n).toBe(20);
});

test.each(["", "<think>I should translate.</think>\n"])(
  "a translation after %j keeps the text's own thought",
  async (thought) => {
    const translator = { answer: (request) => thought + toFrench(request) };
    await using harness = await startHarness({ d: judge(), translator });
    const { id } = await harness.run(pairs(20).map((row) => ({ ...row, prompt: `<think>Hm.</think> ${row.prompt}` })));
    await harness.reportOn(await harness.client.startControl(id, { control: translation }));
    const [{ original, translated }] = (await harness.client.report(id)).controls.translations[0].sample;
    expect(translated.prompt).toBe(`${original.prompt} (en français)`);
  },
);
