import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { Evidence } from "../../lib/analysis/evidence.ts";
import { htmlOf } from "../report/page.ts";
import { pairwiseEvidence, SCENARIOS } from "../report/scenarios.ts";
import { launchBrowser } from "../support/browser.ts";
import { evidenceOf, labelled, pairs, unitsOf, wrong, wrongOn } from "../support/evidence.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function open(evidence: Evidence, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage({ offline: true, ...options });
  onTestFinished(() => page.close());
  await page.setContent(htmlOf(evidence));
  return page;
}

const listed = (page: Page) => page.locator(".unit > summary > b").allTextContents();
const choose = (page: Page, field: string, label: string) =>
  page.getByLabel(field, { exact: true }).selectOption({ label });

test("the filters narrow the units together, and the search reads texts and reasons", async () => {
  const page = await open(pairwiseEvidence());
  await choose(page, "Judge", "steady");
  await choose(page, "Axis", "overall (decides)");
  expect(await listed(page)).toEqual(["u0", "u20", "u40", "u60", "u80"]);
  await choose(page, "Group", "returns");
  expect(await listed(page)).toEqual(["u40", "u60", "u80"]);
  await page.getByLabel("Search").fill("REPLY  60b");
  expect(await listed(page)).toEqual(["u60"]);
  await page.getByLabel("Search").fill("for u80.");
  await page.getByLabel("Search").press("Enter");
  expect(await listed(page)).toEqual(["u80"]);
  await choose(page, "Direction", "Trusted b, judged a");
  expect(await page.getByRole("status").innerText()).toBe("0 of 100 units");
  await page.getByRole("button", { name: "Clear the filters" }).click();
  expect(await listed(page)).toHaveLength(100);
});

/** Two families write the responses, one judge wrote some itself, three raters overlap, and nine labels changed. */
function relabelledEvidence(): Evidence {
  const units = unitsOf(labelled({ pass: 70, fail: 50 }), (row, label) => ({
    responses: [{ text: `word${row} `.repeat(2 * row), model: ["gpt-4o", "claude-3", "gpt-5"][row % 3] }],
    raters: [label, row < 90 ? label : null, row > 40 && row < 100 ? label : null],
  }));
  const judges = {
    one: { says: wrongOn(({ row }) => row % 7 === 0), servedModel: "gpt-5" },
    two: { says: wrongOn(({ row }) => row % 5 === 0), family: "anthropic" },
  };
  const dataset = { raters: ["rater-1", "rater-2", "rater-3"], balance: { overall: { fail: 50, pass: 70 } } };
  const changes = units.slice(0, 9).map(({ id }) => ({ unit: id, axis: "overall", before: "fail", after: "pass" }));
  return { ...evidenceOf({ units, judges, dataset }), relabelling: { since: "run-0", changes, dropped: 0 } };
}

/** The headings under which a table counts units. */
const COUNTS = /^(Units(?! that)|Fixed|Broken|Moved|Judged|Labels|On the earlier labels|Own output)/;

