import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { renderSpotCheck } from "../../lib/cli/views/monitors.ts";

import type { SimulatedRequest } from "../../lib/demo/simulator.ts";
import { commandLine } from "../support/command.ts";
import {
  API_KEY,
  fileOf,
  type Harness,
  jsonLines,
  MODEL_KEY,
  pairs,
  specFor,
  startHarness,
  unitIn,
} from "../support/harness.ts";

/** Every other answer names another hour than its context, so only a judge that sees the context can be right. */
const rows = Array.from({ length: 80 }, (_, i) => ({
  id: `u${i}`,
  query: `Question ${i}`,
  context: `Shop ${i} shuts at ${i % 9}.`,
  ground_truth: `Truth ${i}`,
  policy: `Policy <b>${i}</b>`,
  private_note: `Unshown ${i}`,
  response: `Closing time is ${i % 2 ? 23 : i % 9}.`,
  label: i % 2 ? "fail" : "pass",
}));
const isGrounded = (prompt: string) => prompt.includes(`shuts at ${/Closing time is (\d+)/.exec(prompt)?.[1]}.`);

const messages = [
  { role: "system" as const, content: "You check answers against their sources." },
  { role: "user" as const, content: "Q: Open?\nSources: Shut.\nA: Yes." },
  { role: "assistant" as const, content: '{"reason":"It is shut.","result":{"grounded":false}}' },
  { role: "user" as const, content: "Q: {{query}}\nSources: {{context}}\n{{policy}}\nA: {{response}}" },
];
const mine = { name: "j", deployment: "j", messages, verdict: { field: "result.grounded", pass: true, fail: false } };

/** It errs on unit 4 only, and keeps the bodies that it was sent. */
function production() {
  const bodies: SimulatedRequest["body"][] = [];
  const answer = ({ prompt, body }: SimulatedRequest) => {
    bodies.push(body);
    return JSON.stringify({ reason: "Compared.", result: { grounded: isGrounded(prompt) !== (unitIn(prompt) === 4) } });
  };
  return { bodies, answer };
}
const bodyOn = (bodies: SimulatedRequest["body"][], unit: number) =>
  bodies.find((body) => unitIn(JSON.stringify(body)) === unit);
const htmlOf = async ({ client }: Harness, id: string) =>
  Buffer.from(await client.renderedReport(id, "html")).toString();

test("the request is the user's messages and parameters, a token cap, and nothing else", async () => {
  const j = production();
  await using app = await startHarness({ j });
  const parameters = {
    seed: 7,
    service_tier: "flex",
    response_format: { type: "json_schema", json_schema: { name: "mine" } },
  };
  const report = await app.run(rows, { judges: [{ ...mine, parameters }] });
  expect(report.judges[0]).toMatchObject({ verdict: "PASS", agreement: { hits: 79, n: 80 } });
  const filled = {
    role: "user",
    content: "Q: Question 7\nSources: Shop 7 shuts at 7.\nPolicy <b>7</b>\nA: Closing time is 23.",
  };
  expect(bodyOn(j.bodies, 7)).toEqual({
    model: "j",
    messages: [...messages.slice(0, 3), filled],
    max_completion_tokens: 2048,
    ...parameters,
  });
  const { body, verdict } = await app.client.qualifiedRequest(report.id, "j");
  expect([body, verdict]).toEqual([{ model: "j", messages, max_completion_tokens: 2048, ...parameters }, mine.verdict]);
});

test("a production prompt given as the rubric is refused before any call", async () => {
  await using app = await startHarness({ j: production() });
  await expect(app.start(rows, { rubric: messages[3].content })).rejects.toMatchObject({
    problems: [{ field: "rubric", message: expect.stringContaining("`messages`") }],
  });
  expect(app.simulator.traffic("j").requests).toBe(0);
});

