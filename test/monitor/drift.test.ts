import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { expect, test } from "vitest";
import { assess } from "../../lib/monitor/assess.ts";
import { hasDropped, hasMoved, measureDrift } from "../../lib/monitor/drift.ts";
import type { Measurement } from "../../lib/monitor/measure.ts";
import { specSchema } from "../../lib/spec/spec.ts";
import { seeded } from "../support/evidence.ts";

const CHECKS = 4000;
/** Two runs that each stray on a unit this often differ on 10% of units: 2p(1 − p) = 0.1. */
const STRAY = (1 - Math.sqrt(0.8)) / 2;

interface World {
  /** The first so many of the 50 units are trusted fails. None makes it pairwise. */
  fails?: number;
  axes?: number;
  /** Units that the judge used to get right, and now gets wrong. */
  lost?: number[];
  groups?: number;
}

/** The share of checks that alarm: one run first, and two more if it shows a drop. */
function alarmRate({ fails = 0, axes = 1, lost = [], groups = 0 }: World) {
  const generator = xoroshiro128plus(2027);
  const run = (wrong: number[]) =>
    Array.from({ length: 50 }, (_, unit) => {
      const [trusted, other] = fails === 0 ? ["a", "b"] : unit < fails ? ["fail", "pass"] : ["pass", "fail"];
      const errs = (unit % 10 === 9 || wrong.includes(unit)) !== uniformFloat64(generator) < STRAY;
      const slices = [...(trusted === "pass" ? ["passes"] : []), ...(groups > 0 ? [`group ${unit % groups}`] : [])];
      return { unit: `${unit}`, trusted, judged: errs ? other : trusted, slices };
    });
  let alarms = 0;
  for (let check = 0; check < CHECKS / axes; check++) {
    const runs = Array.from({ length: axes }, () => ({
      baseline: [run([]), run([]), run([])],
      current: [run(lost), run(lost), run(lost)],
    }));
    const after = (count: number) =>
      runs.flatMap(
        ({ baseline, current }) => measureDrift(baseline, current.slice(0, count), { threshold: 0.05, axes }) ?? [],
      );
    if (after(1).some(hasDropped) && after(3).some(hasMoved)) alarms++;
  }
  return alarms / (CHECKS / axes);
}

// A lost unit still strays, so it takes 5.6 of them to lower agreement by ten points: these are 5 and 6.
const tenPointDrop = (world: World, units: number[]) =>
  0.4 * alarmRate({ ...world, lost: units.slice(0, 5) }) + 0.6 * alarmRate({ ...world, lost: units });

test.each([
  ["pairwise", {}],
  ["pass/fail with ten fails", { fails: 10 }],
  ["pass/fail in ten groups", { fails: 10, groups: 10 }],
])("a %s monitor alarms falsely on at most 3 checks in 100, and catches 85 in 100 ten-point drops", (name, world) => {
  const [falseAlarms, caught] = [alarmRate(world), tenPointDrop(world, [0, 11, 22, 33, 44, 45])];
  console.info(name, { falseAlarms, caught });
  expect(falseAlarms).toBeLessThanOrEqual(0.03);
  expect(caught).toBeGreaterThanOrEqual(0.85);
});

test("seven axes do not make seven times the false alarms", () => {
  const falseAlarms = alarmRate({ axes: 7 });
  console.info({ falseAlarms });
  expect(falseAlarms).toBeLessThanOrEqual(0.06);
});

test("a judge that turns lenient on three of ten fails is caught", () => {
  const caught = alarmRate({ fails: 10, lost: [0, 1, 2] });
  console.info({ caught, ofOne: alarmRate({ fails: 10, lost: [0] }) });
  expect(caught).toBeGreaterThanOrEqual(0.85);
});

test("units that go unscored are left out on both sides, so losing the disputed ones is no gain", () => {
  const run = Array.from({ length: 20 }, (_, unit) => ({
    unit: `${unit}`,
    trusted: "a",
    judged: unit < 16 ? "a" : "b",
  }));
  expect(measureDrift([run], [run.slice(0, 16)], { threshold: 0.05, axes: 1 })).toMatchObject({
    baseline: 1,
    current: 1,
    units: 16,
    coverage: 0.8,
  });
});

test("a judge five points clear of its bar is not called below it in more than 3 checks of 100", () => {
  const random = seeded(85);
  const design = { kind: "pairwise", orders: 2, ownOutput: 0, isRater: false } as const;
  const terms = {
    spec: specSchema.parse({ name: "n", dataset: "d", bar: 0.8, judges: [{ name: "j" }] }),
    threshold: 0.05,
    bars: new Map([["overall", 0.8]]),
  };
  // 89 of 100 units are usually right, and straying makes that 85%.
  const run = (): Measurement => {
    const marks = Array.from({ length: 100 }, (_, unit) => {
      const hit = unit % 9 < 8 !== random() < STRAY;
      return {
        unit: `${unit}`,
        group: `${unit % 5}`,
        trusted: "a" as const,
        longer: "tie" as const,
        judged: hit ? "a" : "b",
        hit: Number(hit),
      };
    });
    return {
      fault: null,
      isOutage: false,
      setup: null,
      promptVersion: "p",
      design,
      axes: new Map([["overall", marks]]),
    };
  };
  const alarms = Array.from({ length: 1000 }, () => {
    const [baseline, current] = [0, 1].map(() => [run(), run(), run()]);
    return assess(terms, baseline, current.slice(0, 1)).dropped && assess(terms, baseline, current).status === "alarm";
  });
  console.info({ falseAlarms: alarms.filter(Boolean).length / 1000 });
  expect(alarms.filter(Boolean).length).toBeLessThanOrEqual(30);
});
