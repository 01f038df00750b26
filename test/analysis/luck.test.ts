// Seeded simulations of the rules in docs/method.md, which gives the figures that these tests print.

import fc from "fast-check";
import { expect, test } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import { decide } from "../../lib/analysis/verdict/decide.ts";
import { passOdds } from "../../lib/analysis/verdict/odds.ts";
import type { Design, Mark } from "../../lib/analysis/verdict/scorecard.ts";
import { scorecardOf } from "../../lib/analysis/verdict/scorecard.ts";
import type { Answer } from "../../lib/judge/judgment.ts";
import { atLeast } from "../../lib/stats/binomial.ts";
import { clusteredShareOf, intervalOf } from "../../lib/stats/rate.ts";
import { evidenceOf, labelled, seeded, unitsOf } from "../support/evidence.ts";

const PAIRS = { kind: "pairwise", orders: 2, ownOutput: 0, isRater: false } as const;
const mark = (hit: boolean, more: Partial<Mark> = {}): Mark => ({
  group: undefined,
  trusted: "a",
  longer: "tie",
  hit: Number(hit),
  ...more,
});
const passes = (marks: Mark[], bar: number, tries = 1, design: Design = PAIRS) =>
  decide(scorecardOf(marks, design), { bar, tries }).verdict === "PASS";
const rateOver = (trials: number, happens: () => boolean) =>
  Array.from({ length: trials }, happens).filter(Boolean).length / trials;

/** Pólya's urn draws a beta-binomial cluster with this mean and this correlation. */
function cluster(size: number, rate: number, correlation: number, random: () => number) {
  const weight = correlation === 0 ? 1e12 : 1 / correlation - 1;
  let hits = 0;
  return Array.from({ length: size }, (_, drawn) => {
    const hit = random() < (rate * weight + hits) / (weight + drawn);
    hits += Number(hit);
    return hit;
  });
}

const DESIGNS: Record<string, number[]> = {
  "6 × 16": Array(6).fill(16),
  "12 × 8": Array(12).fill(8),
  "20 × 20": Array(20).fill(20),
  "30 × 5": Array(30).fill(5),
  "75 × 2": Array(75).fill(2),
  "100 × 10": Array(100).fill(10),
  "sixteen of 1 to 40": [1, 1, 2, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40],
};

/** The rule that decides here needs no sides, so the scorecard is drawn up directly. That keeps many trials quick. */
function passChance(sizes: number[], rate: number, correlation: number, bar: number, trials: number) {
  const random = seeded(11);
  return rateOver(trials, () => {
    const items = sizes.flatMap((size, g) =>
      cluster(size, rate, correlation, random).map((hit) => ({ cluster: `${g}`, hit })),
    );
    const overall = { name: "units", labelled: items.length, ...clusteredShareOf(items, ({ hit }) => Number(hit)) };
    const card = { overall, coin: 0.25, sides: [], groups: [], groupCount: 0, ownOutput: 0, isRater: false };
    // Only a judge that could pass is worth the sentence that a verdict comes with.
    return intervalOf(overall)[0] >= bar - 0.01 && decide(card, { bar, tries: 1 }).verdict === "PASS";
  });
}

test.each(Object.entries(DESIGNS))(
  "a judge exactly at the bar passes at most 4 times in 100 on clusters of %s",
  (name, sizes) => {
    const trials = sizes.length < 100 ? 3000 : 1500;
    const chances = [0.6, 0.8, 0.95].flatMap((bar) =>
      [0, 0.1, 0.3].map((correlation) => passChance(sizes, bar, correlation, bar, trials)),
    );
    console.info(name, { worst: Math.max(...chances) });
    expect(Math.max(...chances)).toBeLessThanOrEqual(0.04);
  },
);

test("the plan's odds on few clusters are those of the rule itself", () => {
  const planned = passOdds({ units: 96, bar: 0.8, clusters: 12 }).odds.find(
    ({ quality }) => quality === 0.95,
  )?.passChance;
  // By hand: 96 / (1 + 7 × 0.8 / √12) = 36.7 units and t(11) = 2.201 take 91 hits, and P(B(96, 0.95) ≥ 91) = 0.65.
  expect(planned).toBeCloseTo(0.65, 2);
  expect(passChance(DESIGNS["12 × 8"], 0.95, 0, 0.8, 3000)).toBeCloseTo(0.65, 1);
});

test.each([50, 150, 1000])("of 32 judges at the bar on %i units, any passes in at most 5 runs of 100", (units) => {
  const random = seeded(32);
  const needed = passOdds({ units, bar: 0.8, tries: 32 }).agreementsNeeded ?? Infinity;
  const judge = () => Array.from({ length: units }, () => random() < 0.8);
  const isPass = (hits: boolean[]) =>
    hits.filter(Boolean).length >= needed - 2 &&
    passes(
      hits.map((hit) => mark(hit)),
      0.8,
      32,
    );
  const chance = rateOver(units < 1000 ? 2000 : 400, () => Array.from({ length: 32 }, judge).some(isPass));
  const exact = 1 - (1 - atLeast(needed, units, 0.8)) ** 32;
  console.info({ units, chance, exact });
  expect(exact).toBeLessThanOrEqual(0.05);
  expect(Math.abs(chance - exact)).toBeLessThan(0.02);
});

