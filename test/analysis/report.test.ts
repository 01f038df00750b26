import { describe, expect, it } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import { scoreJudges } from "../../lib/analysis/scoring/score-judge.ts";
import type { Judgment } from "../../lib/judge/judgment.ts";
import { leftOutFor } from "../../lib/judge/left-out.ts";
import { judgesOf } from "../../lib/spec/spec.ts";
import {
  answerFor,
  type Behaviour,
  evidenceOf,
  labelled,
  PROSE,
  pairs,
  right,
  unitsOf,
  wrongOn,
} from "../support/evidence.ts";
import { codesOf, firstRows, judgeOf, reportOf } from "./support.ts";

describe("pairwise figures", () => {
  // The study's trusted verdicts: 55 for a, 20 for b, and 21 flips, of which 19 kept slot A.
  const units = unitsOf(labelled({ a: 74, b: 22 }), (row, label) => ({
    swappedLabels: { overall: row < 19 ? "b" : row >= 94 ? "a" : label },
    responses: [{ text: row < 30 ? "the longer" : "" }, { text: "reply" }],
  }));

  it("derives the baselines from the trusted verdicts", () => {
    // a is the longer in 11 of its 55 wins, and b in all 20 of its own.
    const baselines = { coin: 29.25 / 96, slotA: 21 / 96, majority: 55 / 96, longer: 31 / 96, shorter: 44 / 96 };
    expect(reportOf({ units, judges: { judge: right } })).toMatchObject({
      baselines,
      trusted: { slotARate: 113 / 192 },
    });
  });

  it("puts a judge that always picks slot A on the content-blind curve", () => {
    expect(judgeOf(units, () => "A")).toMatchObject({
      agreement: { hits: 21, n: 96 },
      slotA: { rate: 1, trustedRate: 113 / 192 },
      ties: { rate: 1, contentBlindRate: 1 },
      decisive: { hits: 0, n: 75 },
      elevation: null,
    });
  });

  it("gives the direction of a judge that always picks b", () => {
    const judge = judgeOf(units, (_, order) => answerFor("b", order));
    expect(judge.elevation).toBeCloseTo(1 - 20 / 75);
    expect(judge.picks).toEqual({
      a: { a: 0, b: 55, tie: 0 },
      b: { a: 0, b: 20, tie: 0 },
      tie: { a: 0, b: 21, tie: 0 },
    });
    expect(judge.direction).toMatchObject({ favours: "b", longer: { found: true, judge: { hits: 132, n: 192 } } });
  });

  it("finds a taste for questions", () => {
    const asking = pairs(60, (row) => ({
      responses: row % 4 < 2 ? [{ text: "何？" }, { text: "No" }] : [{ text: "No" }, { text: "Eh?" }],
    }));
    const { direction } = judgeOf(asking, ({ row }, order) => answerFor(row % 4 < 2 ? "a" : "b", order));
    expect(direction?.moreQuestions).toMatchObject({ found: true, judge: { rate: 1 }, trusted: { rate: 0.5 } });
  });

  it("counts the surviving order of a half-missed unit toward slot A only", () => {
    const judge = judgeOf(pairs(10), (unit, order, axis) =>
      unit.row === 0 && order === 1 ? PROSE : right(unit, order, axis),
    );
    expect(judge).toMatchObject({ agreement: { n: 9 }, slotA: { hits: 10, n: 19, trustedRate: null } });
  });
});

describe("groups and axes", () => {
  it("takes any name for a group, and keeps the fifty largest", () => {
    const units = pairs(100, (row) => ({ group: row < 20 ? "__proto__" : `g${row}` }));
    const groups = Object.entries(judgeOf(units, wrongOn(firstRows(5))).groups);
    expect(groups).toHaveLength(50);
    expect(groups[0]).toMatchObject(["__proto__", { agreement: { hits: 15, n: 20 } }]);
  });

  it("gives each axis its own verdict and guard, and pools only valid results", () => {
    const axes = ["overall", "warmth", "humour", "constructor"];
    const units = pairs(60, (_, label) => ({ labels: { overall: label, warmth: label, humour: label } }));
    const cold = wrongOn(({ row }, axis) => axis === "warmth" && row < 30);
    const humourless: Behaviour = (unit, order, axis) => (axis === "humour" ? undefined : cold(unit, order, axis));
    const report = reportOf({ units, judges: { humourless, cold }, spec: { axes, decides: ["overall"] } });

    expect(report.judges[0]?.axes.map(({ verdict, guard }) => [verdict, guard])).toEqual([
      ["PASS", null],
      ["FAIL", null],
      ["INVALID", "parse"],
      ["INCOMPLETE", null],
    ]);
    expect(report.axes.map(({ pooled }) => pooled?.n)).toEqual([120, 120, 60, undefined]);
    // Two judges that err alike are worth 60 units (± 0.125), not 120 (± 0.088).
    expect(report.axes[1]?.pooled?.interval).toEqual([expect.closeTo(0.374, 2), expect.closeTo(0.626, 2)]);
  });

  it("lists each scored unit's verdicts", () => {
    const evidence = evidenceOf({ units: pairs(2), judges: { judge: wrongOn(firstRows(1)) } });
    expect(scoreJudges(evidence)[0].main.scored).toMatchObject([
      { unit: { id: "u0" }, trusted: "a", judged: "b" },
      { unit: { id: "u1" }, trusted: "b", judged: "b" },
    ]);
  });
});

