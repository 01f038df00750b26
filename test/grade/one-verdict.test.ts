import { expect, test } from "vitest";
import { serve } from "../../lib/cli/serve.ts";
import { Client } from "../../lib/client/client.ts";
import { commandLine } from "../support/command.ts";
import { API_KEY, errorResponse, fileOf, judge, pairs, singles, startHarness } from "../support/harness.ts";
import { fresh, gradingOf, watch } from "./support.ts";

const PAIR = { prompt: "Question 500", response_a: "POOR", response_b: "GOOD" };

test("a pair is judged in both orders, with a key that opens nothing else", async () => {
  await using harness = await startHarness({ d: judge() });
  await watch(
    harness,
    (await harness.run(pairs(60), { judges: [{ name: "d", deployment: "d", price: { input: 1, output: 1 } }] })).id,
    "d",
  );
  const server = await serve(harness.host, API_KEY, 0, { verdict: "verdict-key", gate: "gate-key" });
  const caller = new Client({ url: server.url, key: "verdict-key" });
  const paid = harness.simulator.traffic("d").answered;

  const answer = await caller.verdict("live", PAIR);
  expect(answer).toMatchObject({
    judge: "d",
    verdict: "b",
    miss: null,
    rationale: expect.stringContaining("With b as A"),
  });
  expect(answer.cost).toBeCloseTo(((answer.input_tokens ?? 0) + (answer.output_tokens ?? 0)) / 1e6, 12);
  expect(harness.simulator.traffic("d").answered - paid).toBe(2);
  await expect(caller.runs()).rejects.toMatchObject({ status: 401 });
  await expect(new Client({ url: server.url, key: "gate-key" }).verdict("live", PAIR)).rejects.toMatchObject({
    status: 401,
  });
  await expect(caller.verdict("live", { prompt: "q", response: "r" })).rejects.toMatchObject({ status: 400 });
  await expect(caller.verdict("none", PAIR)).rejects.toMatchObject({ status: 404 });
  await server.close();
});

test("a reply with no verdict is a miss, never a pass", async () => {
  await using harness = await startHarness({ d: judge() });
  await watch(harness, (await harness.run(singles(60))).id, "d");
  harness.simulator.deployments.d = { answer: () => "Looks fine to me, I suppose." };
  expect(await harness.client.verdict("live", { prompt: "q", response: "r" })).toMatchObject({
    verdict: null,
    miss: "prose",
  });
});

test.each([
  ["drifts", judge((unit) => unit % 2 === 0), true],
  ["is served by another model", judge(undefined, { servedModel: "d-2" }), false],
  ["is deleted", { answer: () => errorResponse(404, { code: "DeploymentNotFound" }) }, false],
])("the route refuses at once when the judge %s", async (_, changed, needsCheck) => {
  await using harness = await startHarness({ d: judge() });
  const { client, simulator } = harness;
  await watch(harness, (await harness.run(pairs(60))).id, "d");
  expect((await client.verdict("live", PAIR)).verdict).toBe("b");
  simulator.deployments.d = changed;
  if (needsCheck) await client.waitForCheck(await client.startCheck("live"));
  await expect(client.verdict("live", PAIR)).rejects.toMatchObject({
    status: 409,
    message: expect.stringContaining("is closed"),
  });
  const { requests } = simulator.traffic("d");
  await expect(client.verdict("live", PAIR)).rejects.toMatchObject({ status: 409 });
  expect(simulator.traffic("d").requests).toBe(requests);
});

test("the route refuses for a judge that never passed, and for a monitor that is overdue", async () => {
  await using harness = await startHarness({ weak: judge((unit) => unit % 2 === 0), d: judge() });
  const { id } = await harness.run(pairs(60));
  await watch(harness, id, "weak");
  await expect(harness.client.verdict("live", PAIR)).rejects.toThrow("is FAIL");
  await harness.client.delete("monitor", "live");
  await watch(harness, id, "d");
  expect((await harness.client.verdict("live", PAIR)).verdict).toBe("b");
  harness.clock.aheadMs = 40 * 86_400_000;
  await expect(harness.client.verdict("live", PAIR)).rejects.toThrow("overdue");
});

