import { scaleLinear } from "d3-scale";
import type { JSX } from "hono/jsx/jsx-runtime";
import { moment, percent } from "../base/wording.ts";
import type { Check } from "../monitor/monitor.ts";
import { type Axis, axisOf, Levels } from "../report/html/charts/axis.tsx";
import { present } from "../report/view/blocks.ts";
import { type HistoryPoint, type Marker, type ModelVersion, type Series, seriesOf, versionsOf } from "./history.ts";

/** Each has a shape of its own, so that none is known by colour alone. */
const MARKS: Record<Marker, { name: string; shape: string }> = {
  measured: { name: "Baseline measured", shape: "M-4.5-4.5h9v9h-9z" },
  check: { name: "Check", shape: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0" },
  alarm: { name: "Drift", shape: "M-6.5-4.5h13L0 7z" },
  trial: { name: "Prompt trial", shape: "M0-5 5 0 0 5-5 0z" },
  invalid: { name: "No valid result", shape: "M-3.5-3.5l7 7m0-7-7 7" },
};

/** Keeps the marks off the edges, and lets the zone under the threshold show. */
const MARGIN = 0.02;

const describe = ({ at, mark, rate, baseline }: HistoryPoint): string =>
  `${moment(at)}: ${MARKS[mark].name}${rate === null ? "" : `, ${percent(rate)} (baseline ${percent(baseline)})`}`;

function levelsFor(points: HistoryPoint[], threshold: number): Axis {
  const values = present(points.flatMap(({ rate, baseline }) => [rate, baseline, baseline && baseline - threshold]));
  return axisOf(Math.min(1, Math.max(...values) + MARGIN), Math.max(0, Math.min(...values) - MARGIN), 4);
}

/** Runs of checks that share a baseline, as places from and to. */
function stepsOf(points: HistoryPoint[]): { from: number; to: number; baseline: number }[] {
  return points
    .flatMap(({ baseline }, from) =>
      baseline === null || baseline === points[from - 1]?.baseline ? [] : { from, baseline },
    )
    .map((step, index, all) => ({ ...step, to: all[index + 1]?.from ?? points.length }));
}

interface PlotProps {
  series: Series;
  versions: ModelVersion[];
  threshold: number;
}

/**
 * As in a control chart, checks are evenly spaced. On a scale of time, an alarm and the trials that follow it
 * within the hour would hide one another.
 */
function Plot({ series: { title, points }, versions, threshold }: PlotProps): JSX.Element {
  const up = levelsFor(points, threshold);
  const across = scaleLinear([0, points.length], [0, 100]);
  const x = (place: number): string => `${across(place).toFixed(2)}%`;
  const steps = stepsOf(points).map((step) => ({ ...step, limit: Math.max(0, step.baseline - threshold) }));
  const trend = points.flatMap(({ mark, rate }, place) =>
    rate === null || mark === "trial" ? [] : { x: x(place + 0.5), y: up.at(rate) },
  );
  const last = points.length - 1;
  const dated = new Set(last < 4 ? [0, last] : [0, Math.floor(last / 2), last]);
  return (
    <div role="img" aria-label={[title, ...points.map(describe)].join(". ")}>
      <p class="note">{title}</p>
      <svg class="plot" aria-hidden="true">
        {steps.map(({ from, to, limit }) => (
          <rect
            class="below"
            x={x(from)}
            width={x(to - from)}
            y={up.at(limit)}
            height={up.between(limit, Math.min(...up.ticks))}
          />
        ))}
        <Levels axis={up} label={percent} />
        {steps.map(({ from, to, baseline, limit }) => (
          <>
            <line class="baseline" x1={x(from)} x2={x(to)} y1={up.at(baseline)} y2={up.at(baseline)} />
            <line class="threshold" x1={x(from)} x2={x(to)} y1={up.at(limit)} y2={up.at(limit)} />
          </>
        ))}
        {versions.map(({ place }, index) => (
          <>
            <line class="version" x1={x(place)} x2={x(place)} y1="-8" y2="100%" />
            <text class="number" x={x(place)} y="-12">
              {index + 1}
            </text>
          </>
        ))}
        {trend.slice(1).map((to, index) => (
          <line class="trend" x1={trend[index]?.x} y1={trend[index]?.y} x2={to.x} y2={to.y} />
        ))}
        {points.map((point, place) => (
          <svg x={x(place + 0.5)} y={point.rate === null ? "100%" : up.at(point.rate)}>
            <title>{describe(point)}</title>
            {/* A check with no result goes under the plot: it has no rate, least of all a low one. */}
            <path
              class={point.mark}
              d={MARKS[point.mark].shape}
              transform={point.rate === null ? "translate(0 14)" : undefined}
            />
          </svg>
        ))}
        {[...dated].map((place) => (
          <text x={x(place + 0.5)} y="100%" dy="36">
            {points[place]?.at.slice(0, 10)}
          </text>
        ))}
      </svg>
    </div>
  );
}

function Legend({ series, versions }: { series: Series[]; versions: ModelVersion[] }): JSX.Element {
  const used = new Set<string>(series.flatMap(({ points }) => points.map(({ mark }) => mark)));
  const keys = [
    { style: "baseline", name: "Baseline", shape: "M-8 0h16" },
    { style: "threshold", name: "Threshold", shape: "M-8 0h16" },
    ...Object.entries(MARKS).flatMap(([style, mark]) => (used.has(style) ? { style, ...mark } : [])),
  ];
  return (
    <>
      <div class="legend">
        {keys.map(({ style, name, shape }) => (
          <span>
            <svg aria-hidden="true" viewBox="-8 -7 16 14">
              <path class={style} d={shape} />
            </svg>
            {name}
          </span>
        ))}
      </div>
      <div class="legend">
        {versions.map(({ model, at }, index) => (
          <span>
            <b>Model {index + 1}:</b> <bdi>{model}</bdi>, <span class="detail">from {at.slice(0, 10)}</span>
          </span>
        ))}
      </div>
    </>
  );
}

/** `checks` are oldest first. */
export function HistoryChart(props: { checks: Check[]; axis: string; threshold: number }): JSX.Element | null {
  const { checks, axis, threshold } = props;
  const [series, versions] = [seriesOf(checks, axis), versionsOf(checks)];
  if (series.length === 0) return null;
  return (
    <figure class="history">
      <figcaption>Axis: {axis}</figcaption>
      <div class="panels">
        {series.map((one) => (
          <Plot series={one} versions={versions} threshold={threshold} />
        ))}
      </div>
      <Legend series={series} versions={versions} />
    </figure>
  );
}