describe("single responses", () => {
  it("gives the confusion matrix and kappa", () => {
    const judge = judgeOf(
      unitsOf(labelled({ pass: 25, fail: 25 })),
      wrongOn(({ row }) => row >= 20 && row < 35),
    );
    expect(judge).toMatchObject({
      confusion: { tp: 20, fn: 5, fp: 10, tn: 15 },
      passSide: { rate: 0.8 },
      failSide: { rate: 0.6 },
    });
    expect(judge.kappa).toBeCloseTo(0.4);
  });

  it("gates scores at the pass mark, and gives their error", () => {
    const judge = judgeOf(unitsOf([2, 5, 6, 9]), ({ row }) => [2, 6, 8, 9][row], { spec: { passMark: 6 } });
    expect(judge.confusion).toEqual({ tp: 2, fn: 0, fp: 1, tn: 1 });
    expect(judge.score).toMatchObject({
      meanAbsoluteError: 0.75,
      rootMeanSquareError: Math.sqrt(5 / 4),
      withinOne: { hits: 3 },
    });
    expect(judge.score?.spearman).toBeCloseTo(1);
    expect(judge.score?.histogram[5]).toEqual({ label: "6", judge: 1, trusted: 1 });
  });

  it("bins a continuous scale in tenths, with the top score in the last", () => {
    const rest = { spec: { passMark: 0.5 }, dataset: { scale: { min: 0, max: 1 } } };
    const { score } = judgeOf(unitsOf([0, 0.3, 0.35, 1]), right, rest);
    expect(score?.histogram.map(({ judge }) => judge)).toEqual([1, 0, 0, 2, 0, 0, 0, 0, 0, 1]);
  });
});

describe("a judge's own output", () => {
  const models = ["openai/GPT-4o", "gpt-4o-2024-05-13", "gpt-4o-mini", "my-judge", "other"];
  const units = pairs(5, (row) => ({
    responses: [
      { text: "a", model: "other" },
      { text: "b", model: models[row] },
    ],
  }));
  const judge = { deployment: "my-judge", servedModel: "gpt-4o-2024-08-06", says: right };

  it("is not asked about, by deployment or by served model", () => {
    const { spec, dataset } = evidenceOf({ units, judges: { judge } });
    const isOwnOutput = leftOutFor(judgesOf(spec, dataset)[0], judge.servedModel);
    const eligible = units.filter((unit) => !isOwnOutput(unit));
    expect(eligible.map(({ row }) => row)).toEqual([1, 2, 4]);
  });

  it("is not scored even if it was judged", () => {
    const report = reportOf({ units, judges: { judge } });
    expect(report.judges[0]).toMatchObject({ agreement: { n: 3 }, units: { ownOutput: 2 } });
    expect(codesOf(report)).toContain("own-output");
  });
});

describe("the calls", () => {
  const price = (input: number) => ({ input, output: 10 });

  it("names the judge that agrees more, of two that cost the same", () => {
    const judges = {
      good: { says: wrongOn(({ row }) => row === 0), price: price(1) },
      better: { says: right, price: price(1) },
    };
    expect(reportOf({ units: pairs(100), judges }).cheapestPassing).toBe("better");
  });

  it("names the cheapest judge that passes, and never prices the unknown at zero", () => {
    const judges = {
      dear: { says: right, price: price(5) },
      cheap: { says: right, price: price(1) },
      failing: { says: () => "A" as const, price: price(0) },
      unpriced: right,
    };
    const report = reportOf({ units: pairs(50), judges });
    expect(report.cheapestPassing).toBe("cheap");
    // 100 calls of 400 tokens in and 20 out: (40,000 × 1 + 2,000 × 10) / 1,000,000.
    expect(report.judges[1]?.cost).toMatchObject({
      money: 0.06,
      moneyPerThousandUnits: 1.2,
      latencyMs: { median: 500 },
    });
    expect(report.judges[3]?.cost).toMatchObject({ money: null, tokens: { input: 40_000 } });
  });

  it("shows the models that served, and has no cost when a reply gave no tokens", () => {
    const evidence = evidenceOf({ units: pairs(50), judges: { judge: { says: right, price: price(1) } } });
    const late = { servedModel: "judge-2", tokens: null, at: "2026-08-15T11:00:00.000Z" };
    Object.assign(evidence.judges[0]?.judgments[0] as Judgment, late);
    const report = buildReport(evidence);
    expect(report.judges[0]).toMatchObject({
      servedModels: [
        { model: "judge-1", calls: 99 },
        { model: "judge-2", calls: 1 },
      ],
      cost: { money: null },
    });
    expect(report.judges[0]?.verdict).toBe("INVALID");
  });
});
