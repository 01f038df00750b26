import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { section } from "../../lib/demo/chat.ts";
import { axeViolations, launchBrowser } from "../support/browser.ts";
import { errorResponse, type Harness, judge, singles, startHarness, unitIn } from "../support/harness.ts";
import { type Inbox, type ShownCard, startTeamsInbox } from "../support/inboxes.ts";

const MARKUP = `"'></title></svg></pre><img src=x onerror=alert(1)><script>alert(1)</script>&amp;`;
const marked = (text: string) => text + MARKUP;
const AXES = [marked("warmth"), "constructor"];
const DAY_MS = 86_400_000;

/** 40 units, of which 0, 3, 6 and so on to 39 are the 14 fails. */
const ROWS = singles(40).map(({ id, prompt, response, label }) => ({
  id: marked(id),
  prompt: marked(prompt),
  response: marked(response),
  reference: marked("Reference"),
  model: `${marked("writer")}-1`,
  ...Object.fromEntries(AXES.map((axis) => [`label.${axis}`, label])),
}));

/** Wrong on the first axis of the first few units, and otherwise right. */
const wrongOnFirst = (units: number, model: string) => ({
  servedModel: marked(model),
  answer({ prompt }: { prompt: string }) {
    const isGood = section(prompt, "response").includes("GOOD");
    const verdicts = [isGood !== unitIn(prompt) < units, isGood].map((passes) => (passes ? "pass" : "fail"));
    const answers = Object.fromEntries(AXES.map((axis, index) => [axis, verdicts[index]]));
    return JSON.stringify({ ...answers, rationale: marked("Simulated.") });
  },
});

let browser: Browser;
let harness: Harness;
let teams: Inbox<ShownCard>;

/** A monitor's life: a baseline at 95%, a quiet check, an invalid one, a new baseline, drift, and a prompt trial. */
beforeAll(async () => {
  browser = await launchBrowser();
  teams = await startTeamsInbox();
  harness = await startHarness({ watched: wrongOnFirst(2, "v1") }, { settings: { ...teams.settings } });
  const { client, simulator, clock } = harness;
  const { id } = await harness.run(ROWS, {
    name: marked("support"),
    rubric: marked("Is it kind?"),
    axes: AXES,
    criteria: { [marked("warmth")]: marked("Warm, not gushing.") },
    judges: [{ name: marked("terra"), deployment: "watched" }],
    budget: { tokens: 5_000_000 },
  });
  await client.waitForRun((await client.startControl(id, { control: { kind: "repeat" } })).id);
  await client.waitForCheck(await client.freeze({ run: id, judge: marked("terra"), name: "tone" }));
  const weeks = [
    [wrongOnFirst(3, "v1"), () => client.startCheck("tone")],
    [{ answer: () => errorResponse(404, { message: marked("Gone.") }) }, () => client.startCheck("tone")],
    [wrongOnFirst(4, "v1"), () => client.rebaseline("tone", marked("Accepted."))],
    [wrongOnFirst(12, "v2"), () => client.startCheck("tone")],
    [wrongOnFirst(5, "v2"), () => client.startCheck("tone", marked("Is it truly kind?"))],
  ] as const;
  for (const [deployment, start] of weeks) {
    clock.aheadMs += 7 * DAY_MS;
    simulator.deployments.watched = deployment;
    await client.waitForCheck(await start());
  }
  await client.drawSpotCheck("tone");
});

afterAll(async () => {
  await browser.close();
  await teams.close();
  await harness[Symbol.asyncDispose]();
});

async function open(start: string, clicks: Click[] = [], { client } = harness): Promise<Page> {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto((await client.link(start)).url);
  for (const click of clicks) await click(page).click();
  await page.waitForLoadState();
  return page;
}

type Click = (page: Page) => Locator;
const link = (name: string | RegExp) => (page: Page) => page.getByRole("link", { name });
const entry = (within: string, hasText: string) => (page: Page) =>
  page.locator(`${within} li`, { hasText }).getByRole("link").last();

