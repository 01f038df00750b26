import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import type { Evidence } from "../../lib/analysis/evidence.ts";
import { renderJunit } from "../../lib/report/junit.ts";
import { htmlOf } from "../report/page.ts";
import { pairwiseEvidence, passFailEvidence, SCENARIOS, scoreEvidence } from "../report/scenarios.ts";
import { axeViolations, launchBrowser } from "../support/browser.ts";

const MARKUP = `"'></title></svg><img src=x onerror=alert(1)><script>alert(1)</script>&amp;`;
const marked = (text: string) => MARKUP + text;

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function open(evidence: Evidence, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  await page.setContent(htmlOf(evidence));
  return page;
}

/** Every fold, but only the first few disagreements, which are all alike. */
const unfold = (page: Page) =>
  page.locator("details:not(.unit:nth-of-type(n+4))").evaluateAll((folds) => {
    for (const fold of folds) fold.setAttribute("open", "");
  });

async function centreOf(locator: Locator) {
  const box = await locator.evaluate((element) => element.getBoundingClientRect().toJSON());
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

describe.each(Object.entries(SCENARIOS))("a %s report with markup in every text", (_, scenario) => {
  const evidence = scenario(marked);

  test("shows the markup as text, and refers to nothing outside itself", async () => {
    const page = await open(evidence);
    expect(await page.locator("h1").innerText()).toBe(marked("support-replies"));
    expect(await page.title()).toContain(MARKUP);
    expect(await page.locator(".unit .transcript dd").first().textContent()).toContain(
      `${marked("user")}: ${marked("Question")}`,
    );
    const foreign = 'img, main script, [onerror], [src], [href]:not([href^="#"], [href="data:,"])';
    expect(await page.locator(foreign).count()).toBe(0);
  });

  test.each([
    { colorScheme: "light", width: 1200 },
    { colorScheme: "dark", width: 360 },
  ] as const)("passes axe and fits $width px in $colorScheme", async ({ colorScheme, width }) => {
    const page = await open(evidence, { colorScheme, viewport: { width, height: 800 } });
    await unfold(page);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    expect(await axeViolations(page)).toEqual([]);
  });
});

test("the page's policy stops a script that does get in", async () => {
  const page = await open(scoreEvidence());
  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(/Content Security Policy/);
});

test("a disagreement opens, with no script, to the trusted label, every judge, the texts and the reasons", async () => {
  const page = await open(pairwiseEvidence(), { javaScriptEnabled: false });
  const unit = page.locator(".unit", { hasText: "Reply 3a" });
  expect(await unit.innerText()).not.toContain("Reply 3a");
  await unit.locator("summary").press("Enter");
  expect(await unit.locator(".transcript dd").allInnerTexts()).toEqual(["user: Question 3", "Reply 3a", "Reply 3b"]);
  expect(await unit.locator("summary + * tr").allInnerTexts()).toEqual([
    "Said by\tOn overall (decides)\tOn warmth",
    "Trusted label\tb\tb",
    "reference (reference judge)\tb\tb",
    "steady\tb\tb",
    "middling\tb\tb",
    "first-slot\ttie, disagrees\ttie, disagrees",
    "patchy\tb\tb",
  ]);
  expect((await unit.locator(".reasons > *").allInnerTexts()).slice(9, 12)).toEqual([
    "first-slot",
    "As listed (slot A is response a): picked a on overall, a on warmth\nA simulated reason for u3.",
    "Swapped (slot A is response b): picked b on overall, b on warmth\nA simulated reason for u3.",
  ]);
  expect(await page.locator(".filters").isVisible()).toBe(false);
});

test("a judge that agrees on exactly 80% is drawn on the bar, and one that always picks slot A on the curve", async () => {
  const page = await open(pairwiseEvidence());
  const chart = page.locator(".intervals").first();
  const row = chart.locator(".row", { hasText: "middling" });
  const dot = await centreOf(row.locator(".dot"));
  expect(dot.x).toBeCloseTo((await centreOf(row.locator(".bar"))).x, 0);
  expect(dot.x).toBeCloseTo((await centreOf(chart.getByText("80%", { exact: true }))).x, 0);
  expect(await chart.getAttribute("aria-label")).toContain("middling: 80% (71.1–86.7)");

  const curve = await page.locator(".curve").evaluate((path) => path.getBoundingClientRect().toJSON());
  const blind = await centreOf(page.locator(".scatter .dot").nth(2));
  expect(Math.hypot(blind.x - curve.right, blind.y - curve.top)).toBeLessThan(1);
});

test("the confusion matrix has the trusted labels in its rows", async () => {
  const page = await open(passFailEvidence());
  const rows = page.getByRole("figure", { name: "lenient", exact: true }).locator("tbody tr");
  expect(await rows.allInnerTexts()).toEqual(["Trusted pass\t120\t0", "Trusted fail\t60\t0"]);
});

test("the histogram's bars are in proportion, and it has a text alternative", async () => {
  const page = await open(scoreEvidence());
  const chart = page.getByRole("img", { name: "Score 7: judge 60, trusted 10" });
  const heights = await chart.locator("rect.judge").evaluateAll((bars) => bars.map((bar) => bar.getBBox().height));
  expect(heights.map((height) => Math.round((60 * height) / heights[6]))).toEqual([0, 0, 0, 0, 0, 0, 60, 40, 0, 0]);
});

test("print is dark on white even from a dark screen, and no table is wider than the paper", async () => {
  // A4, less the margins.
  const page = await open(pairwiseEvidence(marked), { colorScheme: "dark", viewport: { width: 688, height: 1000 } });
  await unfold(page);
  await page.emulateMedia({ media: "print" });
  expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(255, 255, 255)");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(688);
});

test("JUnit is well-formed XML, in which only PASS is green", async () => {
  const page = await open(scoreEvidence());
  const dress = (text: string) => `${marked(text)}\u0000\uffff`;
  const cases = await page.evaluate(
    (xml) => {
      const parsed = new DOMParser().parseFromString(xml, "text/xml");
      const totals = ["tests", "failures", "errors"].map((name) => parsed.documentElement.getAttribute(name));
      const results = Array.from(parsed.querySelectorAll('testcase[name="overall"], parsererror'), (element) => [
        element.getAttribute("classname"),
        element.firstElementChild?.tagName,
      ]);
      return { totals, results };
    },
    renderJunit(buildReport(pairwiseEvidence(dress))),
  );
  const results = {
    steady: "system-out",
    middling: "failure",
    "first-slot": "failure",
    patchy: "system-out",
    rambling: "error",
  };
  expect(cases.results).toEqual(Object.entries(results).map(([name, result]) => [`${marked(name)}��`, result]));
  // The second axis does not decide, so it has no test cases.
  expect(cases.totals).toEqual(["5", "2", "1"]);
});
