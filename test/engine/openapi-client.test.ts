import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { startSimulator } from "../../lib/demo/simulator.ts";
import { jsonLines, judge, MODEL_KEY, pairs } from "../support/harness.ts";
import { startEngine } from "./rig/engine.ts";

const GATE_KEY = "gate-key-5a0c77e1";

test("a client that knows only the OpenAPI document completes a run", async () => {
  const simulator = await startSimulator({ d: judge() });
  const { url, key, stop } = await startEngine({
    AZURE_OPENAI_ENDPOINT: simulator.url,
    AZURE_OPENAI_API_KEY: MODEL_KEY,
    JUDGEPROOF_GATE_KEY: GATE_KEY,
  });
  onTestFinished(() => stop().then(simulator.close));
  expect((await fetch(`${url}/api/openapi.json`)).status).toBe(401);
  const text = await (await fetch(`${url}/api/openapi.json`, { headers: { "x-functions-key": key } })).text();
  const { paths, components } = JSON.parse(text.replaceAll("#/components/schemas/", "#/$defs/"));
  const conform = (schema: object, value: unknown) =>
    z.fromJSONSchema({ ...schema, $defs: components.schemas }).parse(value);

  /** Takes path, method, media type and key header from the document, and holds both bodies against its schemas. */
  async function operate(operationId: string, { id = "", body = undefined as unknown }) {
    const [[path, method, { requestBody, responses }]] = Object.entries<object>(paths)
      .flatMap(([path, methods]) => Object.entries(methods).map((operation) => [path, ...operation]))
      .filter(([, , operation]) => operation.operationId === operationId);
    const [type] = Object.keys(requestBody?.content ?? {});
    if (type === "application/json") conform(requestBody.content[type].schema, body);
    const response = await fetch(url + path.replace("{id}", id), {
      method: method.toUpperCase(),
      headers: { [components.securitySchemes.functionKey.name]: key, ...(type && { "content-type": type }) },
      body: type === "application/json" ? JSON.stringify(body) : (body as string),
    });
    const answer = await response.json();
    conform(responses[response.status].content["application/json"].schema, answer);
    return { ...answer, waitMs: 1000 * Number(response.headers.get("retry-after")) };
  }

  const chunked = {
    method: "POST",
    headers: { "x-functions-key": key },
    body: ReadableStream.from([Buffer.from(jsonLines(pairs(3)))]),
  };
  expect((await fetch(`${url}/api/datasets`, { ...chunked, duplex: "half" })).status).toBe(201);

  const dataset = await operate("uploadDataset", { body: jsonLines(pairs(30)) });
  const spec = { name: "api", dataset: dataset.id, bar: 0.8, judges: [{ name: "d", deployment: "d" }] };
  let run = await operate("startRun", { body: { spec } });
  while (run.status === "running") run = await sleep(run.waitMs).then(() => operate("getRun", run));
  expect((await operate("getReport", run)).judges).toMatchObject([{ verdict: "PASS", agreement: { hits: 30 } }]);

  const question = new FormData();
  const { dataset: _, ...task } = spec;
  question.set("question", JSON.stringify({ spec: task, judge: "d" }));
  question.set("file", new Blob([jsonLines(pairs(30))]), "units.jsonl");
  const headers = { "x-functions-key": GATE_KEY };
  const gate = await fetch(`${url}/gate`, { method: "POST", headers, body: question });
  expect(await gate.json()).toMatchObject({ open: true });
  expect((await fetch(`${url}/api/datasets`, { headers })).status).toBe(401);
});
