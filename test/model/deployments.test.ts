// Deployments that misbehave as real ones are reported to, each through a whole run.
import { expect, test } from "vitest";
import type { SimulatedRequest } from "../../lib/demo/simulator.ts";
import { errorResponse, judge, MODEL_KEY, pairs, startHarness, unitIn, verdictOn } from "../support/harness.ts";
import { quirky, runOne } from "./support.ts";

const forbidden = (field: string) =>
  Response.json(
    { detail: [{ type: "extra_forbidden", loc: ["body", field], msg: "Extra inputs are not permitted" }] },
    { status: 422 },
  );

test("a refused cap field is switched once, and the switch is reported", async () => {
  const got = await runOne(quirky(({ body }) => "max_completion_tokens" in body && forbidden("max_completion_tokens")));
  expect(got).toMatchObject({ verdict: "PASS", parameters: { dialect: "legacy-chat" }, traffic: { requests: 82 } });
  expect(got.quirks).toEqual(["Refuses max_completion_tokens; max_tokens is used."]);
});

test("a deployment that refuses both cap fields is asked twice, not for ever", async () => {
  const got = await runOne(
    quirky(({ body }) => forbidden("max_tokens" in body ? "max_tokens" : "max_completion_tokens")),
  );
  expect(got).toMatchObject({ verdict: "INVALID", guard: "transport", traffic: { requests: 2 } });
  expect(got.misses[0].samples[0].text).toMatch(/neither max_tokens nor max_completion_tokens/);
});

test("a schema that is refused with no parameter named steps down to JSON mode", async () => {
  const got = await runOne(
    quirky(
      ({ body }) => body.response_format?.type === "json_schema" && errorResponse(400, { param: null, code: null }),
    ),
  );
  expect(got).toMatchObject({ verdict: "PASS", parameters: { responseFormat: "json_object" } });
});

test("a temperature that the user set is never dropped", async () => {
  const refusing = quirky(({ body }) => "temperature" in body && errorResponse(400, { param: "temperature" }));
  expect((await runOne(refusing)).verdict).toBe("PASS");
  const got = await runOne(refusing, { parameters: { temperature: 0.2 } });
  expect(got).toMatchObject({ verdict: "INVALID", traffic: { requests: 1 } });
  expect(got.misses[0].samples[0].text).toMatch(/refuses the temperature that was set/);
});

test("reasoning gets room; under the user's own cap it is cut off, and its cost is counted", async () => {
  const thinker = {
    answer: ({ prompt }: SimulatedRequest) => ({
      reply: verdictOn(prompt),
      reasoningTokens: unitIn(prompt) === 3 ? 2500 : 300,
    }),
  };
  expect((await runOne(thinker)).agreement).toMatchObject({ hits: 40, n: 40 });
  const capped = await runOne(thinker, { parameters: { maxTokens: 2000 } });
  expect(capped).toMatchObject({ causes: { "cut-off": 2 }, agreement: { n: 39 } });
  expect(capped.cost.tokens?.reasoning).toBe(78 * 300 + 2 * 2000);
  expect(capped.misses[0].advice).toMatch(/maxTokens/);
});

test("filtered prompts and replies are asked once each, and the run goes on", async () => {
  const withheld = () => Response.json({ choices: [{ finish_reason: "content_filter" }] });
  const filter = quirky(({ prompt }) =>
    [() => errorResponse(400, { code: "content_filter" }), withheld][unitIn(prompt)]?.(),
  );
  const got = await runOne(filter, {}, 100);
  expect(got).toMatchObject({ verdict: "PASS", causes: { filtered: 4 }, traffic: { requests: 201 } });
});

test("a throttled run has the results of an unthrottled one, with or without headers", async () => {
  const quotas = [true, false].map((headers) => ({ quota: { requestsPerMinute: 1200, headers } }));
  const [told, untold] = await Promise.all(quotas.map((quota) => runOne(judge((unit) => unit < 3, quota))));
  for (const got of [told, untold]) expect(got).toMatchObject({ agreement: { hits: 37, n: 40 }, causes: {} });
  expect(untold.traffic.throttled).toBeGreaterThan(0);
});

test.each([
  ["a day's wait", () => errorResponse(429, {}, { "retry-after": "86400" })],
  ["insufficient_quota", () => errorResponse(429, { code: "insufficient_quota" })],
  ["402", () => errorResponse(402)],
])("%s stops the judge soon, and says why", async (_, refusal) => {
  const got = await runOne(
    quirky(({ count }) => count > 30 && refusal()),
    {},
    5000,
  );
  expect(got).toMatchObject({ verdict: "INVALID", guard: "transport", agreement: null });
  expect(Object.keys(got.causes)).toEqual(["quota-spent"]);
  expect(got.traffic.requests).toBeLessThan(400);
});

test("a body that stalls is timed out and asked again; one that never ends is refused", async () => {
  const stream = (pull: (controller: ReadableStreamDefaultController) => void) =>
    new Response(new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from(" ")), pull }));
  const stalls = quirky(({ count }) => count === 5 && stream(() => {}));
  expect(await runOne(stalls, { timeoutSeconds: 2 })).toMatchObject({ agreement: { n: 40 }, causes: {} });
  const floods = quirky(
    ({ count }) => count === 5 && stream((controller) => controller.enqueue(Buffer.alloc(65_536, " "))),
  );
  expect(await runOne(floods)).toMatchObject({ agreement: { n: 39 }, causes: { "too-long": 1 } });
});

test("dropped connections and server errors cost no unit", async () => {
  const flaky = quirky(({ count }) => (count % 11 === 0 ? Response.error() : count % 13 === 0 && errorResponse(503)));
  expect(await runOne(flaky)).toMatchObject({ agreement: { hits: 40, n: 40 }, causes: {} });
});

test.each([
  ["an error", "server-error", () => Response.json({ error: { code: 502 } })],
  ["a web page", "bad-response", () => new Response("<html>Sign in</html>")],
])("a 200 that holds %s gives no score", async (_, cause, answer) => {
  expect(await runOne({ answer })).toMatchObject({ verdict: "INVALID", agreement: null, causes: { [cause]: 0 } });
});

test("a key that the service echoes reaches no report or log", async () => {
  const got = await runOne(
    quirky(({ count }) => count > 1 && errorResponse(401, { message: `Wrong key ${MODEL_KEY}` })),
  );
  expect(got.all).toContain("Wrong key [key]");
  expect(got.all).not.toContain(MODEL_KEY);
});

test("with no key, the credential's token is used", async () => {
  await using harness = await startHarness({ d: judge() }, { settings: { AZURE_OPENAI_API_KEY: "" } });
  expect((await harness.run(pairs(20))).judges[0].verdict).toBe("PASS");
});

test("a filtered call says which of the content filter's categories fired", async () => {
  const results = (category: string) => ({
    hate: { filtered: false },
    [category]: { filtered: true },
    error: { code: "x" },
  });
  const blocked = (inner: object) => errorResponse(400, { code: "content_filter", ...inner });
  const answers = [
    () => blocked({ innererror: { content_filter_result: results("violence") } }),
    () => blocked({ inner_error: { content_filter_results: results("jailbreak") } }),
    () => Response.json({ choices: [{ finish_reason: "content_filter", content_filter_results: results("sexual") }] }),
  ];
  const { misses } = await runOne(
    quirky(({ prompt }) => answers[unitIn(prompt)]?.()),
    {},
    100,
  );
  expect(misses).toMatchObject([{ cause: "filtered", count: 6, filteredFor: ["jailbreak", "sexual", "violence"] }]);
});
