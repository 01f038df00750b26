import { describe, expect, it } from "vitest";
import { compareJudges } from "../../lib/analysis/comparison/compare.ts";
import type { Control } from "../../lib/analysis/evidence.ts";
import { comparisonSchema } from "../../lib/analysis/schema/comparison.ts";
import { type Behaviour, evidenceOf, PROSE, pairs, right, type Scenario, wrongOn } from "../support/evidence.ts";
import { firstRows, reportOf } from "./support.ts";

const units = pairs(100);
const side = (judge: Behaviour, rest: Partial<Scenario> = {}) => ({
  evidence: evidenceOf({ units, judges: { judge }, ...rest }),
  judge: "judge",
});
const control = (kind: Control, judges: Scenario["judges"], rest: Partial<Scenario> = {}) => ({
  control: kind,
  run: evidenceOf({ id: "control", units, judges, ...rest }),
});

describe("compareJudges", () => {
  it("lists the units fixed and broken, and the battery on each side", () => {
    const before = side((unit, ...rest) => (unit.row < 12 ? "A" : right(unit, ...rest)));
    const comparison = comparisonSchema.parse(compareJudges(before, side(wrongOn(({ row }) => row === 50))));
    expect(comparison).toMatchObject({
      outcome: "better",
      difference: 0.11,
      // 2 · (1 + 13) / 2¹³
      mcNemarP: expect.closeTo(28 / 8192, 9),
      fixed: { count: 12 },
      broken: { count: 1, units: ["u50"] },
      noiseFloor: null,
    });
    expect([comparison.battery.before, comparison.battery.after].map(({ tests }) => tests[0]?.status)).toEqual([
      "found",
      "not-found",
    ]);
  });

  it("compares only the units that both scored, and gives each side's coverage", () => {
    const answering = (from: number, to: number) =>
      side((unit, ...rest) => (unit.row >= from && unit.row < to ? right(unit, ...rest) : PROSE), { units: pairs(10) });
    const coverage = { scored: 8, eligible: 10 };
    expect(compareJudges(answering(0, 8), answering(2, 10))).toMatchObject({
      n: 6,
      sides: { before: coverage, after: coverage },
    });
  });

  it("leaves out a unit whose label changed", () => {
    const relabelled = pairs(100, (row) => (row < 10 ? { labels: { overall: "tie" } } : {}));
    expect(compareJudges(side(right), side(right, { units: relabelled })).n).toBe(90);
  });

  it("adjusts for the number of axes", () => {
    const rest = {
      units: pairs(100, (_, label) => ({ labels: { overall: label, tone: label } })),
      spec: { axes: ["overall", "tone"] },
    };
    const { axes } = compareJudges(
      side(right, rest),
      side(
        wrongOn(({ row }, axis) => axis === "tone" && row < 6),
        rest,
      ),
    );
    expect(axes[1]).toMatchObject({
      axis: "tone",
      mcNemarP: expect.closeTo(2 / 64, 9),
      p: expect.closeTo(4 / 64, 9),
      outcome: "no-difference",
    });
  });

  it("detects no difference inside the noise floor", () => {
    const after = side(wrongOn(firstRows(10)));
    expect(compareJudges(side(right), after).outcome).toBe("worse");
    const controls = [control({ kind: "repeat" }, { judge: wrongOn(firstRows(10)) })];
    expect(compareJudges(side(right, { controls }), after)).toMatchObject({
      outcome: "no-difference",
      noiseFloor: expect.closeTo(0.1),
    });
  });

  it("refuses a judge that is unknown or invalid, and runs with nothing in common", () => {
    expect(() => compareJudges(side(right), { ...side(right), judge: "other" })).toThrow(
      /no judge "other". It has: judge/,
    );
    expect(() =>
      compareJudges(
        side(right),
        side(() => PROSE),
      ),
    ).toThrow(/is INVALID/);
    const renamed = side(right, { units: pairs(100, (row) => ({ id: `x${row}` })) });
    expect(() => compareJudges(side(right), renamed)).toThrow(/scored no unit with the same id/);
  });
});

describe("a report's comparisons and controls", () => {
  it("sets each candidate against the best", () => {
    const judges = { poor: wrongOn(firstRows(40)), best: wrongOn(firstRows(2)), close: wrongOn(firstRows(4)) };
    expect(
      reportOf({ units, judges }).comparisons.map(({ sides, outcome }) => [
        sides.before.judge,
        sides.after.judge,
        outcome,
      ]),
    ).toEqual([
      ["best", "poor", "worse"],
      ["best", "close", "no-difference"],
    ]);
  });

  it("shows instability that leaves the rate unmoved, and ignores an invalid repeat", () => {
    const repeats = [wrongOn(({ row }) => row >= 90), () => PROSE].map((judge) =>
      control({ kind: "repeat" }, { judge }),
    );
    const { noise } = reportOf({ units, judges: { judge: wrongOn(firstRows(10)) }, controls: repeats }).controls;
    expect(noise).toMatchObject([{ judge: "judge", rates: [0.9, 0.9], floor: 0, instability: { hits: 20, n: 100 } }]);
  });

  it("compares a translation, samples it, and says when the translator is a judge", () => {
    const translation = { kind: "translation", translator: { deployment: "helped" }, language: "English" } as const;
    const translated = pairs(100, (row) => ({ prompt: `Translated ${row}` }));
    const controls = [control(translation, { helped: right, broken: () => PROSE }, { units: translated })];
    const report = reportOf({ units, judges: { helped: wrongOn(firstRows(30)), broken: right }, controls });
    const [result] = report.controls.translations;
    expect(result).toMatchObject({
      translatorIsJudge: true,
      notCompared: ["broken"],
      comparisons: [{ outcome: "better" }],
    });
    expect(result?.finding).toMatch(/helped did better by 30 points.*also a judge/);
    expect(result?.sample).toHaveLength(10);
    expect(result?.sample[0]).toMatchObject({
      original: { prompt: "Question 0" },
      translated: { prompt: "Translated 0" },
    });
  });
});
