import type { JSX } from "hono/jsx/jsx-runtime";
import { estimate, money, percent } from "../../../base/wording.ts";
import type { CostChart, CostPoint } from "../../view/chart.ts";
import { axisOf } from "./axis.tsx";
import { labelsOf, Scatter } from "./scatter.tsx";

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
    <Scatter
      points={points}
      described={described}
      across={{ ...across, title: "Cost for 1,000 units", label: String }}
      up={{ ...up, title: "Agreement" }}
    >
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
    </Scatter>
  );
}
