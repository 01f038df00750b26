import { expect, test } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { judge, singles, startHarness } from "../support/harness.ts";

const DAY_MS = 86_400_000;

test("a served report filters its units, and its answers follow the gate while the stored report stays the same", async () => {
  const deployments = { cheap: judge((unit) => unit === 1), dear: judge(), poor: judge((unit) => unit % 2 === 0) };
  await using harness = await startHarness(deployments);
  await using browser = await launchBrowser();
  const { client, simulator, clock } = harness;
  const judges = Object.keys(deployments).map((name, place) => ({
    name,
    deployment: name,
    price: { input: 1 + place, output: 1 + place },
  }));
  const report = await harness.run(singles(60), { judges });
  const page = await browser.newPage();
  async function answers() {
    await page.goto((await client.link(`runs/${report.id}/report`)).url);
    return page.locator(".answers dd").allInnerTexts();
  }

  const today = new Date().toISOString().slice(0, 10);
  expect(await answers()).toEqual([
    "cheap\nOf the judges that pass, it has the lowest known cost. dear passed too.",
    expect.stringMatching(/^98.3% agreement\ncheap gave the trusted label on 59 of 60 units/),
    expect.stringContaining("per 1,000 units"),
    expect.stringMatching(`^Yes, but unwatched\nOn ${today} .* for use was open`),
  ]);
  await page.getByRole("link", { name: "1 wrong", exact: true }).first().click();
  expect(await page.locator(".unit > summary > b").allInnerTexts()).toEqual(["u1"]);

  await client.waitForCheck(await client.freeze({ run: report.id, judge: "cheap", name: "weekly" }));
  expect((await answers())[3]).toMatch(/^Yes\n.*Monitor weekly: stable.$/);

  simulator.deployments.cheap = deployments.poor;
  await client.waitForCheck(await client.startCheck("weekly"));
  expect((await answers())[0]).toMatch(/^dear\n.*cheap passed too, but cannot be relied on today/);

  clock.aheadMs = 40 * DAY_MS;
  const [which, , , holding] = await answers();
  expect(which).toMatch(/^None now/);
  expect(holding).toMatch(/^No\n.*for use was closed.*Monitor weekly: alarm/);
  expect(await page.locator("header .good").count()).toBe(0);
  expect(await client.report(report.id)).toEqual(report);
});
