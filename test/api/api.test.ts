import { expect, test, vi } from "vitest";
import { api } from "../../lib/api/app.ts";
import { site } from "../../lib/web/pages.tsx";
import { API_KEY, fileOf, type Harness, judge, pairs, specFor, startHarness } from "../support/harness.ts";
import { startWebhookInbox } from "../support/inboxes.ts";

const post = ({ url }: Harness, path: string, body: unknown, headers = {}) =>
  fetch(`${url}/api${path}`, {
    method: "POST",
    headers: { "x-functions-key": API_KEY, "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });

async function withSpec(settings = {}) {
  const harness = await startHarness({ d: judge() }, { settings });
  return { ...harness, spec: specFor((await harness.client.uploadDataset([fileOf(pairs(20))])).id, ["d"]) };
}

test("no route answers without the key, wherever it is mounted, and each is there with the key", async () => {
  await using harness = await startHarness({});
  const ask = (method: string, path: string, key: string) =>
    fetch(harness.url + path.replace(/:\w+/g, "x"), { method, headers: { "x-functions-key": key } });
  // Taken from the apps themselves, so that a route which is added to the pages by mistake is tried too.
  const routes = [...api.routes, ...site.routes].filter(({ method }) => method !== "ALL");
  expect(routes.length).toBeGreaterThan(35);
  for (const { method, path } of routes) {
    const isApi = api.routes.some((route) => route.path === path);
    expect([method, path, (await ask(method, path, "wrong")).status]).toEqual([method, path, isApi ? 401 : 403]);
    if (isApi) expect(await (await ask(method, path, API_KEY)).text()).not.toMatch(/no such route|key is missing/);
  }
});

test("a start answers 202 with where and when to look, and racing repeats give one run", async () => {
  await using harness = await withSpec();
  const start = (spec = harness.spec) => post(harness, "/runs", { spec }, { "idempotency-key": "order/17" });
  const responses = await Promise.all([start(), start(), start()]);
  const [{ id }] = await harness.client.runs();
  for (const { status, headers } of [...responses, await start()]) {
    expect([status, headers.get("location"), headers.get("retry-after")]).toEqual([202, `/api/runs/${id}`, "1"]);
  }
  await harness.client.waitForRun(id);
  expect(harness.simulator.traffic("d").requests).toBe(41);
  expect((await start({ ...harness.spec, bar: 0.5 })).status).toBe(409);
});

test.each([
  ["a percentage for a bar", { bar: 80 }, "spec.bar"],
  [
    "an endpoint",
    { judges: [{ name: "d", deployment: "d", endpoint: "http://127.0.0.1:1" }] },
    "spec.judges.0.endpoint",
  ],
  [
    "a setting for a connection",
    { judges: [{ name: "d", deployment: "d", connection: "SMTP_PASSWORD" }] },
    "spec.judges.0.connection",
  ],
  [
    "a connection that is not set up",
    { judges: [{ name: "d", deployment: "d", connection: "other" }] },
    "JUDGEPROOF_CONNECTION_OTHER_URL",
  ],
  ["a path for a dataset", { dataset: "../secrets/links" }, "spec.dataset"],
  ["an axis without labels", { axes: ["tone"] }, "axes.0"],
  ["a fraction of no ceiling", { bar: { ofCeiling: 0.9 } }, "bar.ofCeiling"],
  ["two judges of one name", { judges: ["d", "e"].map((deployment) => ({ name: "d", deployment })) }, "judges.1.name"],
  ["a broken pattern", { judges: [{ name: "d", deployment: "d", patterns: { A: "(", B: "b" } }] }, "judges.0.patterns"],
])("a spec with %s is refused by its field, before any call", async (_, changes, field) => {
  await using harness = await withSpec();
  const response = await post(harness, "/runs", { spec: { ...harness.spec, ...changes } });
  expect([response.status, response.headers.get("content-type")]).toEqual([400, "application/problem+json"]);
  expect((await response.json()).errors).toMatchObject([{ field }]);
  expect([harness.simulator.traffic("d").requests, await harness.client.runs()]).toEqual([0, []]);
});

test.each([
  ["broken JSON", "/runs", "{", {}, 400],
  [
    "a body that is not called JSON",
    "/runs/x/resume",
    '{"budget":{"tokens":5}}',
    { "content-type": "text/plain" },
    415,
  ],
  ["a huge body", "/runs", `"${"x".repeat(1_100_000)}"`, {}, 413],
  ["a broken form", "/datasets", "x", { "content-type": "multipart/form-data; boundary=b" }, 400],
  ["a path in an id", "/runs/..%2Fsecrets%2Flinks/cancel", {}, {}, 400],
  ["an unknown run", "/runs/x/cancel", {}, {}, 404],
  ["an unknown route", "/nothing", {}, {}, 404],
])("%s gets a problem document", async (_, path, body, headers, status) => {
  await using harness = await startHarness({});
  const response = await post(harness, path, body, headers);
  expect([response.headers.get("content-type"), (await response.json()).status]).toEqual([
    "application/problem+json",
    status,
  ]);
});

test("lists are paged, newest first", async () => {
  await using harness = await withSpec();
  const ids: string[] = [];
  for (let i = 0; i < 3; i++)
    ids.unshift((await harness.reportOn(await harness.client.startRun({ spec: harness.spec }))).id);
  const page = async (query: string) =>
    (await fetch(`${harness.url}/api/runs?${query}`, { headers: { "x-functions-key": API_KEY } })).json();
  const first = await page("limit=2");
  expect(first.items.map(({ id }) => id)).toEqual(ids.slice(0, 2));
  expect(await page(`limit=2&after=${first.next}`)).toMatchObject({ items: [{ id: ids[2] }], next: null });
});

test("the end of a run is announced on the operator's signed webhook, and nowhere that a caller names", async () => {
  const inbox = await startWebhookInbox();
  await using harness = await withSpec(inbox.settings);
  for (const notify of [["teams"], ["http://127.0.0.1:1/"]])
    expect((await post(harness, "/runs", { spec: harness.spec, notify })).status).toBe(400);
  const { id } = await harness.client.startRun({ spec: harness.spec, notify: ["webhook"] });
  await vi.waitUntil(() => inbox.received.length > 0, 20_000);
  await inbox.close();
  expect(inbox.received).toMatchObject([
    { type: "run.ended", data: { id, status: "completed", result: { outcome: "pass" } } },
  ]);
  expect(inbox.received[0].link?.url).not.toContain(API_KEY);
});

test("the doctor says what is wrong, and what to do", async () => {
  await using harness = await startHarness({ d: judge() }, { settings: { MAIL_TO: "team@example.test" } });
  const { ok, findings } = await harness.client.diagnose([{ deployment: "d" }, { deployment: "absent" }]);
  expect(ok).toBe(false);
  expect(findings).toMatchObject([
    { subject: "storage", ok: true },
    { subject: "links", ok: true },
    { subject: "connection (default)", ok: true },
    { subject: "deployment d", ok: true },
    { subject: "deployment absent", ok: false, detail: expect.stringContaining("Check the deployment's name") },
    { subject: "channel email", ok: false, detail: expect.stringContaining("SMTP_HOST") },
  ]);
});