const toRun = entry("main", marked("terra"));
const toMonitor = link("tone");
const toSpotCheck = entry("#spot-checks", "unread");

/** Axe in both schemes, the darker on a phone, where nothing may stick out sideways. */
async function expectAccessible(page: Page) {
  expect(await axeViolations(page)).toEqual([]);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await axeViolations(page)).toEqual([]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
}

const TOURS: [name: string, start: string, clicks: Click[], texts: string[]][] = [
  ["the home page", "home", [], ["support", "terra", "warmth"]],
  ["the runs", "runs", [], ["support", "terra"]],
  ["a run", "runs", [toRun], ["support", "terra"]],
  ["a report", "runs", [toRun, link("Read the report")], ["support", "Simulated."]],
  ["the monitors", "monitors", [], ["terra", "warmth"]],
  ["a monitor", "monitors", [toMonitor], ["terra", "warmth", "v1", "v2", "Accepted.", "Is it kind?"]],
  ["an alarm", "monitors", [toMonitor, link(/flipped units/)], ["u4", "Question 4", "Reference", "writer", "v2"]],
  ["an invalid check", "monitors", [toMonitor, entry("#checks", "INVALID")], ["terra"]],
  ["a prompt trial", "monitors", [toMonitor, entry("#checks", "TRIAL")], ["Is it truly kind?"]],
  ["a baseline", "monitors", [toMonitor, entry("#baselines", "IN FORCE")], ["Accepted."]],
  ["a spot check", "monitors", [toMonitor, toSpotCheck], ["Is it kind?", "Warm, not gushing."]],
];

test.each(TOURS)("%s: reached by links, accessible, and with markup shown as text", async (_, start, clicks, texts) => {
  const page = await open(start, clicks);
  const shown = await page.locator("main").textContent();
  for (const text of texts) expect(shown).toContain(marked(text));
  expect(await page.locator("img, main script, [onerror], body style").count()).toBe(0);
  await expectAccessible(page);
});

test("a page without a link, and a link to nothing, are accessible", async () => {
  const missing = await open("runs/gone");
  expect(await missing.locator("h1").innerText()).toBe("There is nothing here");
  await expectAccessible(missing);
  const forbidden = await open("runs");
  expect((await forbidden.goto(`${harness.url}/view/runs`))?.status()).toBe(403);
  await expectAccessible(forbidden);
});

test("a run's page shows its budget and its controls", async () => {
  const shown = await (await open("runs", [toRun])).locator("main").innerText();
  expect(shown).toMatch(/[1-9][\d,]+ spent of 5,000,000/);
  expect(shown).toMatch(/Controls.*COMPLETED\s+repeat/s);
});