test("a monitor that is stable again does not look in service while its gate is still closed", async () => {
  await using harness = await startHarness({ d: judge() });
  const { client, simulator } = harness;
  await watch(harness, (await harness.run(pairs(60))).id, "d");
  using cli = commandLine({ JUDGEPROOF_URL: harness.url, JUDGEPROOF_KEY: API_KEY });
  const page = async (path: string) => (await fetch((await client.link(path)).url)).text();
  expect(await page("home")).toContain("is holding");
  expect((await cli.run("drift", "live")).stderr).not.toContain("is closed");

  simulator.deployments.d = judge((unit) => unit % 2 === 0);
  expect((await cli.run("drift", "live")).code).toBe(1);
  simulator.deployments.d = judge();
  const closed = "The gate of monitor live is closed.";
  expect(await cli.run("drift", "live")).toMatchObject({ code: 0, stderr: expect.stringContaining(closed) });
  expect((await cli.run("monitors", "live")).stderr).toContain(closed);
  expect(await page("monitors/live")).toContain(closed);
  expect(await page("home")).toContain("is stable, but its gate is closed");

  await harness.run(pairs(60));
  expect(await client.monitorGate("live")).toMatchObject({ open: true });
});

test("a monitor whose run is damaged is shown with its gate closed", async () => {
  await using harness = await startHarness({ d: judge() });
  const { id } = await harness.run(pairs(60));
  await watch(harness, id, "d");
  const { records } = harness.host.store;
  await records.put("runs", id, "{", (await records.get("runs", id)).version);
  expect(await (await fetch((await harness.client.link("monitors")).url)).text()).toContain("its gate is closed");
});

test("a successor takes over the name, the history, the links and the callers", async () => {
  await using harness = await startHarness({ old: judge(), weak: judge((unit) => unit % 2 === 0), next: judge() });
  const { client, simulator } = harness;
  const only = (...names: string[]) => ({ judges: names.map((name) => ({ name, deployment: name })) });
  await watch(harness, (await harness.run(singles(90), only("old"))).id, "old");
  const link = await client.link("monitors/live");
  simulator.deployments.old = judge((unit) => unit % 2 === 0);
  const alarm = await client.waitForCheck(await client.startCheck("live"));
  const unit = { prompt: "Question 501", response: "GOOD" };
  await expect(client.verdict("live", unit)).rejects.toThrow("is closed");

  const { id: run } = await harness.run(singles(120), only("weak", "next"));
  await expect(client.takeOver("live", { run, judge: "weak" })).rejects.toThrow("holds a PASS");
  const needsMore = await harness.run(
    singles(120).map((row) => ({ ...row, context: "Sources." })),
    only("next"),
  );
  await expect(client.takeOver("live", { run: needsMore.id, judge: "next" })).rejects.toMatchObject({
    problems: [{ field: "context" }],
  });
  expect((await client.waitForCheck(await client.takeOver("live", { run, judge: "next" }))).status).toBe("stable");

  expect(await client.verdict("live", unit)).toMatchObject({ judge: "next", verdict: "pass" });
  expect(await client.monitor("live")).toMatchObject({
    status: "stable",
    judge: "next",
    predecessors: [{ frozen: { judge: "old" } }],
  });
  expect((await client.checks("live")).map(({ status }) => status)).toEqual(["stable", "alarm", "stable"]);
  expect((await client.waitForCheck(await client.startCheck("live"))).status).toBe("stable");
  expect(await (await fetch(link.url)).text()).toContain("old, until");
  const page = await (await fetch((await client.link(`monitors/live/checks/${alarm.id}`)).url)).text();
  expect([page.includes("judge old"), page.includes("Question 2")]).toEqual([true, true]);

  const dataset = await client.uploadDataset([fileOf(fresh(10, () => true))]);
  const grading = await gradingOf(
    harness,
    await client.startGrading({ judge: { monitor: "live" }, dataset: dataset.id }),
  );
  expect(grading.purpose).toMatchObject({ judge: "next", monitor: "live" });
});
