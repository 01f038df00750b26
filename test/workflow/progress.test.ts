import { expect, test, vi } from "vitest";
import type { SimulatedRequest } from "../../lib/demo/simulator.ts";
import { progressIn } from "../../lib/judging/progress.ts";
import { judge, singles, startHarness } from "../support/harness.ts";
import { textOf } from "../support/pages.ts";

test("a run's page counts the calls that have been answered, while others of their waves still wait", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  async function answer(request: SimulatedRequest) {
    if (request.count > 20 && request.count % 4 === 0) await released;
    return judge().answer(request);
  }
  await using harness = await startHarness({ steady: { answer } });
  const { id } = await harness.start(singles(200));
  const { url } = await harness.client.link(`runs/${id}`);

  async function expectAllShown() {
    const [{ tally }] = await progressIn(harness.host.store, id).all();
    // One of the answers was the probe's.
    const answered = harness.simulator.traffic("steady").answered - 1;
    expect(answered).toBeGreaterThan(tally.called + 20);
    expect(await textOf(url)).toContain(`>${answered} of 200 calls`);
  }
  await vi.waitFor(expectAllShown, { timeout: 20_000, interval: 200 }).finally(release);
  await harness.client.waitForRun(id);
  expect(await textOf(url)).toContain(">200 of 200 calls");
});
