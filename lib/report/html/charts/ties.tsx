import type { JSX } from "hono/jsx/jsx-runtime";
import { hundredths, percent } from "../../../base/wording.ts";
import type { TieChart, TiePoint } from "../../view/chart.ts";
import { Levels } from "./levels.tsx";
import { axisOf } from "./scale.ts";
import { Key, labelsOf } from "./scatter.tsx";

const across = axisOf(0, 1);
const up = axisOf(1, 0);

/** q² + (1 − q)² is a parabola, so one quadratic Bézier segment draws it exactly. */
const CONTENT_BLIND_CURVE = "M0 0Q.5 1 1 0";

const described = ({ slotARate, tieRate, contentBlindRate }: TiePoint): string =>
  `slot A ${percent(slotARate)}, ties ${percent(tieRate)}, ${percent(contentBlindRate)} if blind`;

/** About the size of a dot and its number. */
const NEAR = 0.05;

const isNear = (one: TiePoint, other: TiePoint): boolean =>
  Math.hypot(other.slotARate - one.slotARate, other.tieRate - one.tieRate) < NEAR;

export function Ties({ chart: { points } }: { chart: TieChart }): JSX.Element {
  return (
    <div class="scatter">
      <svg class="plot" role="img" aria-label={points.map((point) => `${point.label}: ${described(point)}`).join(". ")}>
        <Levels axis={up} label={(tick) => `${hundredths(tick)}%`} />
        {across.ticks.map((tick) => (
          <text x={across.at(tick)} y="100%" dy="22">{`${hundredths(tick)}%`}</text>
        ))}
        <text x="50%" y="100%" dy="42">
          Picks of slot A
        </text>
        <text class="start" x="-38" y="-18">
          Ties
        </text>
        <text class="curve-name" x="50%" y="28%">
          Content-blind curve
        </text>
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          <path class="curve" d={CONTENT_BLIND_CURVE} />
        </svg>
        {points.map(({ slotARate, tieRate, contentBlindRate, tone }) => {
          const x = across.at(slotARate);
          return <line class={`drop ${tone}`} x1={x} x2={x} y1={up.at(contentBlindRate)} y2={up.at(tieRate)} />;
        })}
        {points.map(({ slotARate, tieRate, tone }) => (
          <circle class={`dot ${tone}`} cx={across.at(slotARate)} cy={up.at(tieRate)} r="5.5" />
        ))}
        {labelsOf(points, isNear).map(({ point: { slotARate, tieRate }, numbers }) => (
          <text class="number" x={across.at(slotARate)} y={up.at(tieRate)} dy={tieRate < NEAR * 2 ? -11 : 20}>
            {numbers.join(", ")}
          </text>
        ))}
      </svg>
      <Key points={points} described={described} />
    </div>
  );
}
