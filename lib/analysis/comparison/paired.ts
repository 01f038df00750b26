import { entry } from "../../base/json.ts";
import { counted, percent, points } from "../../base/wording.ts";
import { holm, SIGNIFICANCE } from "../../stats/holm.ts";
import { pairedDifference } from "../../stats/paired.ts";
import { rateOf } from "../../stats/rate.ts";
import type { AxisComparison, Paired } from "../schema/comparison.ts";
import { type AxisResult, resultOn, type ScoredJudge, type ScoredUnit } from "../scoring/score-judge.ts";
import { noiseFloor } from "./noise.ts";

const MOST_IDS = 50;

/** Rates are ratios of counts, so a difference that equals the floor may miss it by a rounding. */
const ROUNDING = 1e-12;

/** One side of a comparison, with the same judge in any runs that repeated it. */
export interface Side {
  judge: ScoredJudge;
  repeats: ScoredJudge[];
}

export interface SharedUnit {
  cluster: string | undefined;
  before: ScoredUnit;
  after: ScoredUnit;
}

/** The units that both sides scored, under the same id and the same trusted label. */
export function sharedUnits(earlier: AxisResult, later: AxisResult): SharedUnit[] {
  const afters = new Map(later.scored.map((scored) => [scored.unit.id, scored]));
  return earlier.scored.flatMap((before) => {
    const after = afters.get(before.unit.id);
    if (after?.trusted !== before.trusted) return [];
    const relabelled = entry(before.unit.labels, earlier.axis) !== entry(after.unit.labels, later.axis);
    return relabelled ? [] : { cluster: before.cluster ?? after.cluster, before, after };
  });
}

/**
 * Comparisons that are reported together, so that every axis of every one shares one Holm adjustment.
 * Two sides that share no scored unit are left out.
 */
export function comparePairs(pairs: { before: Side; after: Side }[]): Paired[] {
  const measured = pairs.map(({ before, after }) => ({
    sides: { before: coverage(before.judge), after: coverage(after.judge) },
    axes: before.judge.axes.flatMap((result) => measure(result, before, after) ?? []),
  }));
  const adjusted = holm(measured.flatMap(({ axes }) => axes.map(({ p }) => p))).values();
  return measured.flatMap(({ sides, axes }) => {
    const concluded = axes.map((axis) => conclude({ ...axis, p: adjusted.next().value ?? 1 }));
    return concluded[0] ? { ...concluded[0], sides, axes: concluded } : [];
  });
}

type Measured = Omit<AxisComparison, "outcome" | "finding">;

function coverage({ run, name, main }: ScoredJudge): Paired["sides"]["before"] {
  return { run: run.id, judge: name, eligible: main.labelled.length, scored: main.scored.length };
}

function measure(earlier: AxisResult, before: Side, after: Side): Measured | null {
  const { axis } = earlier;
  const later = resultOn(after.judge, axis);
  const shared = later ? sharedUnits(earlier, later) : [];
  if (shared.length === 0) return null;

  const change = (unit: SharedUnit): number => Number(unit.after.agrees) - Number(unit.before.agrees);
  const changedBy = (step: number): AxisComparison["fixed"] => {
    const units = shared.filter((unit) => change(unit) === step);
    return { count: units.length, units: units.slice(0, MOST_IDS).map((unit) => unit.before.unit.id) };
  };
  const { value, interval, exactP, p } = pairedDifference(shared, change);
  const floors = [before, after].flatMap((side) => noiseFloor([side.judge, ...side.repeats], axis) ?? []);
  return {
    axis,
    n: shared.length,
    before: rateOf(shared, (unit) => unit.before.agrees),
    after: rateOf(shared, (unit) => unit.after.agrees),
    difference: value,
    interval,
    mcNemarP: exactP,
    p,
    fixed: changedBy(1),
    broken: changedBy(-1),
    noiseFloor: floors.length > 0 ? Math.max(...floors) : null,
  };
}

function conclude(measured: Measured): AxisComparison {
  const { n, before, after, difference, p, fixed, broken, noiseFloor: floor } = measured;
  const seen =
    `${percent(after.rate)} against ${percent(before.rate)} on ${counted(n, "shared unit")}, ` +
    `with ${fixed.count} fixed and ${broken.count} broken.`;
  if (floor !== null && Math.abs(difference) <= floor + ROUNDING) {
    const finding = `No difference detected: ${seen} That is inside the noise floor of ${points(floor)}.`;
    return { ...measured, outcome: "no-difference", finding };
  }
  if (p >= SIGNIFICANCE) return { ...measured, outcome: "no-difference", finding: `No difference detected: ${seen}` };
  const [outcome, word] = difference > 0 ? (["better", "Better"] as const) : (["worse", "Worse"] as const);
  return { ...measured, outcome, finding: `${word} by ${points(difference)}: ${seen}` };
}
