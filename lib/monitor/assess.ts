import { decide } from "../analysis/verdict/decide.ts";
import type { Design, Mark } from "../analysis/verdict/scorecard.ts";
import { groupsOf, scorecardOf, sideRulesOf } from "../analysis/verdict/scorecard.ts";
import { counted, percent, points } from "../base/wording.ts";
import type { JudgeSetup } from "../judge/panel.ts";
import { setupOf } from "../judge/panel.ts";
import { decidingAxes } from "../spec/spec.ts";
import { groupBy, total } from "../stats/share.ts";
import {
  type AxisDrift,
  hasDropped,
  hasMoved,
  type Movement,
  measureDrift,
  type Observation,
  ROUNDING,
  RUNS_TO_CONFIRM,
} from "./drift.ts";
import type { Measurement } from "./measure.ts";
import type { Check, Frozen } from "./monitor.ts";

export type Assessment = Pick<Check, "summary" | "notes" | "axes"> & {
  status: "stable" | "alarm" | "invalid";
  /** Some rate fell by the threshold or below the bar, so one run is not enough. */
  dropped: boolean;
};

/** Misses inside the guards' limits can still hide the very units that changed. */
const LEAST_COVERAGE = 0.9;

const invalid = (summary: string): Assessment => ({ status: "invalid", summary, notes: [], axes: {}, dropped: false });

const fall = (what: string, { baseline, current }: Movement): string =>
  `${what} fell ${points(baseline - current)}, from ${percent(baseline)} to ${percent(current)}`;

function movements(axis: string, drift: AxisDrift): [string, Movement][] {
  const failSide: [string, Movement][] = drift.failSide ? [[`The fail-side rate on ${axis}`, drift.failSide]] : [];
  const slices = drift.slices.map((slice): [string, Movement] => [`Agreement on ${axis} for ${slice.name}`, slice]);
  return [[`Agreement on ${axis}`, drift], ...failSide, ...slices];
}

/** The token cap is left out: it follows how long the probe happened to reason. */
export function changesBetween(before: JudgeSetup, after: JudgeSetup): string[] {
  if (after.members) {
    return Object.entries(after.members).flatMap(([name, setup]) =>
      changesBetween(setupOf(before, { name }) ?? setup, setup).map((change) => `${name}: ${change}`),
    );
  }
  const changes = (["dialect", "temperature", "responseFormat"] as const).flatMap((name) => {
    const [old, fresh] = [before, after].map(({ parameters }) => parameters[name] ?? "unset");
    return old === fresh ? [] : `The deployment's ${name} changed from ${old} to ${fresh}.`;
  });
  if (before.servedModel === after.servedModel) return changes;
  return [`The served model changed from ${before.servedModel} to ${after.servedModel}.`, ...changes];
}

/**
 * When agreement itself fell, most sides and groups fall with it. They would crowd the summary, so they become notes.
 */
function fallsOn(axis: string, drift: AxisDrift): { main: string[]; further: string[] } {
  const falls = movements(axis, drift).flatMap(([what, movement]) =>
    movement.moved ? `${fall(what, movement)}.` : [],
  );
  return drift.moved ? { main: falls.slice(0, 1), further: falls.slice(1) } : { main: falls, further: [] };
}

function notesOn(axis: string, drift: AxisDrift): string[] {
  const withinNoise = movements(axis, drift).filter(([, { dropped, moved }]) => dropped && !moved);
  return [
    ...fallsOn(axis, drift).further,
    ...withinNoise.map(([what, movement]) => `${fall(what, movement)}, which is within its run-to-run noise.`),
    ...(drift.churned && !hasMoved(drift) ? [`${counted(drift.flips.length, "unit")} flipped on ${axis}.`] : []),
  ];
}

/** What a check is held to. */
export interface Terms extends Pick<Frozen, "spec" | "threshold"> {
  /** By axis. It is empty for a judge that never passed. */
  bars: Map<string, number>;
}

