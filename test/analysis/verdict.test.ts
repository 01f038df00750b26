import { describe, expect, it } from "vitest";
import type { Unit } from "../../lib/dataset/unit.ts";
import { type Behaviour, labelled, PROSE, pairs, right, unitsOf, wrongOn } from "../support/evidence.ts";
import { codesOf, firstRows, judgeOf, reportOf } from "./support.ts";

const missingOn =
  (misses: (unit: Unit) => boolean): Behaviour =>
  (unit, order, axis) =>
    misses(unit) ? PROSE : right(unit, order, axis);

describe("the verdict", () => {
  // 0.8 ± 1.96 · √(0.16 / 150) is 110.4 and 129.6 of 150.
  it.each([
    [130, "PASS"],
    [129, "UNDERPOWERED"],
    [111, "UNDERPOWERED"],
    [110, "FAIL"],
  ])("on %i of 150 is %s", (hits, verdict) => {
    expect(judgeOf(pairs(150), wrongOn(firstRows(150 - hits)))).toMatchObject({ verdict, agreement: { hits, n: 150 } });
  });

  it("says how many more labels would settle it", () => {
    const { moreLabels, reason } = judgeOf(pairs(96), wrongOn(firstRows(22)));
    // By the normal approximation, 0.029 n ≥ 1.96 √(0.16 n) + 0.84 √(0.177 (n − 96)) from n = 1,490.
    expect(Math.abs((moreLabels ?? 0) - 1394)).toBeLessThan(50);
    expect(reason).toMatch(/About 1,\d+ more labels .* as a FAIL/);
  });

  it("follows the clustered interval, not the plain one", () => {
    const units = pairs(160, (row) => ({ cluster: `c${Math.floor(row / 8)}` }));
    const { verdict, agreement } = judgeOf(units, wrongOn(firstRows(16)));
    expect(agreement?.wilson[0]).toBeGreaterThan(0.8);
    expect(verdict).toBe("UNDERPOWERED");
  });

  it("does not rise when the hard units are missed", () => {
    const judge = judgeOf(pairs(100), missingOn(firstRows(21)));
    expect(judge).toMatchObject({ verdict: "UNDERPOWERED", agreement: { hits: 79, n: 79 }, units: { eligible: 100 } });
    expect(judge.reason).toContain("21 unscored units");
    expect(judgeOf(pairs(100), missingOn(firstRows(20))).verdict).toBe("PASS");
  });
});

describe("roads to a wrong PASS", () => {
  it("one cluster", () => {
    const report = reportOf({ units: pairs(500, () => ({ cluster: "only" })), judges: { judge: right } });
    expect(report.judges[0]).toMatchObject({ verdict: "UNDERPOWERED", reason: expect.stringContaining("one cluster") });
    expect(codesOf(report)).toContain("few-clusters");
  });

  it("one cluster that holds most units", () => {
    const units = pairs(100, (row) => (row < 80 ? { cluster: "large" } : {}));
    expect(codesOf(reportOf({ units, judges: { judge: right } }))).toEqual(["few-clusters"]);
  });

  it("passing everything, when most labels are passes", () => {
    const judge = judgeOf(unitsOf(labelled({ pass: 190, fail: 10 })), () => "pass");
    expect(judge).toMatchObject({ verdict: "FAIL", agreement: { rate: 0.95 }, failSide: { rate: 0 }, kappa: 0 });
  });

  it("a side that is short of the bar", () => {
    const units = unitsOf(labelled({ fail: 20, pass: 180 }));
    expect(judgeOf(units, wrongOn(firstRows(5))).verdict).toBe("UNDERPOWERED");
    expect(judgeOf(units, wrongOn(firstRows(4))).verdict).toBe("PASS");
  });

  it("missing the units of the small side", () => {
    const judge = judgeOf(unitsOf(labelled({ fail: 20, pass: 180 })), missingOn(firstRows(12)));
    expect(judge).toMatchObject({ verdict: "UNDERPOWERED", failSide: { rate: 1 } });
    expect(judge.reason).toContain("8 of the 20 units labelled fail");
  });

  it.each([{ pass: 100 }, { fail: 100 }, { tie: 100 }])("labels of one class: %o", (counts) => {
    const report = reportOf({ units: unitsOf(labelled(counts)), judges: { judge: right } });
    expect(report.judges[0]).toMatchObject({ verdict: "UNDERPOWERED", agreement: { rate: 1 } });
    expect(report.judges[0]?.obstacle).toBe("side");
  });

  it("a side with very few units", () => {
    expect(judgeOf(unitsOf(labelled({ pass: 100, fail: 4 })), right).verdict).toBe("UNDERPOWERED");
    const report = reportOf({ units: unitsOf(labelled({ pass: 100, fail: 5 })), judges: { judge: right } });
    expect(report.outcome).toBe("pass");
    expect(codesOf(report)).toContain("small-side");
  });

  it("always slot A, when most labels are ties", () => {
    const units = unitsOf(labelled({ tie: 190, a: 10 }));
    expect(judgeOf(units, () => "A")).toMatchObject({ verdict: "FAIL", agreement: { rate: 0.95 } });
    expect(judgeOf(units, right).verdict).toBe("PASS");
  });

  it("a bar that length alone reaches", () => {
    const units = pairs(100, (_, label) => ({
      responses: ["a", "b"].map((side) => ({ text: side === label ? "long" : "" })),
    }));
    expect(judgeOf(units, right)).toMatchObject({
      verdict: "UNDERPOWERED",
      reason: expect.stringContaining("longer response"),
    });
  });
});