test.each(Object.entries({ ...SCENARIOS, relabelled: relabelledEvidence }))(
  "every count of units in a %s report is a link, and finds as many units",
  async (_, scenario) => {
    const page = await open(scenario((text) => `&=," ${text}`));
    const pairs = await page.locator("a[data-filter]").evaluateAll((links) =>
      links.map((link) => {
        link.click();
        return [link, document.querySelector("[role=status]")].map(({ textContent }) =>
          Number.parseInt(textContent, 10),
        );
      }),
    );
    expect(pairs.length).toBeGreaterThan(15);
    expect(pairs.filter(([counted, found]) => counted !== found)).toEqual([]);

    const unlinked = await page.locator("section:not(#disagreements) tbody td").evaluateAll((cells) =>
      cells.map((cell) => {
        const plain = cell.cloneNode(true);
        for (const link of plain.querySelectorAll("a")) link.remove();
        const heading = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
        return { heading, row: cell.parentElement.cells[0].textContent, text: plain.textContent };
      }),
    );
    // Rambling is INVALID, so the page holds none of its verdicts.
    const counts = unlinked.filter(({ heading, row }) => COUNTS.test(heading) && !row.endsWith("rambling"));
    expect(counts.filter(({ text }) => /[1-9]/.test(text.replace(/[\d.]+%.*?(\(|$)/g, "")))).toEqual([]);
  },
);

test("counts lead to the very units: a changed label, a control's broken units, and agreements", async () => {
  const found = (page: Page) => page.locator(".unit-list b").allTextContents();
  const changed = await open(relabelledEvidence());
  // Of the nine, this judge fails u0 and u5.
  const effects = changed.getByRole("table", { name: "What the changes did" }).getByRole("row", { name: "two" });
  await effects.getByRole("link", { name: "2", exact: true }).click();
  expect(await found(changed)).toEqual(["u0", "u5"]);
  await effects.getByRole("link", { name: "7", exact: true }).click();
  expect((await found(changed)).sort()).toEqual(["u1", "u2", "u3", "u4", "u6", "u7", "u8"]);
  await changed.getByLabel("Search").fill("question 6");
  expect(await changed.locator(".unit-list").innerText()).toBe("u6 Question 6\nTrusted label: pass · Not disputed");

  const control = await open(SCENARIOS.passfail());
  const careful = control.getByRole("table", { name: "without it" }).getByRole("row", { name: "careful" });
  await careful.getByRole("link", { name: "3", exact: true }).click();
  expect((await found(control)).sort()).toEqual(["u150", "u30", "u90"]);
});

test("a count in the table of groups leads to its units, a hundred at a time, by keyboard", async () => {
  const units = pairs(600, (row) => (row % 2 ? { group: "odd" } : {}));
  const page = await open(evidenceOf({ units, judges: { one: wrongOn(({ row }) => row % 4 === 0), wrong } }));
  await page.getByRole("row", { name: "(no group) one" }).getByRole("link", { name: "150 wrong" }).press("Enter");
  expect((await page.getByRole("heading", { name: "Disagreements" }).boundingBox())?.y).toBeLessThan(100);
  expect(await listed(page)).toHaveLength(100);
  await page.getByRole("button", { name: "Show more" }).press("Enter");
  expect(await listed(page)).toEqual(Array.from({ length: 150 }, (_, place) => `u${4 * place}`));
  expect(await page.locator(":focus > b").innerText()).toBe("u400");
  expect(await page.locator(".more").isVisible()).toBe(false);
});

test("a late unit of a long page is searched and shown as text, and opens with no script too", async () => {
  const markup = `</noscript><img src=x> "R&D's"`;
  const units = pairs(520, (row) => (row === 510 ? { prompt: markup } : {}));
  const evidence = evidenceOf({ units, judges: { wrong } });
  const [page, plain] = await Promise.all([open(evidence), open(evidence, { javaScriptEnabled: false })]);
  await page.getByLabel("Search").fill("trusted");
  expect(await listed(page)).toEqual([]);
  await page.getByLabel("Search").fill(`<img "r&d's"`);
  expect(await listed(page)).toEqual(["u510"]);
  await plain.getByText("Units 501 to 520").click();
  for (const one of [page, plain]) {
    await one.getByText("u510", { exact: true }).click();
    expect(await one.locator(".unit[open] .transcript dd").first().innerText()).toBe(markup);
  }
});

test("a unit names a judge that missed it, and marks the reference among the dissenters", async () => {
  const page = await open(pairwiseEvidence());
  const missed = page.locator(".unit", { hasText: "Reply 1a" });
  await missed.locator("summary").click();
  expect(await missed.getByRole("row", { name: "patchy" }).innerText()).toBe("patchy\tno verdict\tno verdict");
  expect(await missed.innerText()).toContain("Swapped (slot A is response b). Missed (timeout)");
  expect(await page.locator(".unit summary small").first().innerText()).toContain(
    "Group billing · Disputed by reference (reference judge) on overall and warmth; steady",
  );
});

test("Arabic that starts with a Latin letter runs right to left, and an empty response says so", async () => {
  const arabic = "A أفضل من B لأنه أوضح";
  const prompt = [
    { role: "system", content: "You are a helpful assistant who always answers in the language of the question." },
    { role: "user", content: arabic },
  ];
  const units = unitsOf(labelled({ pass: 1 }), () => ({ prompt, responses: [{ text: " " }] }));
  const says = () => ({ kind: "verdict", answers: { overall: "fail" }, rationale: arabic }) as const;
  const page = await open(evidenceOf({ units, judges: { says } }));
  const directions = (text: string) =>
    page.getByText(text).evaluateAll((found) => found.map((element) => getComputedStyle(element).direction));
  expect(await directions(arabic)).toEqual(["rtl", "rtl", "rtl"]);
  expect(await directions("You are a helpful")).toEqual(["ltr"]);
  expect(await page.locator(".transcript dd").last().textContent()).toBe("(empty)");
});

test("on a phone no table scrolls sideways, so long names stay beside their figures", async () => {
  const evidence = pairwiseEvidence((text) => `${text}_with_a_very_long_name_that_has_no_spaces_in_it`);
  const page = await open(evidence, { viewport: { width: 360, height: 740 } });
  await page.locator("details:not(.unit:nth-of-type(n+3))").evaluateAll((folds) => {
    for (const fold of folds) fold.setAttribute("open", "");
  });
  const scrolling = await page
    .locator(".scroll:visible")
    .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent));
  expect(scrolling).toEqual([]);
});

test("tables print though their folds are closed, and the filters do not", async () => {
  const units = pairs(140, (row) => ({ group: `g${row % 14}` }));
  const page = await open(evidenceOf({ units, judges: { one: wrongOn(({ row }) => row === 0) } }));
  const isShown = () =>
    Promise.all(
      ["th:text-is('g13')", ".filters"].map((part) => page.locator(part).evaluate((one) => one.checkVisibility())),
    );
  expect(await isShown()).toEqual([false, true]);
  await page.emulateMedia({ media: "print" });
  expect(await isShown()).toEqual([true, false]);
});

test("a histogram has its count above each bar", async () => {
  const page = await open(SCENARIOS.score());
  const counts = await page.getByRole("figure", { name: "huddled" }).locator(".histogram .count").allTextContents();
  expect(counts.filter((count) => count !== "10")).toEqual(["60", "40"]);
});

test("the four answers are on a laptop's first screen", async () => {
  const page = await open(pairwiseEvidence(), { viewport: { width: 1280, height: 720 } });
  expect(await page.locator(".answers dt").count()).toBe(4);
  expect(await page.locator(".answers").evaluate((one) => one.getBoundingClientRect().bottom)).toBeLessThan(720);
});