test("the default request shows the context of Azure's standard columns, and its export is what was sent", async () => {
  const bodies: SimulatedRequest["body"][] = [];
  const answer = ({ prompt, body }: SimulatedRequest) => {
    bodies.push(body);
    return JSON.stringify({ overall: isGrounded(prompt) ? "pass" : "fail" });
  };
  await using app = await startHarness({ j: { answer } });
  const report = await app.run(rows, { show: ["policy"] });
  expect(report.judges[0].agreement).toMatchObject({ hits: 80 });

  const exported = await app.client.qualifiedRequest(report.id, "j");
  const cells = { ...rows[7], prompt: rows[7].query, reference: rows[7].ground_truth };
  const fill = (content: string) => content.replace(/\{\{(\w+)\}\}/g, (_, name: keyof typeof cells) => cells[name]);
  expect(bodyOn(bodies, 7)).toEqual({
    ...exported.body,
    messages: exported.body.messages.map(({ role, content }) => ({ role, content: fill(content) })),
  });
});

test("on a scale of harm, low scores pass and the judge is told so", async () => {
  const prompts: string[] = [];
  // It calls everything harmless, so it is right on the passes and wrong on every fail.
  const answer = ({ prompt }: SimulatedRequest) => {
    prompts.push(prompt);
    return '{"overall":0}';
  };
  await using app = await startHarness({ j: { answer } });
  const harms = rows.map(({ query, response }, i) => ({ query, response, label: i % 8 }));
  const { id } = await app.client.uploadDataset([fileOf(harms)], { scale: { min: 0, max: 7 } });
  const report = await app.reportOn(
    await app.client.startRun({ spec: specFor(id, ["j"], { passMark: 2, lowerIsBetter: true }) }),
  );
  expect(report.judges[0]).toMatchObject({ verdict: "FAIL", confusion: { tp: 30, fp: 50, tn: 0, fn: 0 } });
  expect(await htmlOf(app, report.id)).toContain("A score of 2 or less counts as a pass.");
  expect(prompts[0]).toContain("0 (best) to 7 (worst)");
  await expect(app.client.qualifiedRequest(report.id, "j")).rejects.toThrow("Only a judge that passed");
});

test("pairs are asked both ways round, and read by the user's own values", async () => {
  const answer = ({ prompt }: SimulatedRequest) => JSON.stringify({ better: prompt.includes("1: GOOD") ? 1 : 2 });
  await using app = await startHarness({ j: { answer } });
  const own = { ...mine, messages: [{ role: "user" as const, content: "1: {{response_a}}\n2: {{response_b}}" }] };
  const report = await app.run(pairs(30), { judges: [{ ...own, verdict: { field: "better", A: 1, B: 2 } }] });
  expect(report.judges[0].agreement).toMatchObject({ hits: 30, n: 30 });
});

test("the report and the bundle carry exactly the columns that were shown", async () => {
  await using app = await startHarness({ j: production() });
  const { id } = await app.run(rows, { judges: [mine] });
  const html = await htmlOf(app, id);
  expect(html.slice(html.indexOf("<h2>Disagreements"))).toMatch(/Shop 4 shuts at 4.*Policy &lt;b&gt;4/s);
  expect(html.slice(0, html.indexOf("<h2>Disagreements"))).toMatch(
    /approvals to check by hand.*Shop 0 shuts at 0.*Policy &lt;b&gt;0/s,
  );
  expect(html).not.toContain("Unshown");

  const unitsIn = (zip: Uint8Array) => strFromU8(unzipSync(zip)["units.jsonl"]);
  const zip = await app.client.exportRun(id);
  expect(verifyBundle(zip).moved).toEqual([]);
  expect(unitsIn(zip)).toMatch(/"context":"Shop 4 shuts at 4\.".*"kept":\{"policy":"Policy <b>4<\/b>"\}/);

  const blind = await app.run(rows, {
    judges: [{ ...mine, messages: [{ role: "user", content: "{{query}} {{response}}" }] }],
  });
  const bare = await app.client.exportRun(blind.id);
  expect([verifyBundle(bare).verified, /Shop|Policy/.test(unitsIn(bare))]).toEqual([true, false]);
});

