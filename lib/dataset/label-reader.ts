import { Refusal } from "../base/refusal.ts";
import { listed, quoted } from "../base/wording.ts";
import type { DatasetOptions } from "./dataset.ts";
import { specLines } from "./dataset.ts";
import { jsonIn } from "./formats/json.ts";
import { decisionsIn, type Label, majorityLabel } from "./label.ts";
import { isMissing, isNumeric, labelKey, usualLabel } from "./label-spellings.ts";
import { sidesFromZero } from "./layouts/column-names.ts";
import { hasCrossedSides, type Layout, sideNamesOf } from "./layouts/layout.ts";
import { cellOf } from "./paths.ts";
import { BadRow, cellText, type Row } from "./table.ts";
import type { Kind } from "./unit.ts";

export interface LabelReader {
  /** Null where the row has no label. Throws `BadRow` where it has one that cannot be read. */
  read(row: Row, column: string): Label | null;
  /** What to add to the spec, should a label be unreadable. */
  advice(): string;
  notes: string[];
}

/** A way of writing labels as numbers. */
interface Numbering {
  meaning(number: number): Label;
  /** For the summary, where the reading is an assumption. */
  note?: string;
}

interface Spellings {
  /** What the spec says. It comes before anything else. */
  mapping: Map<string, Label | null>;
  /** What each key means in its usual spelling, where that can be trusted. */
  usual: Map<string, Label | undefined>;
  numbers: string[];
  /** Undefined where the numbers could mean more than one thing. */
  numbering: Numbering | undefined;
}

/** What each of a column's keys means, in the light of the others and of the spec's `labels`. */
export function spellingsOf(keys: string[], kind: Kind, fields: Layout["fields"], options: DatasetOptions): Spellings {
  const mapping = mappingOf(kind, options);
  const numbers = keys.filter(isNumeric).sort((a, b) => Number(a) - Number(b));
  const isMapped = kind !== "score" && [...mapping.keys()].some(isNumeric);
  const numbering = isMapped ? undefined : numberingOf(numbers.map(Number), kind, fields);
  // Once the spec gives a usual word or column the opposite meaning, no other usual word can be trusted.
  const isReversed =
    kind !== "score" && [...mapping].some(([key, label]) => !isNumeric(key) && contradicts(key, label, kind));
  const isCrossed = isReversed || hasCrossedSides(fields);
  const usualOf = (key: string): Label | undefined => {
    if (isNumeric(key)) return isReversed ? undefined : numbering?.meaning(Number(key));
    const label = usualLabel(key, kind);
    // Where the sides are counted from 0, only a word with a number in it is unclear.
    const isClear = !isCrossed || label === "tie" || (!isReversed && countsFromZero(fields) && !/\d/.test(key));
    return isClear ? label : undefined;
  };
  return { mapping, usual: new Map(keys.map((key) => [key, usualOf(key)])), numbers, numbering };
}

/** Reads labels in the light of all that `columns` hold: 1 means one thing beside 0 and another beside 2. */
export function labelReader(
  rows: Row[],
  columns: string[],
  { kind, fields }: { kind: Kind; fields: Layout["fields"] },
  options: DatasetOptions,
): LabelReader {
  const cells = new Set(columns.flatMap((column) => rows.flatMap((row) => votesIn(cellOf(row, column)))));
  const keys = new Map(Array.from(cells, (cell) => [cell, labelKey(cell)]));
  const { mapping, numbers, numbering, usual } = spellingsOf([...new Set(keys.values())], kind, fields, options);
  const sides = kind === "pairwise" ? sideNamesOf(fields) : [];
  const sideKeys = sides.map(labelKey);
  const unread = new Set<string>();

  function meaning(key: string, row: Row): Label | null | undefined {
    if (mapping.has(key)) return mapping.get(key);
    if (isMissing(key)) return null;
    if (kind !== "pairwise" || isNumeric(key)) return usual.get(key);
    const models = [fields.model_a, fields.model_b].map((column) => labelKey(cellText(cellOf(row, column))));
    const readings = new Set([usual.get(key), sideNamed(key, sideKeys), sideNamed(key, models)].filter(Boolean));
    return readings.size === 1 ? [...readings][0] : undefined;
  }

  function read(row: Row, column: string): Label | null {
    return majorityLabel(votesIn(cellOf(row, column)).map((cell) => readOne(cell, row, column))) ?? null;
  }

  function readOne(cell: string, row: Row, column: string): Label | null {
    const key = keys.get(cell) ?? labelKey(cell);
    const label = meaning(key, row);
    if (label !== undefined && (label === null || fits(label, kind, options))) return label;
    unread.add(key);
    const isUnclear = kind !== "score" && (isNumeric(key) || usualLabel(key, kind) !== undefined);
    const fault = isUnclear ? "could mean more than one thing" : `is not ${menu(kind, options)}`;
    throw new BadRow(`${column} is ${quoted(cell)}, which ${fault}`);
  }

  function advice(): string {
    if (unread.size === 0) return "";
    const unknown = [...new Set([...(numbering ? [] : numbers), ...unread])].filter((key) => !mapping.has(key));
    const entries = unknown.slice(0, 12).map((key) => `${quoted(key)}: …`);
    const meanings = `${menu(kind, options)}, or null for no label`;
    const example = specLines(`labels: { ${entries.join(", ")} }`);
    const lines = ` Correct the labels, or say in the spec what each means (${meanings}):${example}`;
    if (kind !== "passfail" || numbering || numbers.length < 2) return lines;
    const scale = specLines(`scale: { min: ${numbers[0]}, max: ${numbers.at(-1)} }`);
    return `${lines}\nIf they are scores, give the lowest and highest possible instead:${scale}`;
  }

  const note = numbers.length > 0 ? numbering?.note : undefined;
  return { read, advice, notes: note ? [`In ${listed(columns, 5)}, ${note}.`] : [] };
}

