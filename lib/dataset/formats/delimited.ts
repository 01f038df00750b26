import { pipeline } from "node:stream/promises";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseSync } from "csv-parse/sync";
import { LIMITS } from "../../base/limits.ts";
import { Refusal } from "../../base/refusal.ts";
import { whole } from "../../base/wording.ts";
import type { DatasetOptions } from "../dataset.ts";
import { BOUNDS, checkCount, type DatasetFile, type Table, tooLarge } from "../table.ts";
import { decodeText } from "./decode.ts";
import { findHeader, type GridRow, HEADER_SEARCH_ROWS, isBlank, tableOfGrid } from "./grid.ts";

const SEPARATORS = [",", ";", "\t", "|"];
const DIALECT: Options = { record_delimiter: ["\r\n", "\n", "\r"], relax_column_count: true, skip_empty_lines: true };

/** Reads CSV and TSV. `head` is the start of the file's text. */
export async function readDelimited(file: DatasetFile, head: string, options: DatasetOptions): Promise<Table> {
  const { separator, padded } = findSeparator(head, options);
  checkSize(file, separator);
  const delimiter = padded ? [`${separator} `, separator] : [separator];

  const strict = await readGrid(file, { delimiter });
  if (strict.badQuoteAt === undefined) return tableOfGrid(strict.grid, options);
  // Typed files and plain TSV leave quotes as they are. That is safe to accept only while no cell spans lines,
  // because a quote that is never closed swallows the rows after it.
  const relaxed = await readGrid(file, { delimiter, relax_quotes: true, raw: true });
  if (relaxed.halfEscapedAt !== undefined) throw misplacedQuote(file, relaxed.halfEscapedAt);
  if (relaxed.badQuoteAt === undefined && !relaxed.spansLines) return tableOfGrid(relaxed.grid, options);
  throw misplacedQuote(file, strict.badQuoteAt);
}

const misplacedQuote = ({ name }: DatasetFile, field: string): Refusal =>
  new Refusal("invalid", `${name} has a misplaced quote.`, [
    { field, message: 'put the whole cell in double quotes, and write each quote inside it as "", never as \\"' },
  ]);

/** A cell that opens with a quote must have been read as CSV defines, or else exactly as it was typed. */
const isHalfEscaped = (value: string, line: string): boolean =>
  value.startsWith('"') &&
  !line.includes(`"${value.replaceAll('"', '""')}"`) &&
  (!line.includes(value) || value.includes('\\"'));

/** The separator that gives the most convincing header. Counting characters would be misled by the prose below. */
function findSeparator(head: string, options: DatasetOptions): { separator: string; padded: boolean } {
  const trials = SEPARATORS.map((separator) => {
    const lenient = { delimiter: separator, relax_quotes: true, skip_records_with_error: true, to: HEADER_SEARCH_ROWS };
    const rows = parseSync(head, { ...DIALECT, ...lenient, skip_records_with_empty_values: true });
    const grid = rows.map((values) => ({ values }));
    const { index, known, width } = findHeader(grid, options);
    const padded = rows[index]?.slice(1).every((name) => name === "" || name.startsWith(" ")) ?? false;
    return { separator, padded, known, width: Math.min(width, rows[0]?.length ?? 0) };
  });
  return trials.reduce((best, trial) => ((trial.known - best.known || trial.width - best.width) > 0 ? trial : best));
}

/** The parser builds a row whole before it can be counted, so separators are counted first. */
function checkSize(file: DatasetFile, separator: string): void {
  let values = 0;
  for (const text of decodeText(file)) {
    for (const mark of [separator, "\n", "\r"]) {
      for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) values++;
    }
    checkCount(values, BOUNDS.values, "separators and line ends");
  }
}

interface Reading {
  grid: GridRow[];
  spansLines: boolean;
  badQuoteAt?: string;
  halfEscapedAt?: string;
}

async function readGrid(file: DatasetFile, dialect: Options): Promise<Reading> {
  const grid: GridRow[] = [];
  let [records, ragged, firstWidth] = [0, 0, 0];
  // The parser's own line count takes a CRLF inside a cell for two lines.
  let breaksInCells = 0;
  let halfEscapedAt: string | undefined;
  const parser = parse({ ...DIALECT, ...dialect, on_record: keep });

  function nextPlace(): string {
    const row = records + parser.info.empty_lines + 1;
    return breaksInCells === 0 ? `line ${row}` : `line ${row + breaksInCells} (row ${row})`;
  }

  function keep(parsed: string[] | { record: string[]; raw: string }): null {
    const values = Array.isArray(parsed) ? parsed : parsed.record;
    if ("raw" in parsed && values.some((value) => isHalfEscaped(value, parsed.raw))) halfEscapedAt ??= nextPlace();
    // The parser's list has room to grow, and a copy has none, which saves a hundred bytes a row.
    if (!isBlank(values)) grid.push({ place: nextPlace(), values: values.slice() });
    for (const value of values) breaksInCells += value.match(/\r\n?|\n/g)?.length ?? 0;
    // The parser is slow on a row whose width is not the first row's, so such rows count even when blank.
    firstWidth ||= values.length;
    if (values.length !== firstWidth) ragged++;
    if (++records > BOUNDS.sheetRows || Math.max(grid.length, ragged) > LIMITS.units + HEADER_SEARCH_ROWS) {
      throw tooLarge(`has more than ${whole(LIMITS.units)} rows`);
    }
    return null;
  }

  try {
    await pipeline(decodeText(file), parser.resume());
    return { grid, spansLines: breaksInCells > 0, halfEscapedAt };
  } catch (error) {
    if (error instanceof CsvError) return { grid: [], spansLines: false, badQuoteAt: nextPlace() };
    throw error;
  }
}
