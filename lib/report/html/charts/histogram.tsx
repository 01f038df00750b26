import { scaleBand } from "d3-scale";
import type { JSX } from "hono/jsx/jsx-runtime";
import { whole } from "../../../base/wording.ts";
import type { Histogram as HistogramChart } from "../../view/chart.ts";
import { axisOf, Levels } from "./axis.tsx";

const SERIES = ["trusted", "judge"] as const;

/** As many characters as fit under a histogram on a phone. */
const LABEL_ROOM = 36;
/** As many digits as fit side by side above its bars. */
const COUNT_ROOM = 32;

export function Histogram({ chart: { bins, highest } }: { chart: HistogramChart }): JSX.Element {
  // At least 4, so that no tick is a fraction of a unit.
  const up = axisOf(Math.max(4, highest), 0, 4);
  const across = scaleBand(bins.keys(), [0, 100]).padding(0.2);
  const width = across.bandwidth() / SERIES.length;
  const x = (bin: number, bars: number): string => `${((across(bin) ?? 0) + bars * width).toFixed(2)}%`;
  const labelEvery = Math.ceil(bins.map(({ label }) => label).join(" ").length / LABEL_ROOM);
  const isCrowded = bins.length * SERIES.length * whole(highest).length > COUNT_ROOM;
  const words = bins.map(({ label, judge, trusted }) => `Score ${label}: judge ${judge}, trusted ${trusted}`);
  return (
    <div class="histogram" role="img" aria-label={words.join(". ")}>
      <div class="legend">
        <span class="key trusted">Trusted scores</span>
        <span class="key judge">The judge's scores</span>
      </div>
      <svg class="plot" aria-hidden="true">
        <Levels axis={up} label={whole} />
        {bins.map((bin, index) => (
          <>
            {SERIES.map((series, place) => (
              <>
                <rect
                  class={series}
                  x={x(index, place)}
                  y={up.at(bin[series])}
                  width={`${width.toFixed(2)}%`}
                  height={up.between(0, bin[series])}
                />
                {bin[series] > 0 && (
                  <text
                    class={isCrowded ? "count upright" : "count"}
                    x={x(index, place + 0.5)}
                    y={up.at(bin[series])}
                    dy="-4"
                  >
                    {whole(bin[series])}
                  </text>
                )}
              </>
            ))}
            {index % labelEvery === 0 && (
              <text x={x(index, 1)} y="100%" dy="18">
                {bin.label}
              </text>
            )}
          </>
        ))}
      </svg>
    </div>
  );
}