test("on 150 units a pass takes 130 agreements for one or two tries, 132 for five and 134 for twenty", () => {
  expect([1, 2, 5, 20].map((tries) => passOdds({ units: 150, bar: 0.8, tries }).agreementsNeeded)).toEqual([
    130, 130, 132, 134,
  ]);
});

test("what each rule costs a good judge", () => {
  const random = seeded(5);
  const power = (units: number, more: (unit: number) => Partial<Mark>, design: Design = PAIRS) =>
    rateOver(2000, () =>
      passes(
        Array.from({ length: units }, (_, unit) => mark(random() < 0.9, more(unit))),
        0.8,
        1,
        design,
      ),
    );
  const tries = (count: number) =>
    passOdds({ units: 150, bar: 0.8, tries: count }).odds.find(({ quality }) => quality === 0.9)?.passChance;
  const fails = (count: number) =>
    power(150, (unit) => ({ trusted: unit < count ? "fail" : "pass" }), { ...PAIRS, kind: "passfail", orders: 1 });
  const costs = {
    plain: power(150, () => ({})),
    tries5: tries(5),
    tries20: tries(20),
    fails30: fails(30),
    fails10: fails(10),
    longer85: power(150, (unit) => ({ longer: unit < 22 ? "b" : "a" })),
    groups10: power(150, (unit) => ({ group: `${unit % 10}` })),
  };
  console.info(costs);
  // P(B(150, 0.9) ≥ 130) = 0.928, and nine of ten on a side has a chance of 0.736.
  expect(costs.plain).toBeCloseTo(0.928, 1);
  expect(costs.fails10).toBeLessThan(0.736 + 0.02);
  expect(costs.groups10).toBeGreaterThan(costs.plain - 0.03);
});

test("no blind judge passes, whatever the labels, the lengths and the bar", () => {
  const slotOf = (isA: boolean, order: number) => (isA === (order === 0) ? "A" : "B");
  const lengths = (unit) => unit.responses.map(({ text }) => text.length);
  const dataset = fc.record({
    a: fc.nat(120),
    b: fc.nat(120),
    tie: fc.nat(120),
    longerWins: fc.nat(100),
    bar: fc.integer({ min: 5, max: 95 }),
    seed: fc.nat(),
  });
  const property = fc.property(dataset, ({ a, b, tie, longerWins, bar, seed }) => {
    const random = seeded(seed);
    const coin =
      (heads: Answer, tails: Answer, rate = 0.5) =>
      () =>
        random() < rate ? heads : tails;
    const units = unitsOf(labelled({ a: a + 1, b, tie }), (_, label) => {
      const aIsLonger = (label === "a") === random() * 100 < longerWins;
      return { responses: [{ text: aIsLonger ? "long text" : "x" }, { text: aIsLonger ? "x" : "long text" }] };
    });
    const pairJudges = {
      slotA: () => "A" as const,
      longer: (unit, order) => slotOf(lengths(unit)[0] > lengths(unit)[1], order),
      shorter: (unit, order) => slotOf(lengths(unit)[0] < lengths(unit)[1], order),
      coin: coin("A", "B"),
      leaning: coin("A", "B", 0.8),
    };
    const singleJudges = {
      lenient: () => "pass" as const,
      harsh: () => "fail" as const,
      coin: coin("pass", "fail"),
      leaning: coin("pass", "fail", 0.8),
    };
    const spec = { bar: bar / 100 };
    const reports = [
      { units, judges: pairJudges, spec },
      { units: unitsOf(labelled({ pass: a + 1, fail: b })), judges: singleJudges, spec },
    ].map((scenario) => buildReport(evidenceOf(scenario)));
    expect(
      reports.flatMap(({ judges }) => judges.filter(({ verdict }) => verdict === "PASS").map(({ name }) => name)),
    ).toEqual([]);
  });
  fc.assert(property, { seed: 11, numRuns: 200 });
});

test("the further labels that a report asks for settle it four times in five", () => {
  const random = seeded(171);
  const seen = Array.from({ length: 200 }, (_, unit) => mark(unit < 171));
  const { moreLabels, reason } = decide(scorecardOf(seen, PAIRS), { bar: 0.8, tries: 1 });
  expect(reason).toContain("as a PASS");
  const chance = rateOver(2000, () =>
    passes([...seen, ...Array.from({ length: moreLabels ?? 0 }, () => mark(random() < 171 / 200))], 0.8),
  );
  expect(chance).toBeGreaterThan(0.78);
  expect(chance).toBeLessThan(0.88);
  expect(decide(scorecardOf(seen.slice(50), PAIRS), { bar: 0.84, tries: 1 }).reason).toContain("as a FAIL");
});
