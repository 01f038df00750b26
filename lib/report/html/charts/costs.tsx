import type { JSX } from "hono/jsx/jsx-runtime";
import { estimate, hundredths, money, percent } from "../../../base/wording.ts";
import type { CostChart, CostPoint } from "../../view/chart.ts";
import { Levels } from "./levels.tsx";
import { axisOf } from "./scale.ts";
import { Key, labelsOf } from "./scatter.tsx";

const described = (point: CostPoint): string => `${estimate(point)}, ${money(point.money)} for 1,000 units`;

/** As a share of the chart. */
const NEAR = 0.05;

export function Costs({ chart: { points, bar } }: { chart: CostChart }): JSX.Element {
  const dearest = Math.max(...points.map((point) => point.money)) || 1;
  const lowest = Math.min(bar ?? 1, ...points.map(({ interval }) => interval[0]));
  const [across, up] = [axisOf(0, dearest, 4), axisOf(1, lowest)];
  const distance = (one: CostPoint, other: CostPoint): number =>
    Math.hypot((one.money - other.money) / dearest, (one.rate - other.rate) / (1 - lowest));
  return (
    <div class="scatter">
      <svg class="plot" role="img" aria-label={points.map((point) => `${point.label}: ${described(point)}`).join(". ")}>
        <Levels axis={up} label={(tick) => `${hundredths(tick)}%`} />
        {across.ticks.map((tick) => (
          <text x={across.at(tick)} y="100%" dy="22">
            {money(tick)}
          </text>
        ))}
        <text x="50%" y="100%" dy="42">
          Cost for 1,000 units
        </text>
        <text class="start" x="-38" y="-18">
          Agreement
        </text>
        {bar !== null && (
          <>
            <line class="bar" x2="100%" y1={up.at(bar)} y2={up.at(bar)} />
            <text x="50%" y={up.at(bar)} dy="15">{`Bar ${percent(bar)}`}</text>
          </>
        )}
        {points.map(({ money, rate, interval, tone }) => (
          <g class={tone}>
            <line
              class="span"
              x1={across.at(money)}
              x2={across.at(money)}
              y1={up.at(interval[0])}
              y2={up.at(interval[1])}
            />
            <circle class="dot" cx={across.at(money)} cy={up.at(rate)} r="5.5" />
          </g>
        ))}
        {labelsOf(points, (one, other) => distance(one, other) < NEAR).map(({ point, numbers }) => (
          <text class="number start" x={across.at(point.money)} y={up.at(point.rate)} dx="8" dy="4">
            {numbers.join(", ")}
          </text>
        ))}
      </svg>
      <Key points={points} described={described} />
    </div>
  );
}
