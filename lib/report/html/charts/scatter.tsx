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

export function Key<Point extends { label: string; tone: Tone }>(props: {
  points: Point[];
  described(point: Point): string;
}): JSX.Element {
  return (
    <ol>
      {props.points.map((point) => (
        <li class={point.tone}>
          {point.label}
          <small>{props.described(point)}</small>
        </li>
      ))}
    </ol>
  );
}
