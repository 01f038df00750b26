import { expect, test } from "vitest";
import { evidenceOf, PROSE, pairs, right, wrong, wrongOn } from "../support/evidence.ts";
import { htmlOf, unitsIn } from "./page.ts";
import { SCENARIOS } from "./scenarios.ts";

test.each(Object.entries(SCENARIOS))("a %s page has no hole where a figure is missing", (_, scenario) => {
  const [content] = htmlOf(scenario()).split("<script");
  expect(content.match(/.{0,40}\b(null|undefined|NaN|Infinity)\b/g)).toBeNull();
});

test("a unit's text is shown once, and the most widely disputed unit first", () => {
  const judges = { one: wrongOn(({ row }) => row === 2 || row === 7), two: wrongOn(({ row }) => row === 7) };
  const html = htmlOf(evidenceOf({ units: pairs(10), judges }));
  expect(unitsIn(html)).toEqual(["u7", "u2"]);
  expect(html.match(/Reply 7a/g)).toHaveLength(1);
});

test("an INVALID judge's verdicts cannot be counted from the page", () => {
  const html = htmlOf(
    evidenceOf({
      units: pairs(10),
      judges: { sound: right, broken: (unit, order, axis) => (unit.row < 6 ? PROSE : wrong(unit, order, axis)) },
    }),
  );
  expect(html).toContain("INVALID");
  expect(html).not.toContain("A simulated reason");
});

test("ten thousand disagreements are all on the page, and the rest are left to the CSV", () => {
  const html = htmlOf(evidenceOf({ units: pairs(10_001), judges: { wrong } }));
  expect(new Set(unitsIn(html)).size).toBe(10_000);
  expect(html).toContain("on 10,001 units. This page has room for 10,000 of them, shared between");
});

test("undisputed units fill the room that is left, and the page says how many did not fit", () => {
  const html = htmlOf(evidenceOf({ units: pairs(10_005), judges: { one: wrongOn(({ row }) => row < 2) } }));
  expect(html.match(/class="brief"/g)).toHaveLength(9998);
  expect(html).toContain("Of the other 10,003 units, 5 did not fit on this page");
});

test("long texts fill the page sooner", () => {
  // 40 million characters hold four of these.
  const prompt = "x".repeat(9_000_000);
  const html = htmlOf(evidenceOf({ units: pairs(6, () => ({ prompt })), judges: { wrong } }));
  expect(unitsIn(html)).toHaveLength(4);
});
