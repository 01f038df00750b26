import type { Comparison } from "../../analysis/schema/comparison.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { printable, UNKNOWN } from "../../base/wording.ts";
import type { Section } from "../view/blocks.ts";
import {
  type Columns,
  type Item,
  isPlain,
  type MaybeBlock,
  type PlainBlock,
  present,
  table,
  text,
} from "../view/blocks.ts";
import { comparisonView } from "../view/comparisons.ts";
import { briefSections } from "../view/sections.ts";
import type { View } from "../view/verdict.ts";
import { openingOf } from "../view/verdict.ts";
import { terminalTable } from "./table.ts";
import { type Paint, painter, type Style, wrap } from "./text.ts";

export interface TerminalOptions {
  /** The terminal's columns. The text keeps between 60 and 100 of them. */
  width: number;
  colour: boolean;
}

function itemLines({ badge, lead, text, quotes = [] }: Item, marker: string, width: number, paint: Paint): string[] {
  const label = printable(present([badge?.text, lead && `${lead}:`]).join(" "));
  const [first = "", ...rest] = wrap(`${label} ${text}`, width - marker.length);
  const quoted = quotes.flatMap((quote) =>
    wrap(quote, width - marker.length - 2).map((line) => paint("dim", `> ${line}`)),
  );
  const start = paint(label ? (badge?.tone ?? "bold") : undefined, first.slice(0, label.length));
  const indent = " ".repeat(marker.length);
  return [marker + start + first.slice(label.length), ...[...rest, ...quoted].map((line) => indent + line)];
}

function blockText(block: PlainBlock, width: number, paint: Paint): string | null {
  switch (block.kind) {
    case "note":
      return null;
    case "text":
      return wrap(block.text, width).join("\n");
    case "code":
      return block.lines.map((line) => `  ${printable(line)}`).join("\n");
    case "table":
      return terminalTable(block, width, paint);
    case "tiles": {
      const figures = block.tiles.map(({ label, value, note }) => `${label} ${value === UNKNOWN ? note : value}`);
      return wrap(figures.join(" · "), width).join("\n");
    }
    case "list":
      return block.items
        .flatMap((item, index) => itemLines(item, block.ordered ? `${index + 1}. ` : "- ", width, paint))
        .join("\n");
  }
}

const widthOf = ({ width }: TerminalOptions): number => Math.min(100, Math.max(60, width));

export function renderBlocks(given: MaybeBlock[], options: TerminalOptions): string {
  const blocks = present(given).filter(isPlain);
  return present(blocks.map((block) => blockText(block, widthOf(options), painter(options.colour)))).join("\n\n");
}

export function renderSection({ title, blocks }: Section, options: TerminalOptions): string {
  const heading = wrap(title, widthOf(options)).map((line) => painter(options.colour)("bold", line));
  return [...heading, renderBlocks(blocks, options)].join("\n");
}

export function renderView({ opening, sections }: View, options: TerminalOptions): string {
  const { title, details, headline, tone } = opening;
  const width = widthOf(options);
  const paint = painter(options.colour);
  const lines = (text: string, style: Style): string[] => wrap(text, width).map((line) => paint(style, line));
  const about = [title, ...details].flatMap((line) => lines(line, "dim"));
  const top = [...lines(headline, tone).map((line) => paint("bold", line)), "", ...about];
  const body = sections.map((section) => renderSection(section, options));
  return `${[top.join("\n"), ...body].join("\n\n")}\n`;
}

export const renderTerminal = (report: Report, options: TerminalOptions): string =>
  renderView({ opening: openingOf(report), sections: briefSections(report) }, options);

export const renderComparison = (comparison: Comparison, options: TerminalOptions): string =>
  renderView(comparisonView(comparison), options);

/** A table of rows, or a sentence when there are none. */
export const listing =
  <Row>(none: string, columns: Columns<Row>) =>
  (rows: Row[], terminal: TerminalOptions): string =>
    renderBlocks([table("", rows, columns) ?? text(none)], terminal);
