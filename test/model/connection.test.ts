import fc from "fast-check";
import { expect, test } from "vitest";
import { baseUrlFor, resolveConnection } from "../../lib/model/connection.ts";
import { redactor } from "../../lib/model/redact.ts";

const foundry = (endpoint: string) => resolveConnection({ AZURE_OPENAI_ENDPOINT: endpoint }, undefined);

test.each([
  ["https://r.openai.azure.com", "https://r.openai.azure.com/openai/v1"],
  [" https://r.services.ai.azure.com/openai/v1/ ", "https://r.services.ai.azure.com/openai/v1"],
  [
    "https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=1",
    "https://r.openai.azure.com/openai/v1",
  ],
  ["https://r.services.ai.azure.com/api/projects/p", "https://r.services.ai.azure.com/api/projects/p/openai/v1"],
  ["https://gateway.example.test/team/openai/v1", "https://gateway.example.test/team/openai/v1"],
  ["https://team.azure-api.net/llm/v1/chat/completions", "https://team.azure-api.net/llm/v1"],
])("the endpoint %s is called at %s", (pasted, baseUrl) => {
  expect(foundry(pasted).baseUrl).toBe(baseUrl);
});

test.each([
  "",
  "r.openai.azure.com",
  "http://r.openai.azure.com",
  "https://eastus.api.cognitive.microsoft.com/",
  "http://127.0.0.1.example.test",
])("the endpoint %j is refused", (pasted) => expect(() => foundry(pasted)).toThrow(/not set up/));

test("a named connection gets neither the Foundry key nor an Entra token", () => {
  const settings = {
    AZURE_OPENAI_API_KEY: "foundry-key",
    JUDGEPROOF_CONNECTION_OTHER_URL: "https://models.example.test/api/v1/",
  };
  expect(resolveConnection(settings, "other")).toMatchObject({
    baseUrl: "https://models.example.test/api/v1",
    query: {},
    auth: { kind: "none" },
  });
});

test.each([
  ["https://r.openai.azure.com/", "https://r.services.ai.azure.com/anthropic/v1/messages", false],
  ["https://r.services.ai.azure.com/api/projects/p", "https://r.services.ai.azure.com/anthropic/v1/messages", false],
  [
    "https://r.services.ai.azure.com/anthropic/v1/messages",
    "https://r.services.ai.azure.com/anthropic/v1/messages",
    false,
  ],
  ["https://t.azure-api.net/team/openai/v1", "https://t.azure-api.net/team/anthropic/v1/messages", false],
  ["https://t.azure-api.net/team/anthropic", "https://t.azure-api.net/team/anthropic/v1/messages", true],
  ["https://models.example.test/v1/messages", "https://models.example.test/v1/messages", true],
])("the endpoint %s has Claude at %s", (pasted, messagesUrl, isMessagesOnly) => {
  expect(foundry(pasted)).toMatchObject({ messagesUrl, isMessagesOnly });
});

test("a gateway's target URI leads to the judge's own deployment, and keeps its query", () => {
  const gateway = foundry(
    "https://t.azure-api.net/team/openai/deployments/big/chat/completions?api-version=1&subscription-key=s",
  );
  expect(baseUrlFor(gateway, "a/b")).toBe("https://t.azure-api.net/team/openai/deployments/a%2Fb");
  expect(gateway.query).toEqual({ "api-version": "1", "subscription-key": "s" });
});

const redacted = (detail: string, key: string) =>
  redactor(
    resolveConnection({ AZURE_OPENAI_ENDPOINT: "https://r.openai.azure.com", AZURE_OPENAI_API_KEY: key }, undefined),
    key,
  )({ kind: "failure", cause: "rejected", detail }).detail;

test("keys, tokens and addresses are taken out of an error", () => {
  expect(redacted("bad k3y-k3y, Bearer abc at https://x.test/?sig=1 on r.openai.azure.com", "k3y-k3y")).toBe(
    "bad [key], [token] at [address] on [host]",
  );
});

test("a key is taken out however it is encoded", () => {
  const encodings = [
    (key: string) => key,
    encodeURIComponent,
    (key: string) => encodeURIComponent(encodeURIComponent(key)),
    (key: string) => new URLSearchParams({ key }).toString().slice("key=".length),
    (key: string) => JSON.stringify(key).slice(1, -1).replaceAll("/", "\\/").replaceAll("+", "\\u002B"),
  ];
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z][!-~]{10,40}[a-z]$/), fc.constantFrom(...encodings), (key, encode) => {
      expect(redacted(`Wrong key ${encode(key)} given`, key)).toBe("Wrong key [key] given");
    }),
    { seed: 1, numRuns: 300 },
  );
});
