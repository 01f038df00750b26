import { Refusal } from "../base/refusal.ts";
import { listed, quoted } from "../base/wording.ts";
import type { DatasetOptions } from "./dataset.ts";
import { specLines } from "./dataset.ts";
import type { Label } from "./label.ts";
import { isMissing, isNumeric, labelKey, usualLabel } from "./label-spellings.ts";
import { hasCrossedSides, type Layout } from "./layouts/layout.ts";
import { BadRow, cellOf, cellText, type Row } from "./table.ts";
import type { Kind } from "./unit.ts";

export interface LabelReader {
  /** Null where the row has no label. Throws `BadRow` where it has one that cannot be read. */
  read(row: Row, column: string): Label | null;
  /** What to add to the spec, should a label be unreadable. */
  advice(): string;
  notes: string[];
}

const MENUS = { pairwise: ["a", "b", "tie"], passfail: ["pass", "fail"] };
const USUAL_NUMBERS = { pairwise: ["1", "2"], passfail: ["0", "1"] };

interface Spellings {
  /** What the spec says. It comes before anything else. */
  mapping: Map<string, Label | null>;
  /** What each key means in its usual spelling, where that can be trusted. */
  usual: Map<string, Label | undefined>;
  numbers: string[];
  hasUsualNumbers: boolean;
}

/** What each of a column's keys means, in the light of the others and of the spec's `labels`. */
export function spellingsOf(keys: string[], kind: Kind, fields: Layout["fields"], options: DatasetOptions): Spellings {
  const mapping = mappingOf(kind, options);
  const numbers = keys.filter(isNumeric).sort((a, b) => Number(a) - Number(b));
  const hasUsualNumbers = kind === "score" || areUsual(numbers, kind, mapping);
  // Once the spec gives a usual word or column the opposite meaning, no other usual word can be trusted.
  const isCrossed =
    hasCrossedSides(fields) ||
    (kind !== "score" && [...mapping].some(([key, label]) => !isNumeric(key) && contradicts(key, label, kind)));
  const usualOf = (key: string): Label | undefined => {
    const label = isNumeric(key) && !hasUsualNumbers ? undefined : usualLabel(key, kind);
    return isCrossed && label !== "tie" ? undefined : label;
  };
  return { mapping, usual: new Map(keys.map((key) => [key, usualOf(key)])), numbers, hasUsualNumbers };
}

/** Reads labels in the light of all that `columns` hold: 1 means one thing beside 0 and another beside 2. */
export function labelReader(
  rows: Row[],
  columns: string[],
  { kind, fields }: { kind: Kind; fields: Layout["fields"] },
  options: DatasetOptions,
): LabelReader {
  const cells = new Set(columns.flatMap((column) => rows.map((row) => cellText(cellOf(row, column)))));
  const keys = new Map(Array.from(cells, (cell) => [cell, labelKey(cell)]));
  const { mapping, numbers, hasUsualNumbers, usual } = spellingsOf([...new Set(keys.values())], kind, fields, options);
  const sides = kind === "pairwise" ? [fields.response_a ?? "", fields.response_b ?? ""] : [];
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
    const cell = cellText(cellOf(row, column));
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
    const unknown = [...new Set([...(hasUsualNumbers ? [] : numbers), ...unread])].filter((key) => !mapping.has(key));
    const entries = unknown.slice(0, 12).map((key) => `${quoted(key)}: …`);
    const meanings = `${menu(kind, options)}, or null for no label`;
    const example = specLines(`labels: { ${entries.join(", ")} }`);
    const lines = ` Correct the labels, or say in the spec what each means (${meanings}):${example}`;
    if (kind !== "passfail" || hasUsualNumbers || numbers.length < 2) return lines;
    const scale = specLines(`scale: { min: ${numbers[0]}, max: ${numbers.at(-1)} }`);
    return `${lines}\nIf they are scores, give the lowest and highest possible instead:${scale}`;
  }

  const reading = kind === "pairwise" ? "1 is read as a, and 2 as b" : "1 is read as pass, and 0 as fail";
  const isAssumed = kind !== "score" && hasUsualNumbers && numbers.length > 0;
  return { read, advice, notes: isAssumed ? [`In ${listed(columns, 5)}, ${reading}.`] : [] };
}

/** Beside a 0, a pair's 1 could be either side; and 1 alone could be from either numbering. */
function areUsual(numbers: string[], kind: "pairwise" | "passfail", mapping: Map<string, Label | null>): boolean {
  if ([...mapping.keys()].some(isNumeric)) return false;
  if (kind === "pairwise" && numbers.length === 1) return false;
  return numbers.every((number) => USUAL_NUMBERS[kind].includes(number));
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
  if (kind !== "score") return MENUS[kind].includes(String(label));
  return typeof label === "number" && scale !== undefined && label >= scale.min && label <= scale.max;
}

const menu = (kind: Kind, { scale }: DatasetOptions): string =>
  kind === "score"
    ? `a score from ${scale?.min} to ${scale?.max}`
    : MENUS[kind].join(", ").replace(/, (\w+)$/, " or $1");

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
