import { LIMITS } from "../../base/limits.ts";
import { counted } from "../../base/wording.ts";
import type { DatasetOptions } from "../dataset.ts";
import { countKnownNames, nameKey } from "../layouts/column-names.ts";
import { BOUNDS, cellText, checkCount, type Table } from "../table.ts";
import { jsonIn } from "./json.ts";

/** A row of a spreadsheet, with the header not yet found. */
export interface GridRow {
  place: string;
  values: unknown[];
}

export const HEADER_SEARCH_ROWS = 50;

const isFilled = (value: unknown): boolean => cellText(value).trim() !== "";

/** The fence around a table that was copied from a chat is as good as blank. */
export const isBlank = (values: unknown[]): boolean =>
  !values.some(isFilled) || (values.length === 1 && /^```\w*$/.test(cellText(values[0])));

interface Header {
  index: number;
  /** How many of its cells name a field. */
  known: number;
  width: number;
}

/** The row with the most known names, or else the widest: titles and export details may stand above it. */
export function findHeader(rows: Pick<GridRow, "values">[], options: DatasetOptions): Header {
  const candidates = rows.slice(0, HEADER_SEARCH_ROWS).map(({ values }, index) => {
    const names = values.slice(0, BOUNDS.columns).filter(isFilled).map(cellText);
    return { index, known: countKnownNames(names, options), width: names.length };
  });
  const [named] = candidates.toSorted((a, b) => b.known - a.known);
  const [widest] = candidates.toSorted((a, b) => b.width - a.width);
  return (named && named.known >= 2 ? named : widest) ?? { index: 0, known: 0, width: 0 };
}

const jsonStringIn = (cell: unknown): unknown =>
  typeof cell === "string" && cell.startsWith('"') ? jsonIn(cell) : undefined;

/**
 * Langfuse writes every cell as JSON, and a missing value as `""`. Its ids give that away: a response may well be in
 * quotes, but an id is not.
 */
function decodeIfJson(names: string[], body: GridRow[]): void {
  const holdsJsonIds = (name: string, at: number): boolean =>
    /^(|trace|session)id$/.test(nameKey(name)) && body.every(({ values }) => jsonStringIn(values[at]) !== undefined);
  if (!names.some(holdsJsonIds)) return;
  for (const row of body) row.values = row.values.map((cell) => jsonStringIn(cell) ?? cell);
}

/** Takes rows that are not blank. */
export function tableOfGrid(grid: GridRow[], options: DatasetOptions): Table {
  const { index } = findHeader(grid, options);
  const header = grid[index];
  const names = header?.values.map((value) => cellText(value).trim()) ?? [];
  const table: Table = { columns: names.filter(Boolean), rows: [], problems: [], notes: [] };
  checkCount(table.columns.length, BOUNDS.columns, "columns");
  checkCount(grid.length - index - 1, LIMITS.units, "rows");
  if (index > 0) table.notes.push(`The header is on ${header?.place}; ${counted(index, "row")} above it left out.`);

  const body = grid.slice(index + 1);
  decodeIfJson(names, body);
  // An extra empty cell is harmless only if every row has it. Otherwise a separator in a text has pushed it there.
  const narrowest = body.reduce((least, { values }) => Math.min(least, values.length), Number.POSITIVE_INFINITY);
  for (const { place, values } of body) {
    if (values.length > Math.max(names.length, narrowest) || values.slice(names.length).some(isFilled)) {
      const message = `has ${values.length} cells for ${names.length} columns: quote text that holds a separator`;
      table.problems.push({ field: place, message });
    } else {
      table.rows.push({ place, cells: Object.fromEntries(values.map((value, at) => [names[at] ?? "", value])) });
    }
  }
  return table;
}