/** Names, on each unit, the sides and groups that a PASS at this bar rests on. The fail side has a test of its own. */
function withSlices(marks: (Observation & Mark)[], design: Design, bar: number): Observation[] {
  const sides = sideRulesOf(marks, design).filter(({ upTo }) => upTo >= bar);
  const groups = new Map(
    [...groupsOf(marks)].flatMap(([name, members]) => members.map((mark) => [mark, name] as const)),
  );
  return marks.map((mark) => {
    const own =
      mark.trusted === "fail" ? [] : sides.filter(({ holds }) => holds(mark)).map(({ name }) => `the ${name}`);
    return { ...mark, slices: [...own, groups.get(mark) ?? []].flat() };
  });
}

/** Holds the mean of the runs to the rules of a qualification. Being merely UNDERPOWERED is no fault here. */
function belowBar(runs: (Observation & Mark)[][], design: Design, bar: number): string | null {
  const means = Array.from(groupBy(runs.flat(), ({ unit }) => unit).values(), (times) => ({
    ...(times[0] as Mark),
    hit: total(times, ({ hit }) => hit ?? 0) / times.length,
  }));
  const card = scorecardOf(means, design);
  const { verdict, reason } = decide(card, { bar, tries: 1 });
  if (verdict === "FAIL") return reason;
  return card.overall.rate < bar - ROUNDING
    ? `Agreement is ${percent(card.overall.rate)}, below the bar of ${percent(bar)}.`
    : null;
}

/** Judges each deciding axis by itself: nothing is averaged across them. */
export function assess({ spec, threshold, bars }: Terms, baseline: Measurement[], current: Measurement[]): Assessment {
  const fault = current.find((run) => run.fault !== null)?.fault;
  if (fault) return invalid(`There is no valid result. ${fault}`);

  const axes: [string, AxisDrift][] = [];
  const deciding = decidingAxes(spec);
  let isInDoubt = false;
  for (const axis of deciding) {
    const bar = bars.get(axis);
    const marksOf = (run: Measurement): (Observation & Mark)[] => run.axes.get(axis) ?? [];
    const before = baseline.map((run) => withSlices(marksOf(run), run.design, bar ?? 1));
    const drift = measureDrift(before, current.map(marksOf), { threshold, axes: deciding.length });
    if (!drift || drift.coverage < LEAST_COVERAGE) {
      const share = percent(drift?.coverage ?? 0);
      return invalid(
        `There is no valid result. Only ${share} of the baseline's units, or of its fails, were scored on ${axis}.`,
      );
    }
    const shortfall = bar !== undefined && current[0] ? belowBar(current.map(marksOf), current[0].design, bar) : null;
    isInDoubt ||= shortfall !== null;
    axes.push([axis, { ...drift, belowBar: current.length >= RUNS_TO_CONFIRM ? shortfall : null }]);
  }

  const falls = axes.flatMap(([axis, drift]) => [
    ...fallsOn(axis, drift).main,
    ...(drift.belowBar ? [`On ${axis} it no longer meets the bar that it passed. ${drift.belowBar}`] : []),
  ]);
  const [before, after] = [baseline.at(-1)?.setup, current.at(-1)?.setup];
  const isReworded = baseline.at(-1)?.promptVersion !== current.at(-1)?.promptVersion;
  const rates = axes.map(
    ([axis, { baseline, current }]) => `${percent(current)} on ${axis} (baseline ${percent(baseline)})`,
  );
  return {
    status: falls.length > 0 ? "alarm" : "stable",
    summary: falls.join(" ") || `Agreement is ${rates.join(", ")}.`,
    notes: [
      ...(isReworded ? ["The prompt is not the baseline's: it was edited, or judgeproof rewords it."] : []),
      ...(before && after ? changesBetween(before, after) : []),
      ...axes.flatMap((entry) => notesOn(...entry)),
    ],
    axes: Object.fromEntries(axes),
    dropped: isInDoubt || axes.some(([, drift]) => hasDropped(drift)),
  };
}