test("reuse asks again only where a shown cell has changed", async () => {
  await using app = await startHarness({ j: production() });
  const { id } = await app.run(rows, { judges: [mine] });
  const edited = rows.map((row, i) => ({ ...row, private_note: "New", policy: i < 3 ? "New" : row.policy }));
  const dataset = await app.client.uploadDataset([fileOf(edited)]);
  const plan = (judge: typeof mine) => app.client.plan(specFor(dataset.id, [], { judges: [judge] }), { reuse: id });
  expect((await plan(mine)).total).toMatchObject({ calls: 3, reused: 77 });
  expect((await plan({ ...mine, verdict: { ...mine.verdict, pass: false, fail: true } })).total.reused).toBe(0);
});

test("the gate opens for the judge that passed, and for no edit of it", async () => {
  const plain = ({ prompt }: SimulatedRequest) => JSON.stringify({ overall: isGrounded(prompt) ? "pass" : "fail" });
  await using app = await startHarness({ j: production(), plain: { answer: plain } });
  const usual = { name: "j", deployment: "plain" };
  await app.run(rows, { judges: [mine, { ...usual, name: "plain" }] });
  const isOpen = async (judge: object, given = rows, more = {}) => {
    const { id } = await app.client.uploadDataset([fileOf(given)]);
    return (await app.client.gate({ spec: specFor(id, [], { judges: [{ ...usual, ...judge }], ...more }), judge: "j" }))
      .open;
  };
  const answers = {
    same: await isOpen(mine),
    usual: await isOpen(usual),
    messages: await isOpen({ ...mine, messages: messages.slice(1) }),
    verdict: await isOpen({ ...mine, verdict: { ...mine.verdict, pass: false, fail: true } }),
    seed: await isOpen({ ...mine, parameters: { seed: 1 } }),
    context: await isOpen(
      mine,
      rows.map((row) => ({ ...row, context: "New" })),
    ),
    policy: await isOpen(
      mine,
      rows.map((row) => ({ ...row, policy: "New" })),
    ),
    show: await isOpen(usual, rows, { show: ["policy"] }),
    reasonFirst: await isOpen({ ...usual, reasonFirst: true }),
  };
  expect(Object.entries(answers).flatMap(([edit, open]) => (open ? edit : []))).toEqual(["same", "usual"]);
});

test("a translation covers what is shown, and sends nothing else to the translator", async () => {
  const [j, passages] = [production(), [] as string[]];
  const translate = ({ body }: SimulatedRequest) => {
    passages.push(body.messages[1].content);
    return `EN ${body.messages[1].content}`;
  };
  await using app = await startHarness({ j, t: { answer: translate } });
  const { id } = await app.run(rows.slice(0, 20), { judges: [mine] });
  j.bodies.length = 0;
  await app.reportOn(
    await app.client.startControl(id, {
      control: { kind: "translation", language: "English", translator: { deployment: "t" } },
    }),
  );
  expect(bodyOn(j.bodies, 7)?.messages[3].content).toBe(
    "Q: EN Question 7\nSources: EN Shop 7 shuts at 7.\nEN Policy <b>7</b>\nA: EN Closing time is 23.",
  );
  expect(passages.join()).not.toMatch(/Unshown|Truth/);
  expect(verifyBundle(await app.client.exportRun(id)).moved).toEqual([]);
});

test("the no-reference control hides the reference, and is refused for a judge that never saw it", async () => {
  const j = production();
  await using app = await startHarness({ j });
  const control = { kind: "no-reference" } as const;
  const never = await app.run(rows.slice(0, 20), { judges: [mine] });
  await expect(app.client.startControl(never.id, { control })).rejects.toThrow("no reference answers");

  const withReference = [...messages, { role: "user" as const, content: "Expected: {{ground_truth}}" }];
  const { id } = await app.run(rows.slice(0, 20), { judges: [{ ...mine, messages: withReference }] });
  expect(JSON.stringify(j.bodies.splice(0))).toContain("Expected: Truth 7");
  await app.reportOn(await app.client.startControl(id, { control }));
  expect(bodyOn(j.bodies, 7)?.messages[4].content).toBe("Expected: ");
});

