import type { JSX } from "hono/jsx/jsx-runtime";
import { percent } from "../../../base/wording.ts";
import type { TieChart, TiePoint } from "../../view/chart.ts";
import { axisOf } from "./axis.tsx";
import { labelsOf, Scatter } from "./scatter.tsx";

const across = { ...axisOf(0, 1), title: "Picks of slot A", label: percent };
const up = { ...axisOf(1, 0), title: "Ties" };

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
    <Scatter points={points} described={described} across={across} up={up}>
      <text x="50%" y="28%">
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
    </Scatter>
  );
}
