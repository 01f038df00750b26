import { expect, test } from "vitest";
import { fileOf, judge, pairs, specFor, startHarness } from "../support/harness.ts";

test("the time follows the quota that the last run met, and judges on one deployment share it", async () => {
  const quota = { requestsPerMinute: 60_000 };
  await using harness = await startHarness({ d: judge(undefined, { quota, latencyMs: 5 }), e: judge() });
  const { id } = await harness.client.uploadDataset([fileOf(pairs(3000))]);
  const timeOf = async (more: object) => (await harness.client.plan(specFor(id, ["d"], more))).time;
  // 6,000 calls are 24 rounds of 256, and three more rounds are allowed for, each of the assumed 3 s.
  expect(await timeOf({})).toEqual({ seconds: 81, unmeasured: ["d"] });

  await harness.run(pairs(5), { judges: [{ name: "d", deployment: "d" }] });
  const twins = ["one", "two", "three"].map((name) => ({ name, deployment: "d", rubric: name }));
  const shared = await timeOf({ judges: twins });
  // 18,000 calls at 1,000 a second. The probe's own time can only add to that.
  expect(shared.unmeasured).toEqual([]);
  expect(shared.seconds).toBeGreaterThan(18);
  expect(await timeOf({ judges: twins, reference: { name: "author", deployment: "e" } })).toEqual({
    seconds: shared.seconds + 81,
    unmeasured: ["e"],
  });
});

test("the plan says once that credits do not pay for Claude, known by its name or from an earlier run", async () => {
  await using harness = await startHarness({ d: judge(undefined, { isClaude: true }) });
  const { id } = await harness.client.uploadDataset([fileOf(pairs(100))]);
  const noticesFor = async (...deployments: string[]) =>
    (await harness.client.plan(specFor(id, deployments))).warnings.filter((text) => text.includes("Azure credits"));
  expect(await noticesFor("claude-opus-5", "my-sonnet")).toHaveLength(1);
  expect(await noticesFor("d")).toHaveLength(0);
  await harness.run(pairs(5));
  expect(await noticesFor("d")).toHaveLength(1);
});
