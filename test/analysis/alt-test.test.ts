import { expect, test } from "vitest";
import type { Label, LabelledUnit } from "../../lib/dataset/label.ts";
import { renderJunit } from "../../lib/report/junit.ts";
import { renderMarkdown } from "../../lib/report/markdown.ts";
import { renderTerminal } from "../../lib/report/terminal/terminal.ts";
import { meanIsBelow } from "../../lib/stats/mean-test.ts";
import { right, TIMEOUT, unitsOf, wrongOn } from "../support/evidence.ts";
import { judgeOf, reportOf } from "./support.ts";

const dataset = { raters: ["rater-1", "rater-2", "rater-3"] };

const rated = (label: Label, size: number, raters: (row: number) => (Label | null)[]) =>
  unitsOf(Array(size).fill(label), (row): Partial<LabelledUnit> => ({ raters: raters(row) }));

/** The first rater errs on ten units, the second on four others, and the third on none. The judge errs on eight more. */
const errors = (good: Label, bad: Label) =>
  rated(good, 100, (row) => [row < 10 ? bad : good, row >= 10 && row < 14 ? bad : good, good]);
const judge = wrongOn(({ row }) => row >= 90 && row < 98);

test("the t test gives the tables' 2.5% at t = 2.776 on four degrees of freedom", () => {
  // The standard error of these five is the root of a half.
  expect(meanIsBelow([-2, -1, 0, 1, 2], 2.776 * Math.SQRT1_2)).toBeCloseTo(0.025, 4);
  expect(meanIsBelow([-2, -1, 0, 1, 2], -2.776 * Math.SQRT1_2)).toBeCloseTo(0.975, 4);
  expect([meanIsBelow([0, 0], 0.1), meanIsBelow([0, 0], 0)]).toEqual([0, 1]);
});

test.each([
  ["pass", "fail"],
  ["a", "b"],
] as const)("a judge of %s and %s is tested against each rater, with the adjusted p", (good, bad) => {
  const { altTest } = judgeOf(errors(good, bad), judge, { dataset });
  // From Simpson's rule on the density of t, and Benjamini and Yekutieli's formula.
  expect(altTest?.raters.map(({ p }) => p)).toEqual([0.016076, 0.118054, 0.42623].map((p) => expect.closeTo(p, 5)));
  expect(altTest).toMatchObject({
    margin: 0.1,
    winningRate: 1 / 3,
    advantage: expect.closeTo(0.92),
    canStandIn: false,
  });
});

test("a wider margin lets the judge stand in, and the report says so in words", () => {
  const report = reportOf({ units: errors("a", "b"), judges: { judge }, dataset, spec: { raterMargin: 0.15 } });
  for (const text of [
    renderMarkdown(report),
    renderJunit(report),
    renderTerminal(report, { width: 100, colour: false }),
  ]) {
    expect(text.replace(/\s+/g, " ")).toContain(
      "It can stand in for a rater. It is shown to do nearly as well as 3 of 3 raters, and it takes half of them. “Nearly” lets it trail on 15%",
    );
  }
});

test("scores are compared by their distance from the other raters', not by the pass mark", () => {
  // A 7 is nearer than the 4 is to 6 and 10, and nearer than the 10 is to 4 and 6. The 6 is further from 4 and 10.
  const units = rated(6, 30, () => [4, 6, 10]);
  const winsOf = (score: number) =>
    judgeOf(units, () => score, { dataset, spec: { passMark: 2 } }).altTest?.raters.map(({ judgeWins }) => judgeWins);
  expect([winsOf(7), winsOf(9), winsOf(3)]).toEqual([
    [1, 1, 1],
    [1, 0, 1],
    [0, 0, 1],
  ]);
});

test("a rater needs thirty units that another also rated and the judge answered", () => {
  const units = rated("pass", 60, (row) => ["pass", row < 31 ? "pass" : null, row < 30 ? "pass" : null]);
  const missesOne: typeof right = (unit, order, axis) => (unit.row === 0 ? TIMEOUT : right(unit, order, axis));
  expect(judgeOf(units, missesOne, { dataset }).altTest).toMatchObject({
    unanswered: 1,
    raters: [
      { rater: "rater-1", units: 30 },
      { rater: "rater-2", units: 30 },
    ],
  });
  const few = reportOf({ units: units.slice(2), judges: { right }, dataset });
  expect(few.judges[0]?.altTest).toBeUndefined();
  expect(renderMarkdown(few)).toContain("This was not tested. It takes 30 units");
});

test("a judge that is one of the raters is not tested against itself", () => {
  const units = errors("pass", "fail").map((unit) => ({ ...unit, kept: { "rater-3": "pass" } }));
  const recorded = { recorded: { holds: "verdicts", column: "rater-3" } } as const;
  const report = judgeOf(units, recorded, { dataset: { ...dataset, kept: ["rater-3"] } });
  expect([report.agreement?.rate, report.altTest]).toEqual([1, undefined]);
});
