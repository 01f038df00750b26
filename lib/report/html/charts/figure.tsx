import type { JSX } from "hono/jsx/jsx-runtime";
import type { Chart } from "../../view/chart.ts";
import { Costs } from "./costs.tsx";
import { Histogram } from "./histogram.tsx";
import { Intervals } from "./intervals.tsx";
import { Matrix } from "./matrix.tsx";
import { Ties } from "./ties.tsx";

function Drawing({ chart }: { chart: Chart }): JSX.Element {
  switch (chart.type) {
    case "intervals":
      return <Intervals chart={chart} />;
    case "ties":
      return <Ties chart={chart} />;
    case "costs":
      return <Costs chart={chart} />;
    case "histogram":
      return <Histogram chart={chart} />;
    case "matrix":
      return <Matrix chart={chart} />;
  }
}

export function Figure({ chart }: { chart: Chart }): JSX.Element {
  return (
    <figure class={["intervals", "ties", "costs"].includes(chart.type) ? "wide" : undefined}>
      <figcaption>{chart.title}</figcaption>
      <Drawing chart={chart} />
    </figure>
  );
}
