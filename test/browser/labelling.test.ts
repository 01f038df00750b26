import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openRound, unlabelled } from "../rounds/support.ts";
import { axeViolations, launchBrowser } from "../support/browser.ts";
import { commandLine } from "../support/command.ts";
import { API_KEY, type Harness, jsonLines, judge, pairs, singles, startHarness, unitIn } from "../support/harness.ts";

let browser: Browser;
let harness: Harness;

beforeAll(async () => {
  [browser, harness] = await Promise.all([launchBrowser(), startHarness({ steady: judge() })]);
});

afterAll(async () => {
  await browser.close();
  await harness[Symbol.asyncDispose]();
});

async function open(url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext(options);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

const atUnit = (page: Page, number: number) => page.getByRole("heading", { name: `Unit ${number} of` }).waitFor();
const atEnd = (page: Page) => page.getByText("There is nothing left").waitFor();
const allSaved = (page: Page) => page.getByText("All saved").waitFor();

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Labels `count` pairs by their keys, rightly but for the units that `errsOn` picks. */
async function labelPairs(page: Page, count: number, errsOn = (_unit: number) => false) {
  for (let number = 1; number <= count; number++) {
    await atUnit(page, number);
    const shown = await page.locator(".transcript").innerText();
    const isFirstBetter = shown.indexOf("GOOD") < shown.indexOf("POOR");
    await press(page, isFirstBetter === errsOn(unitIn(shown)) ? "b" : "a");
  }
  await atEnd(page);
}

async function expectAccessible(page: Page) {
  expect(await axeViolations(page)).toEqual([]);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await axeViolations(page)).toEqual([]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
}

const progressOf = async (id: string) => (await harness.client.round(id)).raters[0];
const rowsOf = async (id: string) =>
  Buffer.from(await harness.client.roundFile(id))
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("two raters take an unlabelled file to a qualified judge by keyboard alone", async () => {
  using cli = commandLine({ JUDGEPROOF_URL: harness.url, JUDGEPROOF_KEY: API_KEY });
  cli.write("units.jsonl", jsonLines(unlabelled(pairs(30))));
  const { id, links } = (await cli.run("label", "units.jsonl", "--raters", "rater-1,rater-2", "--json")).json();

  const [first, second] = [await open(links.raters[0].url), await open(links.raters[1].url)];
  await expectAccessible(first);
  await Promise.all([labelPairs(first, 30), labelPairs(second, 30, (unit) => unit < 2)]);
  await expectAccessible(second);

  const owner = await open(links.owner.url);
  expect(await owner.locator("main").innerText()).toMatch(/60 of 60 answers given.*93\.3%/s);
  await expectAccessible(owner);
  while ((await owner.evaluate("document.activeElement.textContent")) !== "Settle 2 units") await press(owner, "Tab");
  await press(owner, "Enter");
  await owner.waitForURL(/settle/);
  await expectAccessible(owner);
  await labelPairs(owner, 2);

  const judges = [{ name: "steady", deployment: "steady" }];
  cli.write("spec.json", JSON.stringify({ name: "tone", dataset: { round: id }, bar: 0.8, judges }));
  const run = await cli.run("run", "spec.json", "--json");
  expect(run.json()).toMatchObject({
    judges: [{ verdict: "PASS", agreement: { hits: 30, n: 30 } }],
    ceiling: { source: "raters", agreement: { hits: 28, n: 30 } },
  });
  expect((await cli.run("gate", "spec.json", "steady")).code).toBe(0);

  // The saved file is the same task, so the gate is open for it too.
  await cli.run("rounds", id, "--out", "labels.jsonl");
  cli.write("spec.json", JSON.stringify({ name: "tone", dataset: "labels.jsonl", bar: 0.8, judges }));
  expect((await cli.run("gate", "spec.json", "steady")).code).toBe(0);
});

test("there are keys for a tie, a note, a skip and going back", async () => {
  const { id, links } = await openRound(harness, unlabelled(pairs(3)));
  const page = await open(links[0]);
  await press(page, "n");
  await page.keyboard.type("both as bad");
  await press(page, "Enter", "t");
  await atUnit(page, 2);
  await press(page, "s");
  await atUnit(page, 3);
  expect(await page.getByRole("progressbar").getAttribute("value")).toBe("2");
  await allSaved(page);
  expect(await harness.client.round(id)).toMatchObject({
    raters: [{ labelled: 1, skipped: 1 }, {}],
    noted: [{ answers: [{ labels: ["tie"], note: "both as bad" }] }],
  });

  await page.reload();
  await atUnit(page, 3);
  await press(page, "ArrowLeft");
  await atUnit(page, 2);
  await press(page, "t");
  await atUnit(page, 3);
  await allSaved(page);
  expect(await progressOf(id)).toMatchObject({ labelled: 2, skipped: 0 });
});

test("a key that is held down labels one unit", async () => {
  const { id, links } = await openRound(harness, unlabelled(singles(6)));
  const page = await open(links[0]);
  await page.waitForLoadState("networkidle");
  for (let repeat = 0; repeat < 4; repeat++) await page.keyboard.down("p");
  await allSaved(page);
  expect(await progressOf(id)).toMatchObject({ labelled: 1 });
});

test("scores on several axes are saved an axis at a time, and a wide scale is typed", async () => {
  const task = { axes: ["grounded", "polite"], criteria: { polite: "No sneering." } };
  const { id, links } = await openRound(harness, unlabelled(singles(1)), { task }, { scale: { min: 1, max: 10 } });
  const page = await open(links[0]);
  await press(page, "0");
  await allSaved(page);
  await page.reload();
  await expectAccessible(page);
  await press(page, "3");
  await atEnd(page);
  expect(await rowsOf(id)).toMatchObject([{ "label.grounded": 10, "label.polite": 3 }]);

  const wide = await openRound(harness, unlabelled(singles(1)), { task }, { scale: { min: 0, max: 100 } });
  await page.goto(wide.links[0]);
  await expectAccessible(page);
  await page.keyboard.type("72.5\n8\n");
  await atEnd(page);
  expect(await rowsOf(wide.id)).toMatchObject([{ "label.grounded": 72.5, "label.polite": 8 }]);
});

test("a phone labels with one tap, and a browser with no script with two clicks", async () => {
  const { id, links } = await openRound(harness, unlabelled(singles(2)));
  const phone = await open(links[0], { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });
  const plain = await open(links[1], { javaScriptEnabled: false });
  for (const number of [1, 2]) {
    await Promise.all([atUnit(phone, number), atUnit(plain, number)]);
    await phone.locator("label", { hasText: "Fail" }).tap();
    await plain.locator("label", { hasText: "Fail" }).click();
    await plain.getByRole("button", { name: "Next" }).click();
  }
  await Promise.all([atEnd(phone), atEnd(plain)]);
  expect(await rowsOf(id)).toMatchObject(Array(2).fill({ "rater.rater-1": "fail", "rater.rater-2": "fail" }));
});

test("answers that are given with no connection arrive, even if the tab is closed first", async () => {
  const { id, links } = await openRound(harness, unlabelled(singles(8)));
  const page = await open(links[0]);
  const context = page.context();
  await page.waitForLoadState("networkidle");
  await context.setOffline(true);
  await press(page, "p", "p");
  await page.getByText("There is no connection").waitFor();
  await context.setOffline(false);
  await allSaved(page);
  expect(await progressOf(id)).toMatchObject({ labelled: 2 });

  await context.setOffline(true);
  await press(page, "f", "f", "f");
  await page.getByText("3 not yet saved").waitFor();
  await page.close();
  await context.setOffline(false);
  const later = await context.newPage();
  await later.goto(links[0]);
  await atUnit(later, 6);
  expect(await progressOf(id)).toMatchObject({ labelled: 5 });
});

test("answers that meet an expired link wait for the next link, and the page says so", async () => {
  const { id } = await openRound(harness, unlabelled(singles(4)));
  const linkFor = async (hours: number) => (await harness.client.roundLinks(id, hours)).raters[0].url;
  const page = await open(await linkFor(1));
  await page.waitForLoadState("networkidle");
  harness.clock.aheadMs += 2 * 3_600_000;
  await press(page, "p");
  await page.getByText("This link has expired").waitFor();
  await expectAccessible(page);
  expect(await progressOf(id)).toMatchObject({ labelled: 0 });
  await page.goto(await linkFor(1));
  await atUnit(page, 2);
  expect(await progressOf(id)).toMatchObject({ labelled: 1 });
});

test("an answer that is refused on the last unit is reported, and not passed off as saved", async () => {
  const { links } = await openRound(harness, unlabelled(singles(1)));
  const [page, other] = [await open(links[0]), await open(links[0])];
  await press(page, "p");
  await atEnd(page);
  await press(other, "f");
  await atEnd(other);
  expect(await other.locator("#trouble").innerText()).toContain("had already been answered");
});

test("a note on a skipped unit leaves it skipped", async () => {
  const { id, links } = await openRound(harness, unlabelled(singles(2)));
  const page = await open(links[0]);
  await press(page, "s");
  await atUnit(page, 2);
  await press(page, "ArrowLeft");
  await atUnit(page, 1);
  await press(page, "n", "x", "Enter");
  await allSaved(page);
  expect((await harness.client.round(id)).toSettle).toMatchObject([{ answers: [{ skipped: true, note: "x" }] }]);
});

test("a second tab is told that a unit has been answered, and the first answer stays", async () => {
  const { id, links } = await openRound(harness, unlabelled(singles(3)));
  const page = await open(links[0]);
  const other = await page.context().newPage();
  await other.goto(links[0]);
  await press(page, "p");
  await allSaved(page);
  await press(other, "f");
  await other.getByText("Unit 1 of 3: That unit had already been answered").waitFor();
  expect((await rowsOf(id)).map(({ label }) => label).filter(Boolean)).toEqual(["pass"]);
  await press(other, "ArrowLeft");
  await atUnit(other, 1);
  expect(await other.getByRole("radio", { name: "Pass" }).isChecked()).toBe(true);
});
