import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import type { JudgeReport } from "../../lib/analysis/schema/judge.ts";
import { judgedDecision } from "../../lib/analysis/scoring/decisions.ts";
import { lossesBeforeStopping, passOdds, passOddsSchema } from "../../lib/analysis/verdict/odds.ts";
import type { Label } from "../../lib/dataset/label.ts";
import { ordersOf, type Unit } from "../../lib/dataset/unit.ts";
import type { Answer } from "../../lib/judge/judgment.ts";
import {
  type Behaviour,
  evidenceOf,
  noisy,
  PROSE,
  pairs,
  seeded,
  TIMEOUT,
  unitsOf,
  wrongOn,
} from "../support/evidence.ts";
import { firstRows, judgeOf, reportOf } from "./support.ts";

const PAIRS: Label[] = ["a", "a", "b", "b", "tie"];

/** A run whose judge's answers are fixed in advance, so that it can be replayed on a rearranged dataset. */
const runs = (menus: Label[][]) =>
  fc
    .record({
      seed: fc.nat(),
      menu: fc.constantFrom(...menus),
      size: fc.integer({ min: 1, max: 120 }),
      clusters: fc.constantFrom(0, 0, 1, 3, 30),
      quality: fc.constantFrom(0.5, 0.9, 0.95, 0.98, 1),
      missRate: fc.constantFrom(0, 0, 0.02, 0.3),
      bar: fc.constantFrom(0.5, 0.7, 0.8, 1),
    })
    .map(({ seed, menu, size, clusters, quality, missRate, bar }) => {
      const random = seeded(seed);
      const oneOf = <T>(items: T[]) => items[Math.floor(random() * items.length)] as T;
      const units = unitsOf(
        Array.from({ length: size }, () => oneOf(menu)),
        () => ({
          ...(clusters > 0 && random() < 0.9 && { cluster: `c${Math.floor(random() * clusters)}` }),
          group: oneOf(["x", "y"]),
          responses: (menu === PAIRS ? [0, 1] : [0]).map(() => ({
            text: oneOf(["?", "long"]),
            model: oneOf(["gpt-4", "gemini"]),
          })),
        }),
      );
      const judge = noisy(quality, random);
      const script = units.map((unit) =>
        ordersOf("pairwise").map((order) =>
          random() < missRate ? oneOf([PROSE, PROSE, TIMEOUT]) : judge(unit, order, "overall"),
        ),
      );
      const says: Behaviour = ({ row }, order) => script[row]?.[order];
      return { units, says, spec: { bar }, random };
    });
const anyRuns = runs([PAIRS, ["pass", "pass", "fail"]]);

describe("the analysis", () => {
  it("gives the same report whatever the order of the rows and judgments", () => {
    const property = fc.property(anyRuns, ({ units, says, spec, random }) => {
      const judges = { judge: { says, family: "openai" }, other: { says: wrongOn(firstRows(3)), family: "meta" } };
      const lots = units.map(random);
      const shuffled = units.toSorted((left, right) => (lots[left.row] ?? 0) - (lots[right.row] ?? 0));
      const evidence = evidenceOf({ units: shuffled, judges, spec });
      for (const { judgments } of evidence.judges) judgments.reverse();
      expect(buildReport(evidence)).toEqual(reportOf({ units, judges, spec }));
    });
    fc.assert(property, { seed: 6, numRuns: 60 });
  });

  it("gives the same verdict when any pairs have their sides swapped", () => {
    const other = (label: Label | undefined) => (label === "a" ? "b" : label === "b" ? "a" : "tie");
    const gate = ({ verdict, reason, agreement, slotA, ties, pVersusCoin }: JudgeReport) => [
      verdict,
      reason,
      agreement,
      slotA,
      ties,
      pVersusCoin,
    ];
    const property = fc.property(runs([PAIRS]), ({ units, says, spec, random }) => {
      const swaps = units.map(() => random() < 0.5);
      const swapped = units.map(
        (unit): Unit =>
          swaps[unit.row]
            ? { ...unit, responses: unit.responses.toReversed(), labels: { overall: other(unit.labels.overall) } }
            : unit,
      );
      // Order 0 of a swapped pair puts the same text before the judge as order 1 of the original.
      const sameJudge: Behaviour = (unit, order, axis) => says(unit, swaps[unit.row] ? (order ? 0 : 1) : order, axis);
      expect(gate(judgeOf(swapped, sameJudge, { spec }))).toEqual(gate(judgeOf(units, says, { spec })));
    });
    fc.assert(property, { seed: 7, numRuns: 100 });
  });
});

