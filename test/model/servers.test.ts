// Simulated servers with the habits of gateways and local servers, each through a whole run.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import type { SimulatedRequest } from "../../lib/demo/simulator.ts";
import { estimateDurationMs } from "../../lib/model/forecast.ts";
import { defaultTimeoutMs } from "../../lib/model/model.ts";
import { errorResponse, judge, pairs, singles, startHarness, unitIn, verdictOn } from "../support/harness.ts";
import { completionOf, quirky, runOne } from "./support.ts";

test("behind a gateway's target URI, each judge calls its own deployment", async () => {
  await using harness = await startHarness({ big: judge(), small: judge(() => true) });
  harness.settings.AZURE_OPENAI_ENDPOINT += "/team/openai/deployments/big/chat/completions?api-version=2024-10-21";
  expect((await harness.run(pairs(20))).judges.map(({ verdict }) => verdict)).toEqual(["PASS", "FAIL"]);
});

test.each([
  ["/team/v1", "/team/v1/chat/completions"],
  ["/team/anthropic/v1/messages", "/team/anthropic/v1/messages"],
])("a gateway at %s is sent its query", async (given, called) => {
  const urls = new Set<string>();
  const gateway = createServer((request, response) => urls.add(request.url) && response.writeHead(401).end());
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => gateway.close().closeAllConnections());
  const AZURE_OPENAI_ENDPOINT = `http://127.0.0.1:${gateway.address().port}${given}?subscription-key=a%2Bb`;
  await using harness = await startHarness({}, { settings: { AZURE_OPENAI_ENDPOINT } });
  await harness.client.diagnose([{ deployment: "d" }]);
  expect([...urls]).toEqual([`${called}?subscription-key=a%2Bb`]);
});

test("a server with one slot is never given more than it can answer in time", async () => {
  let queue = Promise.resolve();
  async function answer({ prompt }: SimulatedRequest) {
    queue = queue.then(() => sleep(50));
    await queue;
    return verdictOn(prompt);
  }
  const got = await runOne({ answer }, { timeoutSeconds: 3 }, 70);
  expect(got).toMatchObject({ agreement: { hits: 70 }, traffic: { requests: 141 } });
  expect(got.traffic.peakInFlight).toBeLessThan(3000 / 50);
});

test.each([
  ["too-long", /context/, 400, { message: "request (4322 tokens) exceeds the available context size (4096 tokens)" }],
  ["too-long", /context/, 400, { message: "prompt is too long: 210000 tokens > 200000 maximum" }],
  ["filtered", /filter/, 400, { code: "invalid_prompt", message: "Your prompt was flagged as potentially violating" }],
  ["other-protocol", /Responses API/, 400, { code: "OperationNotSupported" }],
  ["other-protocol", /Responses API/, 404, { code: "api_not_supported" }],
  ["retired", /successor/, 410, {}],
])("the cause is %s, and the advice matches %s, after a %i", async (cause, advice, status, error) => {
  const got = await runOne({ answer: () => errorResponse(status, error) });
  expect(got).toMatchObject({ verdict: "INVALID", misses: [{ cause, advice: expect.stringMatching(advice) }] });
});

test("a 400 that holds a filtered completion counts as filtered", async () => {
  const filtered = () => Response.json({ choices: [{ finish_reason: "content_filter" }] }, { status: 400 });
  expect((await runOne(quirky(({ prompt }) => unitIn(prompt) === 0 && filtered()))).causes).toEqual({ filtered: 2 });
});

test.each([424, 400])("one stray %i during the probe leaves the reply format alone", async (status) => {
  const got = await runOne(quirky(({ count }) => count === 1 && errorResponse(status)));
  expect(got).toMatchObject({ verdict: "PASS", parameters: { responseFormat: "json_schema" }, quirks: [] });
});

const withPrompts = (text: string) => pairs(20).map((row) => ({ ...row, prompt: `${row.prompt} ${text}` }));

