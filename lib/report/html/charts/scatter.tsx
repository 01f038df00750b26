import type { Child } from "hono/jsx";
import { percent } from "../../../base/wording.ts";
import { type Axis, Levels } from "./axis.tsx";
// What the scatter charts share: each point has a number, and a list beside the chart says what it is.

import type { JSX } from "hono/jsx/jsx-runtime";
import type { Tone } from "../../view/blocks.ts";

/** Points that lie on top of one another share a label, so that none is hidden. */
export function labelsOf<Point>(
  points: Point[],
  isNear: (one: Point, other: Point) => boolean,
): { point: Point; numbers: number[] }[] {
  const labels: { point: Point; numbers: number[] }[] = [];
  for (const [index, point] of points.entries()) {
    const shared = labels.find((label) => isNear(label.point, point));
    if (shared) shared.numbers.push(index + 1);
    else labels.push({ point, numbers: [index + 1] });
  }
  return labels;
}

interface ScatterProps<Point> {
  points: Point[];
  described(point: Point): string;
  across: Axis & { title: string; label(tick: number): string };
  /** The vertical axis, which always shows a rate. */
  up: Axis & { title: string };
  children: Child;
}

/** The axes and the list of points. The children draw the points. */
export function Scatter<Point extends { label: string; tone: Tone }>(props: ScatterProps<Point>): JSX.Element {
  const { points, described, across, up, children } = props;
  return (
    <div class="scatter">
      <svg class="plot" role="img" aria-label={points.map((point) => `${point.label}: ${described(point)}`).join(". ")}>
        <Levels axis={up} label={percent} />
        {across.ticks.map((tick) => (
          <text x={across.at(tick)} y="100%" dy="22">
            {across.label(tick)}
          </text>
        ))}
        <text x="50%" y="100%" dy="42">
          {across.title}
        </text>
        <text class="start" x="-38" y="-18">
          {up.title}
        </text>
        {children}
      </svg>
      <ol>
        {points.map((point) => (
          <li class={point.tone}>
            {point.label}
            <small>{described(point)}</small>
          </li>
        ))}
      </ol>
    </div>
  );
}
