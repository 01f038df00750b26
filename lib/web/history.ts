import { entry } from "../base/json.ts";
import type { Movement } from "../monitor/drift.ts";
import type { Check } from "../monitor/monitor.ts";

export type Marker = "measured" | "check" | "alarm" | "trial" | "invalid";

/** One check's value for one rate. */
export interface HistoryPoint {
  at: string;
  mark: Marker;
  /** Null when the check had no valid result. */
  rate: number | null;
  /** The baseline in force; null while none is known. */
  baseline: number | null;
}

export interface Series {
  title: string;
  points: HistoryPoint[];
}

export interface ModelVersion {
  model: string;
  /** The first check that it served: its place in the history, and its time. */
  place: number;
  at: string;
}

function markerOf({ trigger }: Check, movement: Movement | null | undefined): Marker {
  if (!movement) return "invalid";
  if (trigger === "prompt") return "trial";
  if (trigger === "baseline") return "measured";
  return movement.moved || ("belowBar" in movement && movement.belowBar) ? "alarm" : "check";
}

function pointsOf(checks: Check[], read: (check: Check) => Movement | null | undefined): HistoryPoint[] {
  let baseline: number | null = null;
  return checks.map((check) => {
    const movement = read(check);
    // An invalid check leaves the baseline as it was.
    baseline = movement?.baseline ?? baseline;
    return { at: check.createdAt, mark: markerOf(check, movement), rate: movement?.current ?? null, baseline };
  });
}

/** From checks that are oldest first. A rate that none of them measured, such as a pair's fail side, is left out. */
export function seriesOf(checks: Check[], axis: string): Series[] {
  return [
    { title: "Agreement with the trusted labels", points: pointsOf(checks, ({ axes }) => entry(axes, axis)) },
    { title: "Fail-side rate", points: pointsOf(checks, ({ axes }) => entry(axes, axis)?.failSide) },
  ].filter(({ points }) => points.some(({ rate }) => rate !== null));
}

/** A check that could not reach the deployment is no change of version. */
export function versionsOf(checks: Check[]): ModelVersion[] {
  return checks
    .flatMap(({ servedModel: model, createdAt: at }, place) => (model === null ? [] : { model, place, at }))
    .filter(({ model }, index, all) => model !== all[index - 1]?.model);
}
