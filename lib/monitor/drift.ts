import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import { mean, mode, sampleVariance, sum } from "simple-statistics";
import { z } from "zod";
import { count, groupBy } from "../stats/share.ts";

/** One run's decision on one unit and axis. */
export interface Observation {
  unit: string;
  trusted: string;
  judged: string;
  /** The groups and sides that the unit is in, but for the fail side. */
  slices?: string[];
}

const movementSchema = z.object({
  baseline: z.number(),
  current: z.number(),
  dropped: z.boolean().describe("By the threshold or more."),
  moved: z.boolean().describe("Dropped, and by more than the runs differ among themselves."),
});
export type Movement = z.infer<typeof movementSchema>;

export const axisDriftSchema = movementSchema.extend({
  failSide: movementSchema.nullable().describe("Agreement on the units whose trusted label is a fail."),
  slices: z
    .array(movementSchema.extend({ name: z.string() }))
    .describe("The other sides and the groups that dropped, up to twenty."),
  belowBar: z.string().nullable().describe("How a judge that had passed now falls short of its bar."),
  units: z.int().describe("Scored in the baseline and in the check."),
  coverage: z
    .number()
    .describe("Units scored per run, as a share of the baseline's: overall or among fails, whichever is less."),
  flips: z.array(z.object({ unit: z.string(), trusted: z.string(), before: z.string(), after: z.string() })),
  churned: z.boolean().describe("More units flipped than the baseline's own noise explains."),
});
export type AxisDrift = z.infer<typeof axisDriftSchema>;

/** The drop in agreement that raises an alarm, unless the monitor was given another. */
export const DEFAULT_THRESHOLD = 0.05;

/** A baseline is made of this many runs, and it takes as many to confirm a drop. */
export const RUNS_TO_CONFIRM = 3;

/**
 * The one-sided chances, shared over a monitor's axes, that noise alone passes for a drop. On one axis of 50 units
 * the threshold is the stricter test. This one is for many axes, noisy judges, and a fail side so small that one
 * unit is over the threshold.
 */
const NOISE_CHANCE = { agreement: 0.05, failSide: 0.004, slices: 0.002 };
const MOST_SLICES = 20;
/** Allows for floating point, in which 0.73 − 0.68 is just under 0.05. */
export const ROUNDING = 1e-9;
const CHURN_SHARE = 0.1;

interface UnitHistory {
  before: Observation[];
  after: Observation[];
}

const hitsOf = (runs: Observation[]): number[] => runs.map(({ trusted, judged }) => (trusted === judged ? 1 : 0));

/** The variance of one run's hit on a unit, pooled within the baseline and within the check. */
function noiseOf(units: UnitHistory[]): number {
  const repeats = units
    .flatMap(({ before, after }) => [hitsOf(before), hitsOf(after)])
    .filter((hits) => hits.length > 1);
  return repeats.length > 0 ? mean(repeats.map(sampleVariance)) : 0;
}

/** The variance of the units' summed change, if each has this noise. */
const fromNoise = (units: UnitHistory[], noise: number): number =>
  noise * sum(units.map(({ before, after }) => 1 / before.length + 1 / after.length));

/**
 * The same variance if each unit's results had been dealt to the baseline and the check at random. Small slices get
 * this stricter test, because among many groups some noisy unit will agree three times and then disagree three times.
 */
const fromShuffling = (units: UnitHistory[]): number =>
  sum(units.map((unit) => fromNoise([unit], sampleVariance(hitsOf([...unit.before, ...unit.after])))));

function movementOf(units: UnitHistory[], threshold: number, variance: number, chance: number): Movement {
  const baseline = mean(units.map(({ before }) => mean(hitsOf(before))));
  const current = mean(units.map(({ after }) => mean(hitsOf(after))));
  const noiseBound = (normalQuantile(1 - chance, 0, 1) * Math.sqrt(variance)) / units.length;
  const dropped = baseline - current >= threshold - ROUNDING;
  return { baseline, current, dropped, moved: dropped && baseline - current > noiseBound };
}