describe("stopping early", () => {
  function allowed(units, bar: number) {
    const design = {
      kind: units[0].responses.length > 1 ? "pairwise" : "passfail",
      orders: units[0].responses.length,
      ownOutput: 0,
      isRater: false,
    };
    return lossesBeforeStopping(
      units.map((unit) => ({ trusted: unit.labels.overall, longer: "tie", hit: 1 })),
      design,
      { bar, tries: 1 },
    );
  }

  it("never stops a judge that would have passed", () => {
    const seen = { passed: 0, stopped: 0 };
    const property = fc.property(anyRuns, ({ units, says, spec }) => {
      const evidence = evidenceOf({ units, judges: { says }, spec });
      const losses = units.filter((unit) => {
        const answers = ordersOf(evidence.dataset.kind).map((order) => says(unit, order, "overall"));
        return (
          answers.every((answer) => typeof answer === "string") &&
          judgedDecision(answers as Answer[], evidence.spec) !== unit.labels.overall
        );
      });
      const stopped = losses.length > allowed(units, spec.bar);
      const passed = buildReport(evidence).outcome === "pass";
      seen.passed += Number(passed);
      seen.stopped += Number(stopped);
      expect(stopped && passed).toBe(false);
    });
    fc.assert(property, { seed: 8, numRuns: 400 });
    expect(Math.min(seen.passed, seen.stopped)).toBeGreaterThan(40);
  });

  it("allows exactly the losses that a pass can bear", () => {
    const property = fc.property(
      fc.integer({ min: 40, max: 200 }),
      fc.integer({ min: 50, max: 90 }),
      (size, percent) => {
        const [units, spec] = [pairs(size), { bar: percent / 100 }];
        const most = allowed(units, spec.bar);
        const passes = (losses: number) => judgeOf(units, wrongOn(firstRows(losses)), { spec }).verdict === "PASS";
        expect([passes(most), passes(most + 1)]).toEqual([true, false]);
      },
    );
    fc.assert(property, { seed: 9, numRuns: 30 });
    expect([15, 16, 150].map((size) => allowed(pairs(size), 0.8))).toEqual([-1, 0, 20]);
  });
});

describe("passOdds", () => {
  const at = (units: number, quality: number) =>
    passOddsSchema.parse(passOdds({ units, bar: 0.8 })).odds.find((odds) => odds.quality === quality);

  it("counts the agreements that a pass takes", () => {
    expect(passOdds({ units: 150, bar: 0.8 }).agreementsNeeded).toBe(130);
    // Twelve clusters of eight count as 36.7 units, and 96 · (0.8 + 2.201 · √(0.16 / 36.7)) = 90.8.
    expect(passOdds({ units: 96, bar: 0.8, clusters: 12 }).agreementsNeeded).toBe(91);
  });

  it("gives the chance of a pass, and the saving from stopping early", () => {
    // Sixteen units must all agree, so the judge is asked until its first loss: (1 − 0.9¹⁶) / 0.1 units on average.
    expect(at(16, 0.9)?.passChance).toBeCloseTo(0.9 ** 16, 9);
    expect(at(16, 0.9)?.stopEarlySaving).toBeCloseTo(1 - (1 - 0.9 ** 16) / 0.1 / 16, 9);
    // A coin reaches its 21st loss after 42 of 150 units.
    expect(at(150, 0.5)?.stopEarlySaving).toBeCloseTo(1 - 42 / 150, 6);
  });

  it("says when no judge could pass", () => {
    expect(passOdds({ units: 15, bar: 0.8 }).agreementsNeeded).toBeNull();
    expect(at(15, 0.99)).toMatchObject({ passChance: 0, stopEarlySaving: 1 });
  });
});
