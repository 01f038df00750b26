import { randomUUID } from "node:crypto";
import { LIMITS } from "../base/limits.ts";
import { type Problem, Refusal } from "../base/refusal.ts";
import { whole } from "../base/wording.ts";

export interface DatasetFile {
  name: string;
  bytes: Uint8Array;
}

export type Cells = Record<string, unknown>;

export interface Row {
  /** Where the user finds it, such as "line 7". */
  place: string;
  /** The file's own cells. Loading never changes them. */
  cells: Cells;
  /** What a published layout makes of those cells. */
  derived?: Cells;
}

/** A file of any format, before its columns mean anything. */
export interface Table {
  columns: string[];
  rows: Row[];
  /** Rows that could not be read at all. They are reported together with the faults found later. */
  problems: Problem[];
  notes: string[];
}

/** Bounds that keep a small file from filling memory. Each is far above what `LIMITS.units` rows need. */
export const BOUNDS = {
  values: 10_000_000,
  columns: 1000,
  depth: 64,
  /** Blank ones included: a spreadsheet may save every row it has. */
  sheetRows: 2 ** 20,
  inflatedBytes: 2 * LIMITS.datasetBytes,
} as const;

export const tooLarge = (fault: string): Refusal =>
  new Refusal("too-large", `The dataset ${fault}. Use a sample of its rows, with only the columns that are needed.`);

export function checkCount(count: number, limit: number, things: string): void {
  if (count > limit) throw tooLarge(`has more than ${whole(limit)} ${things}`);
}

/** Set before a long integer's digits while they pass through `JSON` as a string. No file can hold it. */
export const LONG_MARK = randomUUID();
const MARKED_INTEGER = new RegExp(`"${LONG_MARK}(-?\\d+)"`, "g");

/** A whole number with more digits than a double holds. Unlike a BigInt, it does not make `JSON.stringify` throw. */
export class LongInteger {
  constructor(readonly digits: string) {}

  toJSON(): string {
    return this.digits;
  }
}

export const isRecord = (value: unknown): value is Cells =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** An object or a list is written as JSON, with every digit of its numbers. */
export function cellText(cell: unknown): string {
  if (cell === undefined || cell === null) return "";
  if (typeof cell !== "object") return String(cell);
  if (cell instanceof Date) return cell.toJSON()?.replace(/(T00:00:00)?\.000Z$/, "") ?? "";
  if (cell instanceof LongInteger) return cell.digits;
  return JSON.stringify(cell, markLongInteger).replace(MARKED_INTEGER, "$1");
}

function markLongInteger(this: Cells, key: string, value: unknown): unknown {
  return this[key] instanceof LongInteger ? LONG_MARK + value : value;
}

/** A fault in one row. The loader collects them, so that all are reported at once. */
export class BadRow extends Error {}