test.each([
  ["English that is cut", "a long question, ".repeat(2000), 2050, "INVALID"],
  ["Chinese that is cut", "这是一个很长的问题".repeat(2000), 2050, "INVALID"],
  ["padding that takes few tokens", `${" ".repeat(20_000)}${"-".repeat(20_000)}`, 900, "PASS"],
])("a prompt of %s", async (_, text, prompt_tokens, verdict) => {
  const answer = ({ prompt }: SimulatedRequest) =>
    completionOf({ content: verdictOn(prompt) }, { prompt_tokens, completion_tokens: 10 });
  await using harness = await startHarness({ d: { answer } });
  const misses = verdict === "PASS" ? [] : [{ cause: "prompt-cut" }];
  expect((await harness.run(withPrompts(text))).judges).toMatchObject([{ verdict, misses }]);
});

const thinker = (tokensOn: (unit: number) => number) => ({
  answer: ({ prompt }: SimulatedRequest) => ({ reply: verdictOn(prompt), reasoningTokens: tokensOn(unitIn(prompt)) }),
});

test("a reasoning model's cap is about twice what it uses, and one long thought does not raise it", async () => {
  const got = await runOne(thinker((unit) => (unit === 7 ? 6000 : 1100)));
  expect(got).toMatchObject({ agreement: { hits: 40, n: 40 }, parameters: { maxTokens: 2304 } });
  // The two replies that were cut off were paid for too.
  expect(got.cost.tokens?.reasoning).toBe(78 * 1100 + 2 * 6000 + 2 * 2304);
});

test("a model that does not think on the probe gets room once it does", async () => {
  const got = await runOne(
    thinker((unit) => (unit < 0 ? 0 : 1500)),
    {},
    100,
  );
  expect(got).toMatchObject({ agreement: { hits: 100, n: 100 }, parameters: { maxTokens: 3072 } });
  expect(got.traffic.requests).toBeLessThan(250);
});

test("thoughts with no count of reasoning tokens get room from the start", async () => {
  const answer = ({ prompt }: SimulatedRequest) =>
    completionOf(
      { content: verdictOn(prompt), reasoning_content: "Hmm." },
      { prompt_tokens: 200, completion_tokens: 40 },
    );
  expect((await runOne({ answer })).parameters?.maxTokens).toBe(2048);
});

test("a call that is larger than the quota blames the quota, not the context", async () => {
  await using harness = await startHarness({ d: judge(undefined, { quota: { tokensPerMinute: 5000 } }) });
  const [{ misses }] = (await harness.run(withPrompts("word ".repeat(6000)))).judges;
  expect(misses).toMatchObject([{ cause: "over-quota", advice: expect.stringContaining("Raise its quota") }]);
});

test("a verdict in a tool call, or alone among the thoughts, is read; one amid thoughts is not", async () => {
  const saying = (message: (verdict: string) => object) =>
    runOne({ answer: ({ prompt }) => completionOf({ content: null, ...message(verdictOn(prompt)) }) });
  expect((await saying((verdict) => ({ tool_calls: [{ function: { arguments: verdict } }] }))).verdict).toBe("PASS");
  expect((await saying((verdict) => ({ reasoning_content: verdict }))).verdict).toBe("PASS");
  const guessing = await saying((verdict) => ({ reasoning_content: `Perhaps ${verdict}, or perhaps not.` }));
  expect(guessing).toMatchObject({
    verdict: "INVALID",
    misses: [{ advice: expect.stringContaining("its reasoning") }],
  });
  expect(guessing.misses[0].advice).not.toContain("maxTokens");
});

test("a server that ignores max_completion_tokens is sent max_tokens", async () => {
  const ownLimit = () => completionOf({ content: '{"ove' }, { prompt_tokens: 200, completion_tokens: 16 }, "length");
  const got = await runOne(quirky(({ body }) => !body.max_tokens && ownLimit()));
  expect(got).toMatchObject({ verdict: "PASS", parameters: { dialect: "legacy-chat", maxTokens: 288 } });
});

