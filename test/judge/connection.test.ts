import { expect, test } from "vitest";
import { redact, resolveConnection } from "../../lib/model/connection.ts";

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
  "https://r.services.ai.azure.com/anthropic/v1/messages",
])("the endpoint %j is refused", (pasted) => expect(() => foundry(pasted)).toThrow(/not set up/));

test("a named connection gets neither the Foundry key nor an Entra token", () => {
  const settings = {
    AZURE_OPENAI_API_KEY: "foundry-key",
    JUDGEPROOF_CONNECTION_OTHER_URL: "https://models.example.test/api/v1/",
  };
  expect(resolveConnection(settings, "other")).toEqual({
    baseUrl: "https://models.example.test/api/v1",
    query: {},
    auth: { kind: "none" },
  });
});

test("keys, tokens and addresses are taken out of an error", () => {
  const connection = resolveConnection(
    { AZURE_OPENAI_ENDPOINT: "https://r.openai.azure.com", AZURE_OPENAI_API_KEY: "k3y-k3y" },
    undefined,
  );
  expect(redact("bad k3y-k3y, Bearer abc at https://x.test/?sig=1 on r.openai.azure.com", connection)).toBe(
    "bad [key], [token] at [address] on [host]",
  );
});
