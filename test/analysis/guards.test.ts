import { describe, expect, it } from "vitest";
import { trippedGuard } from "../../lib/judge/guards.ts";
import { type Behaviour, PROSE, pairs, right, TIMEOUT } from "../support/evidence.ts";
import { judgeOf, reportOf } from "./support.ts";

const limits = { transport: 0.05, parse: 0.5 };
const tripped = (called: number, transportMisses: number, parseMisses: number, planned = 192) =>
  trippedGuard({ called, transportMisses, parseMisses }, planned, limits);

describe("trippedGuard", () => {
  it("trips strictly above each limit, and never adds the two", () => {
    expect([tripped(192, 9, 96), tripped(192, 10, 0), tripped(192, 0, 97)]).toEqual([null, "transport", "parse"]);
    expect([tripped(100, 5, 0, 100), tripped(192, 10, 97), tripped(0, 0, 0, 0)]).toEqual([null, "transport", null]);
  });

  it("waits on transport misses until the limit cannot be met", () => {
    expect([tripped(9, 9, 0), tripped(10, 10, 0)]).toEqual([null, "transport"]);
  });

  it("trips early on parse misses only when the 99.9% bound is above the limit", () => {
    // n / (n + 3.29²) passes one half at n = 11.
    expect([tripped(10, 0, 10), tripped(11, 0, 11), tripped(40, 0, 26)]).toEqual([null, "parse", null]);
  });
});

describe("a judge without a valid result", () => {
  const units = pairs(100, (row) => ({ group: `g${row % 2}` }));
  const upTo =
    (rows: number): Behaviour =>
    (unit, order, axis) =>
      unit.row < rows ? right(unit, order, axis) : undefined;
  const unreachable = { reason: "unreachable", cause: "not-found", detail: "No such deployment." } as const;

  it.each([
    ["INVALID", "parse", { says: ((unit, ...rest) => (unit.row < 51 ? PROSE : right(unit, ...rest))) as Behaviour }],
    [
      "INVALID",
      "transport",
      { says: ((unit, ...rest) => (unit.row < 6 ? TIMEOUT : right(unit, ...rest))) as Behaviour },
    ],
    ["INVALID", "parse", { says: ((unit, order, axis) => (order ? PROSE : right(unit, order, axis))) as Behaviour }],
    ["INVALID", "transport", { halt: unreachable }],
    ["INVALID", "parse", { says: upTo(60), halt: { reason: "guard", guard: "parse" } }],
    ["CANNOT_PASS", null, { says: upTo(60), halt: { reason: "cannot-pass" } }],
    ["INCOMPLETE", null, { says: upTo(99), halt: { reason: "budget" } }],
    ["INCOMPLETE", null, { says: upTo(99) }],
    ["INCOMPLETE", null, {}],
  ] as const)("is %s (%s), with no agreement figure anywhere", (verdict, guard, broken) => {
    const report = reportOf({ units, judges: { broken, sound: right } });
    const [judge] = report.judges;
    expect(judge).toMatchObject({ verdict, guard, agreement: null, battery: null, direction: null, kappa: null });
    expect(JSON.stringify(judge)).not.toMatch(/"(hits|rate|interval)"/);
    expect(report.comparisons).toEqual([]);
    expect(report.axes[0]).toMatchObject({ judges: 1, pooled: { n: 100 } });
    expect(report.headline).toMatch(/^sound passes/);
  });

  it("is judged on its judgments when it was in fact asked everything", () => {
    for (const halt of [unreachable, { reason: "cannot-pass" }, { reason: "guard", guard: "parse" }] as const) {
      expect(judgeOf(units, { says: right, halt }).verdict).toBe("PASS");
    }
  });

  it("keeps its causes, sample replies and what to change", () => {
    const report = reportOf({ units, judges: { chatty: () => PROSE, absent: { halt: unreachable } } });
    const [chatty, absent] = report.judges;
    expect(chatty?.misses).toMatchObject([{ kind: "parse", cause: "prose", count: 200 }]);
    expect(chatty?.misses[0]?.samples.map(({ text }) => text)).toEqual(Array(3).fill("Hard to say."));
    expect(absent?.misses).toMatchObject([{ cause: "not-found", samples: [{ text: "No such deployment." }] }]);
    expect(report.outcome).toBe("no-result");
    expect(report.nextSteps.join("\n")).toMatch(/chatty: .*patterns.*\nabsent: Check the deployment's name/);
  });
});
