import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { binomialTest } from "../../lib/stats/binomial.ts";
import { holm } from "../../lib/stats/holm.ts";
import { criticalValue, twoSidedP } from "../../lib/stats/intervals.ts";
import { pairedDifference } from "../../lib/stats/paired.ts";
import { slope } from "../../lib/stats/slope.ts";

const times = <T>(count: number, item: T): T[] => Array.from({ length: count }, () => ({ ...item }));

describe("binomialTest", () => {
  it("adds the counts that are no likelier, not twice one tail", () => {
    // With n = 4 and p = 1/4 the chances are 81, 108, 54, 12 and 1 in 256.
    expect(binomialTest(0, 4, 0.25)).toBeCloseTo((81 + 54 + 12 + 1) / 256, 12);
    expect(binomialTest(3, 4, 0.25)).toBeCloseTo(13 / 256, 12);
    expect(binomialTest(1, 4, 0.25)).toBe(1);
  });

  it("keeps both tails of a tiny p-value", () => {
    expect(binomialTest(100, 100, 0.5) / 2 ** -99).toBeCloseTo(1, 9);
    // The study's figure for Mistral's slot-A rate.
    expect(binomialTest(172, 192, 0.5).toPrecision(2)).toBe("2.5e-31");
  });

  it("is the sum that defines it", () => {
    const chance = (k: number, n: number, p: number) =>
      Array.from({ length: k }, (_, i) => (n - i) / (i + 1)).reduce((a, b) => a * b, p ** k * (1 - p) ** (n - k));
    const property = fc.property(fc.nat(30), fc.nat(30), fc.integer({ min: 0, max: 20 }), (hits, rest, twentieths) => {
      const [n, p] = [hits + rest, twentieths / 20];
      const all = Array.from({ length: n + 1 }, (_, k) => chance(k, n, p));
      const unlikelier = all.filter((other) => other <= chance(hits, n, p) * (1 + 1e-9));
      expect(binomialTest(hits, n, p)).toBeCloseTo(
        unlikelier.reduce((a, b) => a + b),
        9,
      );
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });
});

describe("Student's t", () => {
  it.each([null, 2, 3, 4, 5, 12, 101, 5000])("gives p = 0.05 at the critical value for %s clusters", (clusters) => {
    expect(twoSidedP(criticalValue(clusters), clusters)).toBeCloseTo(0.05, 8);
  });
});

describe("holm", () => {
  it("adjusts over the tests that were made", () => {
    // In order: 0.01 × 3, 0.03 × 2, and 0.04 × 1 raised to the one before it.
    expect(holm([0.04, null, 0.01, 0.03])).toEqual([0.06, null, 0.03, 0.06]);
    expect(holm([null])).toEqual([null]);
  });
});

describe("pairedDifference", () => {
  const change = ({ step }: { step: number; cluster?: string }) => step;

  it("is McNemar's exact test, with Agresti and Min's interval", () => {
    const items = [...times(5, { step: 1 }), ...times(11, { step: -1 }), ...times(84, { step: 0 })];
    // p = 2 · (1 + 16 + 120 + 560 + 1820 + 4368) / 2¹⁶; the interval is (−6 ± 1.96 · √(17 − 36/102)) / 102.
    expect(pairedDifference(items, change)).toMatchObject({
      value: -0.06,
      p: expect.closeTo(0.210114, 6),
      interval: [expect.closeTo(-0.1372, 4), expect.closeTo(0.0196, 4)],
    });
  });

  it("does not take ten gains in one cluster for ten findings", () => {
    const items = Array.from({ length: 100 }, (_, i) => ({ step: Number(i < 10), cluster: `c${Math.floor(i / 10)}` }));
    const { exactP, p, interval } = pairedDifference(items, change);
    expect(exactP).toBeCloseTo(2 / 1024, 9);
    // The variance is 10/9 · (9² + 9 · 1²) = 100, so t = 1 on 9 degrees of freedom.
    expect(p).toBeCloseTo(0.3434, 4);
    expect(interval[0]).toBeLessThan(0);
  });
});

describe("slope", () => {
  const rate = (x: number, hits: number, n: number, stratum = "") => [
    ...times(hits, { x, y: 1, stratum }),
    ...times(n - hits, { x, y: 0, stratum }),
  ];

  it("is a difference of rates", () => {
    // Σx² = 50 and Σy² = 42, so the error is √(50 · 42 / 199 + 0.5) / 50 = 0.06649.
    expect(slope([...rate(1, 90, 100), ...rate(0, 50, 100)])).toMatchObject({
      value: expect.closeTo(0.4, 9),
      interval: [expect.closeTo(0.2697, 4), expect.closeTo(0.5303, 4)],
    });
  });

  it("sees no effect where only the strata differ", () => {
    const easy = [...rate(1, 81, 90, "easy"), ...rate(0, 9, 10, "easy")];
    const hard = [...rate(1, 1, 10, "hard"), ...rate(0, 9, 90, "hard")];
    expect(slope([...easy, ...hard])?.value).toBeCloseTo(0, 9);
  });

  it("is unknown when x does not vary", () => {
    expect(slope(rate(1, 5, 10))).toBeNull();
    expect(slope([])).toBeNull();
  });
});
