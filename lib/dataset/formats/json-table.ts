import { LIMITS } from "../../base/limits.ts";
import { type Problem, Refusal } from "../../base/refusal.ts";
import { countKnownNames } from "../layouts/column-names.ts";
import {
  BOUNDS,
  type Cells,
  cellText,
  checkCount,
  type DatasetFile,
  isRecord,
  type Row,
  type Table,
} from "../table.ts";
import { holdsTurns } from "../texts.ts";
import { decodeText } from "./decode.ts";
import { BadJson, type Json, parseJson } from "./json.ts";

interface Item {
  place: string;
  value: unknown;
}

/** Reads JSON and JSON Lines, going by the content: each is often saved under the other's extension. */
export function readJsonTable(file: DatasetFile, head: string): Table {
  const problems: Problem[] = [];
  const items = isDocument(file, head) ? itemsOf(readJsonDocument(file)) : readLines(file, problems);

  const columns = new Set<string>();
  const rows: Row[] = [];
  for (const { place, value } of items) {
    if (isRecord(value)) {
      for (const key of Object.keys(value)) checkCount(columns.add(key).size, BOUNDS.columns, "columns");
      rows.push({ place, cells: value });
    } else {
      problems.push({ field: place, message: 'must be an object, such as { "prompt": … }' });
    }
  }
  return { columns: [...columns], rows, problems, notes: [] };
}

export function readJsonDocument(file: DatasetFile): Json {
  try {
    return parseJson([...decodeText(file)].join(""));
  } catch (error) {
    if (!(error instanceof BadJson)) throw error;
    throw new Refusal("invalid", `${file.name} cannot be read.`, [
      { field: `line ${error.line}`, message: error.message },
    ]);
  }
}

interface Line {
  number: number;
  text: string;
}

function isDocument(file: DatasetFile, head: string): boolean {
  if (/^\s*\[/.test(head)) return true;
  const [first, second] = linesOf(file);
  if (!first || !second) return first !== undefined;
  if (/^\{.*\},?$/s.test(first.text)) return false;
  // JSON Lines whose first line is damaged has a whole record on its second.
  return first.text.endsWith("[") || !/^\{.*\}$/s.test(second.text);
}

/** Trimmed lines, without blank ones, comments and the fence around text that was copied from a chat. */
function* linesOf(file: DatasetFile): Generator<Line> {
  let [number, pending, endedInReturn] = [0, "", false];
  function* finish(line: string): Generator<Line> {
    checkCount(++number, BOUNDS.values, "lines");
    const text = line.trim();
    if (text !== "" && !/^(\/\/|```)/.test(text)) yield { number, text };
  }
  for (const chunk of decodeText(file)) {
    const [start = "", ...rest] = (endedInReturn ? chunk.replace(/^\n/, "") : chunk).split(/\r\n?|\n/);
    endedInReturn = chunk.endsWith("\r");
    pending += start;
    for (const piece of rest) {
      yield* finish(pending);
      pending = piece;
    }
  }
  yield* finish(pending);
}

function* readLines(file: DatasetFile, problems: Problem[]): Generator<Item> {
  let [records, values] = [0, 0];
  for (const { number, text } of linesOf(file)) {
    const place = `line ${number}`;
    try {
      const json = parseJson(text.endsWith(",") ? text.slice(0, -1) : text);
      values += json.values;
      yield { place, value: json.value };
    } catch (error) {
      if (!(error instanceof BadJson)) throw error;
      problems.push({ field: place, message: error.message });
    }
    checkCount(values, BOUNDS.values, "values");
    checkCount(++records, LIMITS.units, "rows");
  }
}

function itemsOf({ value, itemLines }: Json): Item[] {
  const records = isRecord(value) ? recordsIn(value) : Array.isArray(value) ? value : [value];
  checkCount(records.length, LIMITS.units, "rows");
  const hasLines = records === value && itemLines.length === records.length;
  return records.map((record, at) => ({
    place: hasLines ? `line ${itemLines[at]} (record ${at + 1})` : `record ${at + 1}`,
    value: record,
  }));
}

/** The layouts of pandas' `to_json`, a list under a key such as `data`, or one record by itself. */
function recordsIn(document: Cells): unknown[] {
  const { columns, data } = document;
  if (Array.isArray(columns) && Array.isArray(data) && data.every(Array.isArray)) {
    checkCount(data.length, LIMITS.units, "rows");
    const names = columns.map(cellText);
    return data.map((values) => Object.fromEntries(values.map((value, at) => [names[at] ?? "", value])));
  }
  const parts = Object.values(document);
  if (parts.some(holdsTurns)) return [document];
  if (parts.every((part) => typeof part === "object" && part !== null)) {
    const isByRow = (part: unknown): boolean => isRecord(part) && countKnownNames(Object.keys(part), {}) >= 2;
    if (isByRow(parts[0]) && parts.every(isRecord)) return parts;
    if (parts.length > 1 && parts.every((part) => Array.isArray(part) === Array.isArray(parts[0]))) {
      if (new Set(parts.map((part) => Object.keys(part).length)).size === 1) return transpose(document);
    }
  }
  if (countKnownNames(Object.keys(document), {}) >= 3) return [document];
  return listOfRows(parts) ?? [document];
}

/** A report holds its rows beside other lists, such as its settings. The rows have the most names of fields. */
function listOfRows(parts: unknown[]): unknown[] | undefined {
  const isList = (part: unknown): part is [Cells] => Array.isArray(part) && isRecord(part[0]);
  const outer = parts.filter(isList);
  if (outer.length === 1) return outer[0];
  const lists = [...outer, ...parts.filter(isRecord).flatMap(Object.values).filter(isList)];
  const [best, next] = lists
    .map((list) => ({ list, known: countKnownNames(Object.keys(list[0]), {}) }))
    .sort((one, other) => other.known - one.known);
  return best && best.known > (next?.known ?? 1) ? best.list : undefined;
}

function transpose(document: Cells): Cells[] {
  const rows = new Map<string, [string, unknown][]>();
  for (const [column, cells] of Object.entries(document)) {
    for (const [index, cell] of Object.entries(cells ?? {})) {
      const row = rows.get(index) ?? [];
      row.push([column, cell]);
      rows.set(index, row);
      checkCount(rows.size, LIMITS.units, "rows");
    }
  }
  return Array.from(rows.values(), (entries) => Object.fromEntries(entries));
}
