import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Interval, wilson } from "../../lib/stats/intervals.ts";
import { clusteredShareOf, fullRateOf, itemsToSettle, rateOf } from "../../lib/stats/rate.ts";
import { shareOf } from "../../lib/stats/share.ts";
import { seeded } from "../support/evidence.ts";

const isHit = ({ hit }: { hit: boolean }) => hit;
const plain = (hits: number, n: number) => Array.from({ length: n }, (_, i) => ({ hit: i < hits, cluster: undefined }));
const clustered = (hits: number[], size: number) =>
  hits.flatMap((count, g) => plain(count, size).map(({ hit }) => ({ hit, cluster: `c${g}` })));
const near = (values: number[], digits = 4) => values.map((value) => expect.closeTo(value, digits));

describe("wilson", () => {
  // Newcombe (1998), "Two-sided confidence intervals for the single proportion", table II, method 3.
  it.each([
    [81, 263, 0.2553, 0.3662],
    [15, 148, 0.0624, 0.1605],
    [0, 20, 0, 0.1611],
    [1, 29, 0.0061, 0.1718],
  ])("bounds %i of %i", (hits, n, low, high) => {
    expect(wilson(hits / n, n)).toEqual(near([low, high]));
  });
});

describe("the gate interval", () => {
  it("is Wilson at n / deff with Student's t", () => {
    // p = 0.75; v = 4/3 · (5² + 5² + 0² + 10²) / 80² = 0.03125; deff = v / (0.1875 / 80) = 13.33; so n = 6.
    // t(3) = 3.1824 and k = t²/6 = 1.688: (0.75 + k/2 ± √(0.1875k + k²/4)) / (1 + k).
    expect(rateOf(clustered([20, 20, 15, 5], 20), isHit).interval).toEqual(near([0.2157, 0.9704], 3));
  });

  it("assumes some correlation where few clusters show none", () => {
    // deff = 1 + 9 × 0.8 / √4 = 4.6, so n = 8.696, and the lower bound of a perfect rate is n / (n + t²).
    expect(rateOf(clustered([10, 10, 10, 10], 10), isHit).interval[0]).toBeCloseTo(0.462, 3);
  });

  it("bounds nothing from one cluster", () => {
    expect(rateOf(clustered([500], 500), isHit).interval).toEqual([0, 1]);
  });

  it("counts an item with no cluster as a cluster of its own", () => {
    expect(fullRateOf([...clustered([3, 2], 4), ...plain(2, 3)], isHit).clusters).toBe(5);
  });

  it("always holds the Wilson interval, whatever the order of the items", () => {
    const item = fc.record({ hit: fc.boolean(), cluster: fc.constantFrom("a", "b", "c", "__proto__", undefined) });
    const property = fc.property(fc.array(item, { minLength: 1, maxLength: 60, size: "max" }), (items) => {
      const rate = fullRateOf(items, isHit);
      expect(rate.interval[0]).toBeLessThanOrEqual(rate.wilson[0]);
      expect(rate.interval[1]).toBeGreaterThanOrEqual(rate.wilson[1]);
      expect(fullRateOf(items.toReversed(), isHit)).toEqual(rate);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  // A unit repeats its cluster's draw with chance √ρ, so two units of one cluster are correlated by ρ.
  function coverage(truth: number, rho: number) {
    const random = seeded(20260818);
    const trials = Array.from({ length: 4000 }, () => {
      const items = Array.from({ length: 12 }, (_, g) => {
        const shared = random() < truth;
        const draw = () => (random() < Math.sqrt(rho) ? shared : random() < truth);
        return Array.from({ length: 8 }, () => ({ cluster: `c${g}`, hit: draw() }));
      });
      return rateOf(items.flat(), isHit);
    });
    const covered = (intervals: Interval[]) => shareOf(intervals, ([low, high]) => low <= truth && truth <= high).rate;
    return {
      gate: covered(trials.map(({ interval }) => interval)),
      plain: covered(trials.map(({ rate }) => wilson(rate, 96))),
    };
  }

  it.each([
    [0.55, 0],
    [0.55, 0.1],
    [0.55, 0.3],
    [0.8, 0],
    [0.8, 0.1],
    [0.9, 0.1],
  ])("covers a true rate of %f in at least 94 of 100 runs on 12 clusters of 8, correlated by %f", (truth, rho) => {
    expect(coverage(truth, rho).gate).toBeGreaterThanOrEqual(0.94);
  });

  it("covers far more often than plain Wilson where errors gather in few clusters", () => {
    // Kish's design effect is 1 + 7 × 0.3, so plain Wilson reaches 1.96 / √3.1 standard errors: about 73% coverage.
    const { gate, plain } = coverage(0.8, 0.3);
    expect(plain).toBeCloseTo(0.73, 1);
    expect(gate).toBeGreaterThan(0.9);
  });
});

describe("the bootstrap", () => {
  it("gives the binomial percentiles when there are no clusters", () => {
    // For 100 fair tosses, P(X ≤ 39) = 0.0176, P(X ≤ 40) = 0.0284, P(X ≤ 59) = 0.9716 and P(X ≤ 60) = 0.9824.
    expect(fullRateOf(plain(50, 100), isHit).bootstrap).toEqual([0.4, 0.6]);
  });

  it("resamples whole clusters", () => {
    // Ten all-or-nothing clusters are ten fair tosses: P(X ≤ 1) = 0.011 and P(X ≤ 2) = 0.055.
    expect(fullRateOf(clustered([8, 8, 8, 8, 8, 0, 0, 0, 0, 0], 8), isHit).bootstrap).toEqual([0.2, 0.8]);
  });

  it.each([400, 2500])("is a half ± 0.98 / √G on %i all-or-nothing clusters", (clusters) => {
    const hits = Array.from({ length: clusters }, (_, g) => (g % 2) * 4);
    const reach = 0.98 / Math.sqrt(clusters);
    expect(fullRateOf(clustered(hits, 4), isHit).bootstrap).toEqual(near([0.5 - reach, 0.5 + reach], 2));
  });
});

describe("itemsToSettle", () => {
  it("asks for more even of a perfect rate, and gives up on one that equals the target", () => {
    expect(
      itemsToSettle(
        clusteredShareOf(plain(10, 10), (item) => Number(isHit(item))),
        0.8,
        0.025,
      ),
    ).toBe(6);
    expect(
      itemsToSettle(
        clusteredShareOf(plain(80, 100), (item) => Number(isHit(item))),
        0.8,
        0.025,
      ),
    ).toBeNull();
  });
});
