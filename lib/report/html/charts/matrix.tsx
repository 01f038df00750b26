import type { JSX } from "hono/jsx/jsx-runtime";
import { whole } from "../../../base/wording.ts";
import { total } from "../../../stats/share.ts";
import type { Matrix as MatrixChart } from "../../view/chart.ts";
import { UnitLink } from "../unit-link.tsx";

/** In per cent. Any deeper, and the figures lose their contrast. */
const DEEPEST_SHADE = 38;

/** A table, so it is its own text alternative. Each cell is shaded by its share of the row. */
export function Matrix({ chart: { labels, counts } }: { chart: MatrixChart }): JSX.Element {
  return (
    <table class="matrix">
      <thead>
        <tr>
          <td />
          {labels.map((label) => (
            <th scope="col">Judged {label}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {counts.map((cells, row) => {
          const inRow = total(cells, ({ count }) => count) || 1;
          return (
            <tr>
              <th scope="row">Trusted {labels[row]}</th>
              {cells.map(({ count, units }, column) => (
                <td
                  class={row === column ? "good" : "bad"}
                  style={`--shade:${Math.round((DEEPEST_SHADE * count) / inRow)}%`}
                >
                  <UnitLink count={{ text: whole(count), units }} />
                </td>
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