/** A cell holds one label, or a list with one from each rater. */
function votesIn(cell: unknown): string[] {
  const value = typeof cell === "string" ? jsonIn(cell) : cell;
  return Array.isArray(value) ? value.flat().map(cellText) : [cellText(cell)];
}

const countsFromZero = (fields: Layout["fields"]): boolean =>
  sidesFromZero(sideNamesOf(fields))?.[0] === sideNamesOf(fields)[0];

function numberingOf(numbers: number[], kind: Kind, fields: Layout["fields"]): Numbering | undefined {
  if (kind === "score") return { meaning: (score) => score };
  const areBinary = numbers.every((number) => number === 0 || number === 1);
  if (kind === "passfail") {
    return areBinary ? { meaning: (n) => (n ? "pass" : "fail"), note: "1 is read as pass, and 0 as fail" } : undefined;
  }
  if (countsFromZero(fields)) {
    return areBinary ? { meaning: (n) => (n ? "b" : "a"), note: "0 is read as a, and 1 as b" } : undefined;
  }
  // Beside a 0, a pair's 1 could be either side; and 1 alone could be from either numbering.
  if (hasCrossedSides(fields) || numbers.length === 1 || numbers.some((n) => n < 1 || n > 2)) return undefined;
  const note = numbers.every(Number.isInteger)
    ? "1 is read as a, and 2 as b"
    : "a number under 1.5 is read as a, one over it as b, and 1.5 as a tie";
  return { meaning: (n) => (n === 1.5 ? "tie" : n < 1.5 ? "a" : "b"), note };
}

function contradicts(key: string, label: Label | null, kind: Kind): boolean {
  const usual = usualLabel(key, kind);
  return label !== null && usual !== undefined && usual !== "tie" && usual !== label;
}

function sideNamed(key: string, [a, b]: string[]): Label | undefined {
  if (a === b) return undefined;
  return key === a ? "a" : key === b ? "b" : undefined;
}

function fits(label: Label, kind: Kind, { scale }: DatasetOptions): boolean {
  if (kind !== "score") return decisionsIn(kind).some((decision) => decision === label);
  return typeof label === "number" && scale !== undefined && label >= scale.min && label <= scale.max;
}

const menu = (kind: Kind, { scale }: DatasetOptions): string =>
  kind === "score"
    ? `a score from ${scale?.min} to ${scale?.max}`
    : decisionsIn(kind)
        .join(", ")
        .replace(/, (\w+)$/, " or $1");

function mappingOf(kind: Kind, options: DatasetOptions): Map<string, Label | null> {
  const mapping = new Map<string, Label | null>();
  const problems = Object.entries(options.labels ?? {}).flatMap(([name, label]) => {
    const field = `dataset.labels.${name}`;
    const earlier = mapping.get(labelKey(name));
    mapping.set(labelKey(name), label);
    if (earlier !== undefined && earlier !== label) return [{ field, message: "is given two meanings" }];
    if (label === null || fits(label, kind, options)) return [];
    const hint = kind === "passfail" && typeof label === "number" ? "; scores need dataset.scale" : "";
    return [{ field, message: `must be ${menu(kind, options)}${hint}` }];
  });
  if (problems.length > 0) throw new Refusal("invalid", "The spec's labels do not suit this dataset.", problems);
  return mapping;
}
