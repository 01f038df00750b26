import Grid from "cli-table3";
import { printable } from "../../base/wording.ts";
import type { Cell, Table } from "../view/blocks.ts";
import { type Paint, type Style, wrap } from "./text.ts";

const GAP = "  ";

const BORDERS = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const NO_LINES = Object.fromEntries(
  [...BORDERS, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"].map((name) => [name, ""]),
);

const longest = (texts: string[]): number => Math.max(1, ...texts.map((text) => text.length));

interface Column {
  heading: string;
  numeric: boolean;
  cells: Cell[];
}

/** No column takes more than half the line, so that a row's name always fits beside any one column. */
function widthsOf(columns: Column[], width: number, wrapHeadings: boolean): number[] {
  return columns.map(({ heading, cells }) => {
    const texts = [...(wrapHeadings ? heading.split(" ") : [heading]), ...cells.map(({ text }) => printable(text))];
    return Math.min(longest(texts), Math.floor((width - GAP.length) / 2));
  });
}

function drawn(columns: Column[], widths: number[], paint: Paint): string {
  const shaped = columns.map(({ heading, cells }, index) => {
    const lines = (text: string, style: Style | undefined): string =>
      wrap(text, widths[index] ?? 1)
        .map((line) => paint(style, line))
        .join("\n");
    return [
      { content: lines(heading, "dim"), vAlign: "bottom" as const },
      ...cells.map(({ text, tone }) => lines(text, tone)),
    ];
  });
  const grid = new Grid({
    chars: { ...NO_LINES, middle: GAP },
    style: { "padding-left": 0, "padding-right": 0, border: [] },
    colAligns: columns.map(({ numeric }) => (numeric ? "right" : "left")),
  });
  for (const row of shaped[0]?.keys() ?? []) grid.push(shaped.map((column) => column[row]));
  return grid.toString().replace(/ +$/gm, "");
}

/** Makes room by wrapping the headings, and then by splitting the table in two. A figure is never broken. */
function fitted(columns: Column[], width: number, paint: Paint): string {
  const widths = [false, true]
    .map((wrapHeadings) => widthsOf(columns, width, wrapHeadings))
    .find((sizes) => sizes.reduce((sum, size) => sum + GAP.length + size) <= width);
  if (widths) return drawn(columns, widths, paint);
  const middle = Math.floor(columns.length / 2) + 1;
  const halves = [columns.slice(0, middle), [...columns.slice(0, 1), ...columns.slice(middle)]];
  return halves.map((half) => fitted(half, width, paint)).join("\n\n");
}

export function terminalTable({ columns, rows }: Table, width: number, paint: Paint): string {
  const filled = columns.map((column, index) => ({ ...column, cells: rows.flatMap((row) => row[index] ?? []) }));
  return fitted(filled, width, paint);
}