test("an alarm's flips are one click from its link, though a trial came after it", async () => {
  const page = await open("monitors");
  await page.goto(teams.received.find(({ text }) => text.includes("has drifted"))?.link ?? "");
  await page.getByRole("link", { name: "Read the 8 flipped units" }).click();
  await page.waitForURL(/#flips$/);
  expect(await page.locator("main").innerText()).toMatch(/Deliveries\s+ACCEPTED\s+teams/);
  const units = [4, 5, 6, 7, 8, 9, 10, 11].map((unit) => marked(`u${unit}`));
  expect((await page.locator(".flip h3").allInnerTexts()).sort()).toEqual(units.sort());
  expect(await page.locator(".flip", { hasText: "Question 6" }).innerText()).toContain("was fail, now pass");
});

describe("the history chart", () => {
  /** Where each element is drawn, read off the plot's grid: a rate in per cent, and a place among the six checks. */
  async function readOff(plot: Locator, selector: string) {
    const boxes = (css: string) =>
      plot.locator(css).evaluateAll((all) => all.map((element) => element.getBoundingClientRect().toJSON()));
    const [grid, ticks] = [await boxes(".grid"), await plot.locator("text.end", { hasText: "%" }).allTextContents()];
    const [one, other] = ticks.map((tick) => Number.parseFloat(tick)) as [number, number];
    return (await boxes(selector)).map(({ x, y, width, height }) => ({
      rate: one + ((other - one) * (y + height / 2 - grid[0].y)) / (grid[1].y - grid[0].y),
      place: (6 * (x + width / 2 - grid[0].x)) / grid[0].width,
    }));
  }
  const at = (place: number, rate: number) => ({ place: expect.closeTo(place, 1), rate: expect.closeTo(rate, 0) });

  test("draws each check against the baseline that was in force", async () => {
    const plot = (await open("monitors/tone")).locator(".history .plot").first();
    // Of 40 units: 2 wrong is 95%, 3 is 92.5%, 4 is 90%, 12 is 70% and 5 is 87.5%.
    expect(await readOff(plot, ".measured")).toEqual([at(0.5, 95), at(3.5, 90)]);
    expect(await readOff(plot, ".check")).toEqual([at(1.5, 92.5)]);
    expect(await readOff(plot, ".alarm")).toEqual([at(4.5, 70)]);
    expect(await readOff(plot, ".trial")).toEqual([at(5.5, 87.5)]);
    expect(await readOff(plot, ".invalid")).toMatchObject([{ place: expect.closeTo(2.5, 1) }]);
    expect(await readOff(plot, ".baseline")).toEqual([at(1.5, 95), at(4.5, 90)]);
    expect(await readOff(plot, ".threshold")).toEqual([at(1.5, 90), at(4.5, 85)]);
    expect((await readOff(plot, ".version")).map(({ place }) => Math.abs(Math.round(place)))).toEqual([0, 4]);
  });

  test("has the fail side and each axis by itself, in words too", async () => {
    const page = await open("monitors/tone");
    const words = await page.getByRole("img").evaluateAll((all) => all.map((plot) => plot.getAttribute("aria-label")));
    expect(words).toEqual([
      expect.stringMatching(/^Agreement.*Drift, 70% \(baseline 90%\)/),
      // Of the 14 fails, units 0 and 3 were wrong at the baseline (12/14), and then 6 and 9 too (10/14).
      expect.stringMatching(/^Fail-side.*Drift, 71\.4% \(baseline 85\.7%\)/),
      expect.not.stringContaining("Drift"),
      expect.not.stringContaining("Drift"),
    ]);
  });
});

test("a spot check is answered by keys, and then shows the judge's verdicts and is tallied", async () => {
  const page = await open("monitors/tone", [toSpotCheck]);
  for (let number = 1; number <= 10; number++) {
    await page.getByRole("heading", { name: `Unit ${number} of` }).waitFor();
    await page.keyboard.press(number === 10 ? "s" : "p");
  }
  await page.getByRole("heading", { name: "What the judge said" }).waitFor();
  expect(await page.locator("main").textContent()).toContain(marked("Simulated."));
  await expectAccessible(page);
  const passed = await page.getByText("The judge said: pass. The reader said: pass.").count();
  const monitor = await open("monitors/tone");
  expect(await monitor.locator("#spot-checks").innerText()).toContain(
    `${passed} agreed, ${9 - passed} disagreed, 1 unread`,
  );
});

test("a run's page refreshes itself until the run ends, unless the reader stops it", async () => {
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  const { answer } = judge();
  await using live = await startHarness({
    slow: { answer: (request) => (unitIn(request.prompt) === 5 ? held.then(() => answer(request)) : answer(request)) },
  });
  onTestFinished(release);
  const { id } = await live.start(singles(12));

  const still = await open(`runs/${id}`, [link("Stop refreshing")], live);
  await expectAccessible(still);
  const page = await open(`runs/${id}`, [], live);
  await page.getByText(/\d+ of 12 calls/).waitFor();
  release();
  await page.getByRole("link", { name: "Read the report" }).waitFor();

  expect(await page.getByRole("progressbar", { name: "slow" }).getAttribute("value")).toBe("12");
  expect((await page.reload())?.headers()).not.toHaveProperty("refresh");
  expect(await still.locator("header .badge").innerText()).toBe("RUNNING");
});