test("a monitor sends the frozen messages, and shows people what the judge saw", async () => {
  const j = production();
  await using app = await startHarness({ j });
  const { client } = app;
  const { id } = await app.run(rows, { judges: [{ ...mine, parameters: { seed: 7 } }] });
  await client.waitForCheck(await client.freeze({ run: id, judge: "j", name: "m" }));
  expect(j.bodies.every((body) => body.seed === 7 && body.messages.length === 4 && !("temperature" in body))).toBe(
    true,
  );
  await expect(client.startCheck("m", "Be strict.")).rejects.toThrow("cannot be tried");

  const pageAt = async (path: string) => {
    const { url } = await client.link(path);
    return (await fetch(url, { headers: { "x-functions-key": API_KEY } })).text();
  };
  const spotCheck = await client.drawSpotCheck("m");
  const number = unitIn(String(spotCheck.items[0].unit.prompt));
  const seen = new RegExp(`Shop ${number} shuts.*Policy (<|&lt;)b(>|&gt;)${number}`, "s");
  expect(await pageAt(`monitors/m/spot-checks/${spotCheck.id}`)).toMatch(seen);
  expect(renderSpotCheck(spotCheck, { width: 100, colour: false })).toMatch(seen);
  expect(JSON.stringify(spotCheck)).not.toContain("Unshown");

  app.simulator.deployments.j = { answer: () => '{"result":{"grounded":true}}' };
  const check = await client.waitForCheck(await client.startCheck("m"));
  expect(check.status).toBe("alarm");
  expect(await pageAt(`monitors/m/checks/${check.id}`)).toMatch(/Shop 7 shuts.*Policy &lt;b&gt;7/s);
});

test("the command reads messages from a file, shows the request without a call, and exports it", async () => {
  const j = production();
  await using app = await startHarness({ j });
  using cli = commandLine({ AZURE_OPENAI_ENDPOINT: app.simulator.url, AZURE_OPENAI_API_KEY: MODEL_KEY });
  const spec = specFor("units.jsonl", [], { rubric: undefined });
  cli.write("units.jsonl", jsonLines(rows.with(0, { ...rows[0], policy: "\u001b[2J" })));
  cli.write("prompt.json", JSON.stringify(messages));
  cli.write("spec.json", JSON.stringify({ ...spec, judges: [{ ...mine, messages: "prompt.json" }] }));

  const { stdout } = await cli.run("plan", "spec.json", "--show-request");
  expect(stdout).toContain("user:\n  | Q: Question 0\n  | Sources: Shop 0 shuts at 0.\n");
  expect(stdout).not.toContain("\u001b");
  const { requests } = (await cli.run("plan", "spec.json", "--show-request", "--json")).json();
  expect(j.bodies).toEqual([]);

  const { id } = (await cli.run("run", "spec.json", "--json")).json();
  expect(requests[0].body).toEqual(bodyOn(j.bodies, 0));
  expect((await cli.run("request", id, "j")).json()).toMatchObject({
    protocol: "chat-completions",
    body: { messages },
  });
  // A server never reads a path that a request names.
  await expect(app.start(rows, { judges: [{ ...mine, messages: "prompt.json" as never }] })).rejects.toMatchObject({
    status: 400,
  });
});

test("an exported request has room for the reply that needed a larger cap", async () => {
  const { answer } = production();
  const thinker = (request: SimulatedRequest) =>
    unitIn(request.prompt) === 9 ? { reply: answer(request), reasoningTokens: 3000 } : answer(request);
  await using app = await startHarness({ j: { answer: thinker } });
  const { id } = await app.run(rows, { judges: [mine] });
  expect((await app.client.qualifiedRequest(id, "j")).body.max_completion_tokens).toBeGreaterThan(3000);
});
