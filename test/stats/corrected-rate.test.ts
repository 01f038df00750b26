import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { correctedRate, differenceOf, type Estimate, sampledRate } from "../../lib/stats/corrected-rate.ts";
import { clusteredShareOf } from "../../lib/stats/rate.ts";
import { seeded } from "../support/evidence.ts";

const independent = (hits: number, n: number) => ({
  hits,
  n,
  rate: hits / n,
  clusters: null,
  designEffect: 1,
  leastEffect: 1,
});

test("the correction follows Rogan and Gladen, and its interval Lang and Reiczigel", () => {
  // Worked in Python from their formulas, for 750 of 1,000, 85 of 100 and 45 of 50.
  const estimate = correctedRate(independent(750, 1000), {
    passSide: independent(85, 100),
    failSide: independent(45, 50),
  });
  expect(estimate?.rate).toBeCloseTo((0.75 + 0.9 - 1) / (0.85 + 0.9 - 1), 12);
  expect(estimate?.interval[0]).toBeCloseTo(0.784016, 6);
  expect(estimate?.interval[1]).toBeCloseTo(0.9708445, 6);
});

test("there is no estimate from a judge that may be guessing, or from verdicts that its errors cannot explain", () => {
  expect(
    correctedRate(independent(60, 100), { passSide: independent(12, 20), failSide: independent(12, 20) }),
  ).toBeNull();
  // A judge that passes 70% of the true passes cannot pass 99% of anything. Clipping would give "100%, exactly".
  expect(
    correctedRate(independent(9900, 10_000), { passSide: independent(700, 1000), failSide: independent(900, 1000) }),
  ).toBeNull();
});

test("a sample is weighted by the judge's verdicts on all the rows", () => {
  const rows = (verdict: number, all: number, passes: number, fails: number) =>
    Array.from({ length: all }, (_, i) => ({ verdict, label: i < passes ? 1 : i < passes + fails ? 0 : undefined }));
  const { rate, interval } = sampledRate([...rows(1, 800, 47, 1), ...rows(0, 200, 7, 11)]);
  // The strata's rates are 48/50 and 8/20.
  expect(rate).toBeCloseTo(0.848, 12);
  const variance = (0.64 * 0.96 * 0.04) / 50 + (0.04 * 0.4 * 0.6) / 20 + (0.8 * 0.112 ** 2 + 0.2 * 0.448 ** 2) / 1000;
  expect(interval[1] - rate).toBeCloseTo(1.959964 * Math.sqrt(variance), 6);
});

test("a difference of two estimates adds their margins in squares", () => {
  const { value, interval } = differenceOf(
    { rate: 0.5, interval: [0.47, 0.53] },
    { rate: 0.7, interval: [0.66, 0.74] },
  );
  expect([value, ...interval].map((end) => Number(end.toFixed(9)))).toEqual([0.2, 0.15, 0.25]);
});

test("an estimate is always a rate inside its own interval", () => {
  const share = fc
    .integer({ min: 1, max: 400 })
    .chain((n) => fc.integer({ min: 0, max: n }).map((hits) => independent(hits, n)));
  fc.assert(
    fc.property(share, share, share, (judged, passSide, failSide) => {
      const { rate = 0.5, interval: [lower, upper] = [0, 1] } = correctedRate(judged, { passSide, failSide }) ?? {};
      return lower >= 0 && lower <= rate && rate <= upper && upper <= 1 && lower < upper;
    }),
    { seed: 13, numRuns: 2000 },
  );
});

describe("coverage in a seeded simulation", () => {
  const TRIALS = 1000;
  const JUDGES = { harsh: [0.85, 0.95], lenient: [0.97, 0.7] };
  const DESIGNS = {
    independent: { size: 1, clusters: 600 },
    "clusters of 5": { size: 5, clusters: 120 },
    "clusters of 20": { size: 20, clusters: 30 },
  };
  const cases = Object.entries(DESIGNS).flatMap(([design, shape]) =>
    Object.entries(JUDGES).flatMap(([judge, rates]) =>
      [0.55, 0.85].map((truth) => ({ design, shape, judge, rates, truth })),
    ),
  );

  /** A row repeats its cluster's draw with the root of the correlation, for its label and for the judge's error alike. */
  function draw(
    random: () => number,
    { size, clusters }: { size: number; clusters: number },
    truth: number,
    [tpr, tnr]: number[],
  ) {
    const follows = size > 1 ? Math.sqrt(0.3) : 0;
    return Array.from({ length: clusters }).flatMap((_, cluster) => {
      const shared = [random(), random()];
      return Array.from({ length: size }, () => {
        const [quality, luck] = shared.map((value) => (random() < follows ? value : random()));
        const label = Number(quality < truth);
        return {
          cluster: size > 1 ? `c${cluster}` : undefined,
          label,
          verdict: label ? Number(luck < tpr) : Number(luck >= tnr),
        };
      });
    });
  }

  function coverage(truth: number, estimate: () => Estimate | null) {
    const estimates = Array.from({ length: TRIALS }, estimate).filter((one) => one !== null);
    expect(estimates.length).toBeGreaterThan(TRIALS / 2);
    return estimates.filter(({ interval }) => interval[0] <= truth && truth <= interval[1]).length / estimates.length;
  }

  test.each(cases)("$design, a $judge judge, a true rate of $truth", ({ shape, rates, truth }) => {
    const random = seeded(2027);
    const sampled = coverage(truth, () =>
      sampledRate(
        draw(random, shape, truth, rates).map((row) => ({ ...row, label: random() < 1 / 6 ? row.label : undefined })),
      ),
    );
    const corrected = coverage(truth, () => {
      const known = draw(random, { ...shape, clusters: shape.clusters / 2 }, 0.6, rates);
      const side = (label: number) =>
        clusteredShareOf(
          known.filter((row) => row.label === label),
          (row) => Number(row.verdict === label),
        );
      const judged = clusteredShareOf(draw(random, shape, truth, rates), (row) => row.verdict);
      return correctedRate(judged, { passSide: side(1), failSide: side(0) });
    });
    expect(Math.min(sampled, corrected)).toBeGreaterThanOrEqual(0.94);
  });
});
