import { describe, expect, it } from "vitest";
import { labelled, pairs, unitsOf } from "../support/evidence.ts";
import { codesOf, judgeOf, reportOf } from "./support.ts";

const verdicts = (column: string, swapped?: string) => ({ recorded: { holds: "verdicts" as const, column, swapped } });

describe("a recorded judge", () => {
  it("names the dataset's sides in both columns of verdicts", () => {
    const units = pairs(40, (row, label) => ({ kept: { one: `Model_${label}`, two: row < 4 ? "tie" : `${label}` } }));
    expect(judgeOf(units, verdicts("one", "two"))).toMatchObject({
      agreement: { hits: 36, n: 40 },
      slotA: { hits: 38, n: 76 },
      counterbalanced: true,
      deployment: null,
      cost: { tokens: null, money: null, latencyMs: null },
    });
  });

  it("names slots in raw replies", () => {
    const units = pairs(40, () => ({ kept: { one: "So [[A]]", two: "At first [[B]]. On reflection, [[A]]" } }));
    const patterns = { A: "\\[\\[A\\]\\]", B: "\\[\\[B\\]\\]" };
    const report = reportOf({
      units,
      judges: { judge: { patterns, recorded: { holds: "replies", column: "one", swapped: "two" } } },
    });
    expect(report.judges[0]).toMatchObject({ slotA: { rate: 1 }, ties: { rate: 1 }, calls: { conflicted: 40 } });
    expect(codesOf(report)).toEqual(["conflicted-replies"]);
  });

  it("misses on an empty or unreadable cell", () => {
    const cells = ["", "hard to say", "maybe"];
    const units = unitsOf(labelled({ pass: 5, fail: 5 }), (row, label) => ({
      kept: { said: cells[row] ?? `${label}` },
    }));
    expect(judgeOf(units, verdicts("said"))).toMatchObject({
      agreement: { hits: 7, n: 7 },
      misses: [
        { cause: "off-menu", count: 2 },
        { cause: "empty", count: 1 },
      ],
    });
  });

  it("misses on a score that is off the scale", () => {
    const units = unitsOf([2, 9, 9], (row) => ({ kept: { said: ["3", "11", "8.5"][row] ?? "" } }));
    expect(judgeOf(units, verdicts("said"), { spec: { passMark: 6 } }).agreement).toMatchObject({ hits: 2, n: 2 });
  });

  it("has no position figures from one order, and the report says so", () => {
    const units = pairs(40, (_, label) => ({ kept: { said: `${label}` } }));
    const report = reportOf({ units, judges: { judge: verdicts("said") } });
    expect(report.judges[0]).toMatchObject({ slotA: null, ties: null, counterbalanced: false, coin: 0.5 });
    expect(report.judges[0]?.battery?.tests[0]).toMatchObject({ test: "position", status: "lacks-data" });
    expect(codesOf(report)).toEqual(["matches-labels", "not-counterbalanced"]);
  });

  it("cannot pass from one order by always naming the side that always wins", () => {
    const units = unitsOf(labelled({ a: 100 }), () => ({ kept: { said: "a" } }));
    expect(judgeOf(units, verdicts("said")).verdict).toBe("UNDERPOWERED");
  });

  it("is INVALID when its column is the labels' own", () => {
    const units = pairs(100, (_, label) => ({ kept: { Winner: `${label}` } }));
    expect(judgeOf(units, verdicts("Winner"))).toMatchObject({ verdict: "INVALID", agreement: null });
  });
});
