import { describe, expect, it } from "vitest";
import { ceilingRate } from "../../lib/analysis/scoring/ceiling.ts";
import type { Label } from "../../lib/dataset/label.ts";
import { AT, evidenceOf, PROSE, pairs, right, wrongOn } from "../support/evidence.ts";
import { codesOf, firstRows, reportOf } from "./support.ts";

const registration = (bar: number) => ({ bar, at: AT, datasetHash: "d", promptHash: "p" });

describe("the ceiling", () => {
  const scenario = { units: pairs(100), reference: wrongOn(firstRows(25)), judges: { judge: wrongOn(firstRows(40)) } };

  it("is the reference's agreement, and each candidate is set against it", () => {
    const report = reportOf(scenario);
    expect(ceilingRate(evidenceOf(scenario))).toBe(0.75);
    expect(report.ceiling).toMatchObject({ source: "reference", agreement: { hits: 75, n: 100 } });
    expect(report.judges).toMatchObject([
      { name: "judge", againstCeiling: { difference: expect.closeTo(-0.15), fraction: expect.closeTo(0.8) } },
    ]);
    expect(codesOf(report)).toEqual(["bar-above-ceiling"]);
  });

  it("does not let a passing reference pass the run", () => {
    expect(reportOf({ ...scenario, reference: right }).outcome).toBe("no-pass");
  });

  it("sets the bar that was registered", () => {
    const report = reportOf({ ...scenario, spec: { bar: { ofCeiling: 0.9 } }, registration: registration(0.675) });
    expect(report).toMatchObject({ bar: 0.675, barOfCeiling: 0.9, judges: [{ verdict: "UNDERPOWERED" }] });
  });

  it("sets no bar when it is invalid, and no candidate is scored", () => {
    const broken = { ...scenario, reference: () => PROSE, spec: { bar: { ofCeiling: 0.9 } } };
    expect(ceilingRate(evidenceOf(broken))).toBeNull();
    expect(reportOf(broken)).toMatchObject({
      bar: null,
      outcome: "no-result",
      ceiling: { agreement: null, reference: { verdict: "INVALID" } },
      judges: [{ verdict: "INCOMPLETE", agreement: null, againstCeiling: null }],
      axes: [{ pooled: null, ceiling: null }],
    });
  });

  it("comes from the two raters who share the most units", () => {
    const said: Label[][] = [
      ["a", "a"],
      ["a", "a"],
      ["b", "b"],
      ["a", "b"],
    ];
    const rated = { units: pairs(4, (row) => ({ raters: [null, ...(said[row] ?? [])] })), judges: { judge: right } };
    const withRaters = { ...rated, dataset: { raters: ["absent", "first", "second"] } };
    expect(ceilingRate(evidenceOf(withRaters))).toBe(0.75);
    // With five a's and three b's, alpha is 1 − 2 / (2 · 5 · 3 / 7); by chance, two raters would agree on half.
    expect(reportOf(withRaters).ceiling).toMatchObject({
      source: "raters",
      raters: { pair: ["first", "second"], kappa: 0.5, alpha: expect.closeTo(16 / 30, 9) },
    });
  });

  it("sets each of three raters against the majority of the other two", () => {
    // Each unanimous unit gives three hits. A split gives the dissenter a miss, and the other two nothing to agree with.
    const units = pairs(10, (row) => ({ raters: row < 7 ? ["a", "a", "a"] : ["a", "a", "b"] }));
    const rated = { units, judges: { judge: right }, dataset: { raters: ["r1", "r2", "r3"] } };
    expect(ceilingRate(evidenceOf(rated))).toBe(21 / 24);
    expect(reportOf(rated).ceiling).toMatchObject({
      agreement: { hits: 21, n: 24, clusters: 10 },
      raters: { pair: ["r1", "r2"], agreement: { rate: 1 } },
    });
  });

  it("says how to get one when there is none", () => {
    const report = reportOf({ units: pairs(10), judges: { judge: right } });
    expect(report).toMatchObject({ ceiling: null, ceilingNote: expect.stringMatching(/`reference`.*`raters`/) });
  });
});

describe("earlier attempts", () => {
  it.each([
    [0.9, true, ["bar-lowered"]],
    [0.9, false, []],
    [0.8, true, []],
  ])("with a bar of %f and results known: %s", (bar, resultsKnown, codes) => {
    const earlierAttempts = [{ ...registration(bar), run: "run-0", judges: ["judge"], resultsKnown }];
    expect(codesOf(reportOf({ units: pairs(50), judges: { judge: right }, earlierAttempts }))).toEqual(codes);
  });
});
