// Simulated Claude deployments. The shapes are those of Anthropic's published Messages API.
import { expect, test } from "vitest";
import type { SimulatedRequest } from "../../lib/demo/simulator.ts";
import { errorResponse, judge, MODEL_KEY, pairs, startHarness, unitIn, verdictOn } from "../support/harness.ts";
import { quirky, runOne } from "./support.ts";

function recording() {
  const seen: SimulatedRequest[] = [];
  const answer = (request: SimulatedRequest) => seen.push(request) && verdictOn(request.prompt);
  return { seen, deployment: { isClaude: true, answer } };
}

test.each([
  ["a key", MODEL_KEY, { "x-api-key": MODEL_KEY }],
  ["Entra ID", "", { authorization: "Bearer fake" }],
])("the probe finds the Messages API, with %s", async (_, AZURE_OPENAI_API_KEY, signIn) => {
  const { seen, deployment } = recording();
  await using harness = await startHarness({ opus: deployment, chat: judge() }, { settings: { AZURE_OPENAI_API_KEY } });
  expect((await harness.run(pairs(20))).judges).toMatchObject([
    { verdict: "PASS", parameters: { dialect: "messages" } },
    { verdict: "PASS", parameters: { dialect: "chat" } },
  ]);
  expect(seen.at(-1)).toMatchObject({
    headers: { "anthropic-version": "2023-06-01", ...signIn },
    body: {
      model: "opus",
      max_tokens: 288,
      messages: [{ role: "user" }],
      output_config: { format: { type: "json_schema" } },
    },
  });
});

test.each([true, false])("a user's own request gains only a cap (Claude: %s)", async (isClaude) => {
  const { seen, deployment } = recording();
  await using harness = await startHarness({ d: { ...deployment, isClaude } });
  const messages = ["user", "assistant", "user"].map((role, turn) => ({ role, content: `Turn ${turn}` }));
  await harness.host.models({ deployment: "d" }).ask({
    prompt: { messages, schema: null },
    parameters: {
      dialect: isClaude ? "messages" : "legacy-chat",
      maxTokens: 99,
      responseFormat: "text",
      extra: { top_k: 3 },
    },
    stillWanted: async () => true,
  });
  expect(seen.map(({ body }) => body)).toEqual([{ model: "d", messages, max_tokens: 99, top_k: 3 }]);
});

test("a refused temperature and schema are dropped, and JSON mode is not tried", async () => {
  const strict = quirky(({ body }) => {
    if ("temperature" in body) return errorResponse(400, { message: "`temperature` is deprecated for this model." });
    return "output_config" in body && errorResponse(400, { message: "output_config.format: not supported" });
  });
  const got = await runOne({ ...strict, isClaude: true });
  expect(got).toMatchObject({ verdict: "PASS", parameters: { responseFormat: "text" }, traffic: { requests: 84 } });
});

test("thinking is not read, cached input is added, and a refusal counts as filtered", async () => {
  const answer = ({ prompt }: SimulatedRequest) =>
    Response.json({
      content: [
        { type: "thinking", thinking: verdictOn(prompt, true) },
        { type: "text", text: verdictOn(prompt) },
      ],
      ...(unitIn(prompt) === 0
        ? { stop_reason: "refusal", stop_details: { category: "bio" } }
        : { stop_reason: "end_turn" }),
      usage: { input_tokens: 10, cache_read_input_tokens: 200, cache_creation_input_tokens: 30, output_tokens: 5 },
    });
  expect(await runOne({ answer, isClaude: true })).toMatchObject({
    agreement: { hits: 39, n: 39 },
    misses: [{ cause: "filtered", count: 2, filteredFor: ["bio"] }],
    cost: { tokens: { input: 80 * 240, cacheRead: 80 * 200, cacheWrite: 80 * 30 } },
  });
});
