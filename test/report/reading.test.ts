import fc from "fast-check";
import { expect, test } from "vitest";
import { againstBar, percent } from "../../lib/base/wording.ts";
import { textDirectionOf } from "../../lib/report/html/user-text.tsx";
import { renderMarkdown } from "../../lib/report/markdown.ts";
import { renderTerminal } from "../../lib/report/terminal/terminal.ts";
import { scoresSection, sidesSection } from "../../lib/report/view/errors.ts";
import { previewsOf } from "../../lib/report/view/previews.ts";
import { reportOf } from "../analysis/support.ts";
import { evidenceOf, labelled, pairs, right, unitsOf, wrong, wrongOn } from "../support/evidence.ts";
import { htmlOf, unitsIn } from "./page.ts";

const chartsIn = (section) => section.blocks.flatMap((block) => block.charts ?? []);

test("disagreements on the deciding axis come first, and that axis is named", () => {
  const axes = ["a1", "a2", "a3", "a4", "a5", "a6", "safe"];
  const units = pairs(40, (_, label) => ({ labels: Object.fromEntries(axes.map((axis) => [axis, label])) }));
  const elsewhere = wrongOn(({ row }, axis) => axis !== "safe" && row < 30);
  const one = wrongOn(({ row }, axis) => (axis === "safe" ? row >= 38 : row < 30));
  const html = htmlOf(evidenceOf({ units, spec: { axes, decides: ["safe"] }, judges: { one, elsewhere } }));
  expect(unitsIn(html).slice(0, 3)).toEqual(["u38", "u39", "u0"]);
  expect(html).toContain("Disputed by one on safe<");
  expect(html.match(/<th scope="row">(a1|safe[^<]*)</)?.[1]).toBe("safe (decides)");
});

test("a full page keeps a good judge's few errors, however many the bad judges share", () => {
  // Four of these fill a page.
  const prompt = "x".repeat(9_000_000);
  const bad = wrongOn(({ row }) => row < 6);
  const judges = { bad, worse: bad, good: wrongOn(({ row }) => row === 7) };
  const units = pairs(8, (row) => ({ prompt: row + prompt }));
  const html = htmlOf(evidenceOf({ units, judges, dataset: { clustersFound: true } }));
  expect(unitsIn(html)).toEqual(["u0", "u1", "u2", "u7"]);
});

test("units with no group have a row of their own", () => {
  const units = pairs(100, (row) => (row < 60 ? { group: `g${row % 2}` } : {}));
  const report = reportOf({ units, judges: { one: wrongOn(({ row }) => row >= 80) } });
  expect(renderMarkdown(report)).toMatch(/\| \(no group\) \| one \| 50% .* \| 20\/40 \|/);
});

test("the worst of 57 groups is shown outside the fold, though it is the smallest", () => {
  const units = pairs(56 * 5 + 3, (row) => ({ group: `g${Math.floor(row / 5)}` }));
  const report = reportOf({ units, judges: { one: wrongOn(({ group }) => group === "g56") } });
  expect(Object.keys(report.judges[0].groups)).toHaveLength(51);
  expect(renderMarkdown(report)).toMatch(/\| g56 \| one \| 0% .* \| 0\/3 \|/);
});

test("one score of 3.5 leaves the bars labelled 1 to 5, and all the histograms share a scale", () => {
  const units = unitsOf([1, 2, 3, 3.5, 4, 4.4, 5]);
  const scale = { min: 1, max: 5 };
  const report = reportOf({ units, dataset: { scale }, spec: { passMark: 3 }, judges: { right, three: () => 3 } });
  const [first, second] = chartsIn(scoresSection(report));
  expect(first.bins.map(({ label, trusted }) => `${label}: ${trusted}`)).toEqual([
    "1: 1",
    "2: 1",
    "3: 1",
    "4: 3",
    "5: 1",
  ]);
  expect([first.highest, second.highest]).toEqual([7, 7]);
});

test("an interval that starts just under the bar is never shown as starting at it", () => {
  // Wilson's lower bound for 171 of 200 is 79.95%.
  const evidence = evidenceOf({ units: pairs(200), judges: { one: wrongOn(({ row }) => row < 29) } });
  const html = htmlOf(evidence);
  expect(html).toContain("85.5% (79.9% to 89.7%), which spans the bar of 80%");
  expect(html).toContain("<bdi>79.9–89.7</bdi>");
  expect(html).toContain("one: 85.5% (79.9–89.7)");
});

test("a figure that is short of a bar reads as less than it, and is moved by less than a fifth of a point", () => {
  const shown = (rate: number) => Number.parseFloat(percent(rate));
  const near = fc.tuple(fc.integer({ min: 5000, max: 10_000 }), fc.integer({ min: 1, max: 200 }));
  fc.assert(
    fc.property(near, ([tenThousandths, gap]) => {
      const [bar, rate] = [tenThousandths / 10_000, tenThousandths / 10_000 - gap / 100_000];
      const figure = againstBar({ rate, interval: [rate, 1] as const }, bar);
      expect(shown(figure.rate)).toBeLessThan(shown(bar));
      expect(Math.abs(figure.rate - rate)).toBeLessThan(0.002);
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(percent(11_996 / 12_000)).toBe("99.97%");
});

test("a side is coloured by its own result, not by its judge's", () => {
  const report = reportOf({ units: unitsOf(labelled({ pass: 60, fail: 60 })), judges: { lenient: () => "pass" } });
  expect(chartsIn(sidesSection(report))[0].rows.map(({ tone }) => tone)).toEqual(["good", "bad"]);
});

test("passing judges are ranked by cost, and then by agreement", () => {
  const priced = (input: number, errors: number) => ({
    says: wrongOn(({ row }) => row < errors),
    price: { input, output: 1 },
  });
  const judges = { fair: wrongOn(({ row }) => row < 4), dear: priced(9, 0), wrong, cheap: priced(1, 6), right };
  const text = renderTerminal(reportOf({ units: pairs(200), judges }), { width: 100, colour: false });
  expect(text.match(/^\d\. \w+(?= {2})/gm)).toEqual(["1. cheap", "2. dear", "3. right", "4. fair"]);
  expect(text).toContain("Freeze cheap as a monitor");
});

test("previews tell apart units that share a system prompt, pasted instructions or a whole prompt", () => {
  const rules = "You are a careful assistant for a bank. Never give advice on tax, and always answer politely. ";
  const previews = (prompt) => previewsOf(pairs(2, (row) => ({ prompt: prompt(row) })));
  const chat = (row: number) => [
    { role: "system", content: rules },
    { role: "user", content: `Question ${row}` },
  ];
  expect(previews(chat)).toEqual(["Question 0", "Question 1"]);
  expect(previews((row) => `${rules}Question ${row}`)).toEqual(["… politely. Question 0", "… politely. Question 1"]);
  expect(previews(() => rules)).toEqual(["Reply 0a", "Reply 1a"]);
});

test("a text's direction goes by its words, not by its first letter", () => {
  expect(textDirectionOf("A أفضل من B لأنه أوضح")).toBe("rtl");
  expect(textDirectionOf("שלום is how the reply opens")).toBe("ltr");
});
