import { scaleLinear } from "d3-scale";

export interface Axis {
  ticks: number[];
  /** As a share of the chart, so that a chart can stretch while its text keeps its size. */
  at: (value: number) => string;
  /** The length from one value to another. */
  between: (from: number, to: number) => string;
}

/** Runs from `start` at the left or top, and is widened to round numbers. */
export function axisOf(start: number, end: number, tickCount = 5): Axis {
  const scale = scaleLinear([start, end], [0, 100]).nice(tickCount);
  const share = (value: number): string => `${Number(value.toFixed(2))}%`;
  return {
    ticks: scale.ticks(tickCount),
    at: (value) => share(scale(value)),
    between: (from, to) => share(Math.abs(scale(to) - scale(from))),
  };
}
