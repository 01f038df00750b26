import type { Excerpt } from "../../analysis/scoring/samples.ts";
import { UNKNOWN } from "../../base/wording.ts";
import type { Chart } from "./chart.ts";
import type { UnitCount } from "./unit-filter.ts";

/** Each is a CSS class in a page, and a colour in a terminal. */
export type Tone = "good" | "bad" | "unsure" | "void";

const TONES = new Map<string, Tone>([
  ["PASS", "good"],
  ["FAIL", "bad"],
  ["CANNOT_PASS", "bad"],
  ["UNDERPOWERED", "unsure"],
  ["UNCONFIRMED", "unsure"],
]);

export const toneOf = (verdict: string): Tone => TONES.get(verdict) ?? "void";

/** Text with a tone is shown as a badge. */
export interface Cell extends UnitCount {
  tone?: Tone;
  /** A second line, which only a page shows. */
  under?: UnitCount;
}

export type TonedCell = Cell & { tone: Tone };

export interface Table {
  kind: "table";
  title: string;
  columns: { heading: string; numeric: boolean }[];
  rows: Cell[][];
}

export interface Item {
  badge?: Cell;
  lead?: string;
  text: string;
  /** Someone else's words, such as a judge's reply. */
  quotes?: string[];
}

export interface Tile {
  label: string;
  value: string;
  note: string;
  tone?: Tone;
}

/** What every format can show. All strings are plain text, which each format escapes in its own way. */
export type PlainBlock =
  | Table
  | { kind: "text"; text: string }
  /** Explains the figures. A terminal has no room for it. */
  | { kind: "note"; text: string }
  /** Lines to copy, which no format wraps or changes. */
  | { kind: "code"; lines: string[] }
  | { kind: "list"; ordered: boolean; items: Item[] }
  | { kind: "tiles"; tiles: Tile[] };

/** Only a page shows these. */
type PageBlock =
  | { kind: "charts"; charts: Chart[] }
  | { kind: "fold"; title: string; blocks: Block[] }
  | { kind: "excerpts"; excerpts: { title: string; excerpt: Excerpt }[] };

export type Block = PlainBlock | PageBlock;

export interface Section {
  title: string;
  blocks: Block[];
}

/** A sentence names a spec's fields in backticks. Splitting on this leaves them at the odd places. */
export const CODE_SPAN = /(?<!`)`([\w .:{}-]+)`(?!`)/;

/** Each helper below gives null when it has nothing to show, and the containers leave that out. */
export type MaybeBlock = Block | null;

export const present = <T>(values: (T | null | undefined)[]): T[] =>
  values.filter((value) => value !== null && value !== undefined);

export const isPlain = (block: Block): block is PlainBlock =>
  block.kind !== "charts" && block.kind !== "fold" && block.kind !== "excerpts";

export const verdictCell = (verdict: string): TonedCell => ({ text: verdict, tone: toneOf(verdict) });

export const text = (words: string | null | undefined): MaybeBlock => (words ? { kind: "text", text: words } : null);

export const note = (words: string): Block => ({ kind: "note", text: words });

export const code = (lines: string[]): Block => ({ kind: "code", lines });

export function list(items: (Item | string | null)[], ordered = false): MaybeBlock {
  const shown = present(items).map((item) => (typeof item === "string" ? { text: item } : item));
  return shown.length > 0 ? { kind: "list", ordered, items: shown } : null;
}

/** A list of named values, without those that are unknown. */
export const facts = (values: Record<string, string | null | undefined>): MaybeBlock =>
  list(Object.entries(values).map(([lead, value]) => (value ? { lead, text: value } : null)));

export function charts(given: (Chart | null)[]): MaybeBlock {
  const shown = present(given);
  return shown.length > 0 ? { kind: "charts", charts: shown } : null;
}

export const excerpts = (shown: { title: string; excerpt: Excerpt }[]): MaybeBlock =>
  shown.length > 0 ? { kind: "excerpts", excerpts: shown } : null;

/** Notes alone are nothing to show: they explain figures that are not there. */
export function section(title: string, given: MaybeBlock[]): Section | null {
  const blocks = present(given);
  return blocks.some(({ kind }) => kind !== "note") ? { title, blocks } : null;
}

export function fold(title: string, given: MaybeBlock[]): MaybeBlock {
  const folded = section(title, given);
  return folded && { kind: "fold", ...folded };
}

export type Columns<Row> = Record<string, (row: Row) => Cell | string | null | undefined>;

const FIGURE = /^[\d+−<–]/;

/** The first column names the rows. Columns that are unknown in every row are left out. */
export function table<Row>(title: string, rows: Row[], columns: Columns<Row>): Table | null {
  const filled = Object.entries(columns)
    .map(([heading, read]) => ({ heading, values: rows.map(read) }))
    .filter(({ values }) => present(values).length > 0)
    .map(({ heading, values }) => ({ heading, cells: values.map((value) => toCell(value ?? UNKNOWN)) }));
  if (filled.length < 2) return null;
  return {
    kind: "table",
    title,
    columns: filled.map(({ heading, cells }, index) => ({
      heading,
      numeric: index > 0 && cells.every((cell) => FIGURE.test(cell.text)),
    })),
    rows: rows.map((_, row) => present(filled.map(({ cells }) => cells[row]))),
  };
}

const toCell = (value: Cell | string): Cell => (typeof value === "string" ? { text: value } : value);

export const LONG_TABLE_ROWS = 12;

export const foldedIfLong = (block: Table | null): MaybeBlock =>
  block && block.rows.length > LONG_TABLE_ROWS ? fold(block.title, [block]) : block;
