import { scaleLinear } from "d3-scale";
import type { JSX } from "hono/jsx/jsx-runtime";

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

/** The vertical axis of a plot: a grid line and a label at each tick. */
export function Levels({ axis, label }: { axis: Axis; label: (tick: number) => string }): JSX.Element {
  return (
    <>
      {axis.ticks.map((tick) => (
        <>
          <line class="grid" x2="100%" y1={axis.at(tick)} y2={axis.at(tick)} />
          <text class="end" x="-10" y={axis.at(tick)} dy=".35em">
            {label(tick)}
          </text>
        </>
      ))}
    </>
  );
}