const usualDecision = (runs: Observation[]): string => {
  const decisions = runs.map(({ judged }) => judged);
  return decisions[mode(decisions.map((verdict) => decisions.indexOf(verdict)))] ?? "";
};

/**
 * The fails are counted by themselves too, because a judge that stops answering on them loses little overall. One lost
 * fail is forgiven, since it may be chance.
 */
function coverageOf(baselineRuns: Observation[][], currentRuns: Observation[][]): number {
  const units = (runs: Observation[][]): number => mean(runs.map((run) => run.length));
  const fails = (runs: Observation[][]): number =>
    mean(runs.map((run) => count(run, ({ trusted }) => trusted === "fail")));
  return Math.min(units(currentRuns) / units(baselineRuns), (fails(currentRuns) + 1) / fails(baselineRuns));
}

/** Compares with a baseline unit by unit, so that missed units cannot raise the score. Null if none is shared. */
export function measureDrift(
  baselineRuns: Observation[][],
  currentRuns: Observation[][],
  { threshold, axes }: { threshold: number; axes: number },
): AxisDrift | null {
  const current = groupBy(currentRuns.flat(), ({ unit }) => unit);
  const units = [...groupBy(baselineRuns.flat(), ({ unit }) => unit)].flatMap(([unit, before]) => {
    const after = current.get(unit);
    return after ? { unit, trusted: before[0]?.trusted ?? "", before, after } : [];
  });
  if (units.length === 0) return null;

  const noise = noiseOf(units);
  const fails = units.filter(({ trusted }) => trusted === "fail");
  const flips = units
    .map((history) => ({ ...history, before: usualDecision(history.before), after: usualDecision(history.after) }))
    .filter(({ before, after }) => before !== after);
  const unsteady = units.filter(({ before }) => before.some(({ judged }) => judged !== before[0]?.judged));
  // One run against one run shows no noise, so every rate then takes the stricter test.
  const showsNoise = baselineRuns.length > 1 || currentRuns.length > 1;
  const movement = (some: UnitHistory[], ownNoise: number, chance: number): Movement =>
    showsNoise
      ? movementOf(some, threshold, fromNoise(some, ownNoise), chance / axes)
      : movementOf(some, threshold, fromShuffling(some), NOISE_CHANCE.slices / axes);
  const members = groupBy(
    units.flatMap((unit) => (unit.before[0]?.slices ?? []).map((name) => ({ name, unit }))),
    ({ name }) => name,
  );
  const slices = Array.from(members, ([name, inside]) => {
    const some = inside.map(({ unit }) => unit);
    const variance = showsNoise && noise === 0 ? 0 : fromShuffling(some);
    return { name, ...movementOf(some, threshold, variance, NOISE_CHANCE.slices / axes / members.size) };
  });
  return {
    ...movement(units, noise, NOISE_CHANCE.agreement),
    failSide: fails.length > 0 ? movement(fails, Math.max(noise, noiseOf(fails)), NOISE_CHANCE.failSide) : null,
    slices: slices
      .filter(({ dropped }) => dropped)
      .sort((one, other) => Number(other.moved) - Number(one.moved))
      .slice(0, MOST_SLICES),
    belowBar: null,
    units: units.length,
    coverage: coverageOf(baselineRuns, currentRuns),
    flips,
    churned: flips.length > unsteady.length + CHURN_SHARE * units.length,
  };
}

const ratesIn = (axis: AxisDrift): Movement[] => [axis, ...(axis.failSide ? [axis.failSide] : []), ...axis.slices];

export const hasDropped = (axis: AxisDrift): boolean =>
  axis.belowBar !== null || ratesIn(axis).some(({ dropped }) => dropped);
export const hasMoved = (axis: AxisDrift): boolean =>
  axis.belowBar !== null || ratesIn(axis).some(({ moved }) => moved);