test("replies that take 61 s are waited for, and a fast deployment's stalled call is not waited for long", () => {
  expect([undefined, 61_000, 500].map((slowest) => defaultTimeoutMs(288, slowest))).toEqual([300_000, 244_000, 52_200]);
});

test("the time of a judge's calls follows from whichever limit binds", () => {
  const work = { calls: 800, tokensPerCall: 1000, latencyMs: 500 };
  const quotas = [undefined, { requests: 1200 }, { requests: 1200, tokens: 100_000 }];
  expect(quotas.map((quota) => estimateDurationMs({ ...work, quota }))).toEqual([3500, 41_500, 421_500]);
});

test("doctor says OK only after it has read a verdict, and says who pays for Claude", async () => {
  const deployments = {
    sound: judge(),
    claude: judge(undefined, { isClaude: true }),
    filters: { answer: () => errorResponse(400, { code: "content_filter" }) },
    chats: { answer: () => "Happy to help!" },
  };
  await using harness = await startHarness(deployments);
  const { findings } = await harness.client.diagnose(Object.keys(deployments).map((deployment) => ({ deployment })));
  expect(findings.slice(-4).map(({ ok, detail }) => [ok, detail.includes("credits do not pay for Claude")])).toEqual([
    [true, false],
    [true, true],
    [false, false],
    [false, false],
  ]);
});

test("no secret that an endpoint echoes is stored or shown", async () => {
  const [key, subscription] = ["hunter2+key/value==", "hunter3-subscription"];
  const echoes = [
    () => errorResponse(404, { message: `No route /v1/chat/completions?subscription-key=${subscription}` }),
    () => errorResponse(401, { message: `Wrong key ${encodeURIComponent(key)}` }),
  ];
  const answer = ({ prompt }: SimulatedRequest) =>
    echoes[unitIn(prompt)]?.() ?? verdictOn(prompt, unitIn(prompt) === 5).replace("Simulated.", `Sent with ${key}`);
  const deployments = { d: { answer, servedModel: `model for ${key}` }, lost: { answer: echoes[0] } };
  await using harness = await startHarness(deployments, { settings: { AZURE_OPENAI_API_KEY: key } });
  harness.settings.AZURE_OPENAI_ENDPOINT += `/team/v1?subscription-key=${subscription}`;
  const report = await harness.run(pairs(100));
  const diagnosis = await harness.client.diagnose([{ deployment: "d" }, { deployment: "lost" }]);
  const stored = readdirSync(harness.home, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.jsonl?$/.test(name))
    .map((name) => readFileSync(join(harness.home, name), "utf8"));
  const all = JSON.stringify([report, diagnosis, stored, harness.logs]);
  for (const shown of ["Sent with [key]", "Wrong key [key]", "subscription-key=[key]"]) expect(all).toContain(shown);
  expect(all).not.toContain("hunter");
});

test.each([
  ["a timeout", () => errorResponse(408), 3],
  ["a reply that is cut off", (prompt: string) => ({ reply: verdictOn(prompt), reasoningTokens: 1000 }), 2],
])("after %s that took minutes, the tries do not start again", async (_, slow, tries) => {
  let calls = 0;
  function answer({ prompt }: SimulatedRequest) {
    if (unitIn(prompt) !== 0 || ++calls > 10) return verdictOn(prompt);
    harness.clock.aheadMs += 130_000;
    return slow(prompt);
  }
  await using harness = await startHarness({ d: { answer } });
  await harness.run(singles(30));
  expect(calls).toBe(tries);
});

test("a short secret in the endpoint's query is taken out of an error", async () => {
  const message = "Cannot POST /v1/chat/completions?code=s3cr3t7, from /?next=code%3Ds3cr3t7";
  await using harness = await startHarness({ d: { answer: () => errorResponse(404, { message }) } });
  harness.settings.AZURE_OPENAI_ENDPOINT += "/team/v1?code=s3cr3t7";
  const report = JSON.stringify(await harness.run(singles(20)));
  expect([report.includes("Cannot POST"), report.includes("s3cr3t7")]).toEqual([true, false]);
});
