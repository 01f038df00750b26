import type { JSX } from "hono/jsx/jsx-runtime";
import { hundredths, percent } from "../../../base/wording.ts";
import { present } from "../../view/blocks.ts";
import type { Guide, IntervalChart, IntervalRow } from "../../view/chart.ts";
import { type Axis, axisOf } from "./axis.tsx";

const MARK_NAMES = {
  bar: "Bar",
  threshold: "Threshold",
  ceiling: "Ceiling",
  coin: "Coin",
  zero: "No difference",
} as const;
const MARKS = Object.keys(MARK_NAMES) as Guide[];

/** Differences get at least five points either way, so that a trifle does not fill the chart. */
function axisFor({ scale, rows }: IntervalChart): Axis {
  if (scale === "rate") return axisOf(0, 1);
  const ends = rows.flatMap(({ estimate }) => estimate?.interval ?? []);
  return axisOf(Math.min(-0.05, ...ends), Math.max(0.05, ...ends));
}

/** A mark's name has its value when that is the same in every row. */
function legendOf(rows: IntervalRow[]): { mark: Guide; text: string }[] {
  return MARKS.flatMap((mark) => {
    const values = new Set(present(rows.map(({ marks }) => marks[mark])));
    const value = values.size === 1 && mark !== "zero" ? ` ${percent([...values][0])}` : "";
    return values.size > 0 ? [{ mark, text: MARK_NAMES[mark] + value }] : [];
  });
}

const Rule = ({ x, style }: { x: string; style: string }): JSX.Element => (
  <line class={style} x1={x} x2={x} y2="100%" />
);

function Track({ row: { estimate, marks }, axis }: { row: IntervalRow; axis: Axis }): JSX.Element {
  return (
    <svg class="track" aria-hidden="true">
      {axis.ticks.map((tick) => (
        <Rule style="grid" x={axis.at(tick)} />
      ))}
      {MARKS.map((mark) => typeof marks[mark] === "number" && <Rule style={mark} x={axis.at(marks[mark])} />)}
      {estimate && (
        <>
          <line class="span" x1={axis.at(estimate.interval[0])} x2={axis.at(estimate.interval[1])} y1="50%" y2="50%" />
          <circle class="dot" cx={axis.at(estimate.value)} cy="50%" r="5.5" />
        </>
      )}
    </svg>
  );
}

export function Intervals({ chart }: { chart: IntervalChart }): JSX.Element {
  const axis = axisFor(chart);
  const legend = legendOf(chart.rows);
  const words = [...chart.rows.map(({ label, figure }) => `${label}: ${figure}`), ...legend.map(({ text }) => text)];
  return (
    <div class="intervals" role="img" aria-label={words.join(". ")}>
      {chart.rows.map((row) => (
        <div class={`row ${row.tone}`}>
          <span class="name">{row.label}</span>
          <Track row={row} axis={axis} />
          <span class="figure">{row.figure}</span>
        </div>
      ))}
      <div class="row">
        <svg class="track" aria-hidden="true">
          {axis.ticks.map((tick) => (
            <text x={axis.at(tick)} y="16">
              {hundredths(tick) + (chart.scale === "rate" ? "%" : "")}
            </text>
          ))}
        </svg>
      </div>
      <div class="legend">
        {legend.map(({ mark, text }) => (
          <span>
            <svg aria-hidden="true">
              <Rule style={mark} x="50%" />
            </svg>
            {text}
          </span>
        ))}
      </div>
    </div>
  );
}
