import { z } from "zod";
import { opening } from "../../base/wording.ts";
import { count } from "../../stats/share.ts";
import type { Scale } from "../dataset.ts";
import { isMissing, isNumeric, labelKey, usualLabel } from "../label-spellings.ts";
import { cellOf } from "../paths.ts";
import { cellText, isRecord, type Table } from "../table.ts";
import { holdsTurns } from "../texts.ts";
import type { Kind } from "../unit.ts";
import { columnsFor, type Field, isConversationName, sidesFromZero } from "./column-names.ts";

export const mappingSchema = z.object({
  columns: z.record(z.string(), z.string()).describe("For the `columns` option. It is empty where none is needed."),
  recorded: z.array(z.object({ name: z.string(), column: z.string() })).describe("Judges whose verdicts it holds."),
  paths: z.array(z.object({ path: z.string(), example: z.string() })).describe("What its first rows hold."),
});
/** A guess at where a nested file has its fields, for the user to check. */
export type Mapping = z.infer<typeof mappingSchema>;

const SAMPLED_ROWS = 200;
const MOST_PATHS = 500;
const DEEPEST = 7;
const LONGEST_LABEL = 40;

/** Where tools keep what a model said of a row. Such a value is never offered as a trusted label. */
const BY_A_JUDGE = /^(?:outputs\.([^.]+)\.|scores\.([^.]+)|suggestions\.([^.]+)|(predictions)\b|(gradingResult)\.)/;
/** Where they keep what people said. */
const BY_PEOPLE = /^(annotations|responses)\b.*\.(value|choices|selected|rating)$/;
/** Steps that say nothing of what a value means. */
const WRAPPERS = /(\.(\*|raw|value|choices|message))+$/;

interface Leaf {
  path: string;
  /** The last step of the path that says what it holds. */
  name: string;
  values: unknown[];
}

export function findMapping(table: Table, scale?: Scale): Mapping {
  const leaves = leavesOf(table);
  const texts = leaves.filter(({ path, values }) => !BY_A_JUDGE.test(path) && values.every(isText));
  const isPair = Boolean(likeliest("response_a", texts) && likeliest("response_b", texts));
  const kind = isPair ? "pairwise" : scale ? "score" : "passfail";
  const found = textPaths(texts, isPair);
  const isFlat = (path: string): boolean => table.columns.includes(path) && !path.includes(".");
  const recorded = recordedJudges(leaves, kind);
  // A file whose texts are plain columns is left to the usual names, unless those could take a judge for the labels.
  const hasResponse = isPair || found.response !== undefined;
  const isMapped = hasResponse && (!Object.values(found).every(isFlat) || recorded.length > 0);
  const labelField = isPair ? "winner" : "label";
  return {
    columns: isMapped ? { ...found, [labelField]: labelPath(labelField, leaves, kind) ?? "" } : {},
    recorded,
    paths: leaves.map(({ path, values }) => ({ path, example: opening(cellText(values[0]), 50) })),
  };
}

const isText = (value: unknown): boolean => typeof value === "string" || holdsTurns(value);

function leavesOf({ rows }: Table): Leaf[] {
  const sample = rows.slice(0, SAMPLED_ROWS);
  const paths = new Set<string>();
  function visit(value: unknown, path: string, depth: number): void {
    if (paths.size >= MOST_PATHS || depth > DEEPEST) return;
    if (isRecord(value) && !holdsTurns(value)) {
      for (const [key, part] of Object.entries(value)) visit(part, path ? `${path}.${key}` : key, depth + 1);
    } else if (Array.isArray(value) && value.some(isRecord) && !holdsTurns(value)) {
      // Label Studio lists the answers in the order in which they were given, so each is found by its question.
      const stepTo = (item: unknown): string =>
        isRecord(item) && item.from_name ? `[from_name=${item.from_name}]` : ".*";
      for (const item of value) visit(item, path + stepTo(item), depth);
    } else if (path !== "") paths.add(path);
  }
  for (const { cells } of sample) for (const [column, cell] of Object.entries(cells)) visit(cell, column, 1);

  return [...paths].flatMap((path) => {
    const values = sample.map((row) => cellOf(row, path)).filter((value) => cellText(value) !== "");
    return values.length > 0 ? { path, name: path.replace(WRAPPERS, "").split(".").at(-1) ?? "", values } : [];
  });
}

const depthOf = ({ path }: Leaf): number => path.replace(WRAPPERS, "").split(".").length;

/** Among the paths nearest the top that have one of the field's names. */
function likeliest(field: Field, leaves: Leaf[]): string | undefined {
  const [first, second] = sidesFromZero(leaves.map(({ name }) => name)) ?? [];
  const pathOf = (side: string): string | undefined => leaves.find(({ name }) => name === side)?.path;
  if (first && field === "response_a") return pathOf(first);
  if (second && field === "response_b") return pathOf(second);
  const named = leaves.filter(({ name }) => columnsFor(field, [name]).length > 0);
  const leastDepth = Math.min(...named.map(depthOf));
  const nearest = named.filter((leaf) => depthOf(leaf) === leastDepth);
  const names = nearest.map((leaf) => leaf.name);
  const [name] = columnsFor(field, names);
  return nearest.find((leaf) => leaf.name === name)?.path;
}

function textPaths(texts: Leaf[], isPair: boolean): Record<string, string> {
  const fields: Field[] = isPair ? ["prompt", "response_a", "response_b"] : ["prompt", "response"];
  const found = [...fields, "context" as const, "reference" as const].flatMap((field) => {
    const path = likeliest(field, texts);
    return path === undefined ? [] : [[field, path]];
  });
  // A log that has the whole conversation also has an agent's steps in it, which its input and output lack.
  const whole = texts.find(({ path, values }) => isConversationName(path) && values.every(endsInAnswer))?.path;
  return { ...Object.fromEntries(found), ...(whole && !isPair && { prompt: whole, response: whole }) };
}

const endsInAnswer = (turns: unknown): boolean => Array.isArray(turns) && turns.at(-1)?.role === "assistant";

const keysIn = ({ values }: Leaf): string[] =>
  values
    .flat(2)
    .map((value) => labelKey(cellText(value)))
    .filter((key) => !isMissing(key));

/** Most are enough, since a judge misses some rows. */
function holdsLabels(leaf: Leaf, kind: Kind): boolean {
  const keys = keysIn(leaf);
  return count(keys, (key) => usualLabel(key, kind) !== undefined) > keys.length / 2;
}

/** Undefined unless exactly one path could hold the trusted labels. */
function labelPath(field: Field, leaves: Leaf[], kind: Kind): string | undefined {
  const isJudged = leaves.some(({ path }) => BY_A_JUDGE.test(path));
  const candidates = leaves.filter((leaf) => {
    const { path, name } = leaf;
    if (BY_PEOPLE.test(path) && !/\.prediction\b/.test(path)) {
      return keysIn(leaf).every((key) => key.length <= LONGEST_LABEL);
    }
    // A tool that has a judge sums up its verdicts under such names.
    const isSummary = isJudged && /^(score|pass|passed)$/.test(name);
    const isNamed = columnsFor(field, [name]).length > 0 && depthOf(leaf) <= 2 && !BY_A_JUDGE.test(path) && !isSummary;
    return isNamed && (holdsLabels(leaf, kind) || keysIn(leaf).every(isNumeric));
  });
  const readable = candidates.filter((leaf) => holdsLabels(leaf, kind));
  const [only, ...others] = readable.length > 0 ? readable : candidates;
  return others.length === 0 ? only?.path : undefined;
}

/** One column for each judge. A verdict in words comes before a score that happens to be 0 or 1. */
function recordedJudges(leaves: Leaf[], kind: Kind): Mapping["recorded"] {
  const judges = new Map<string, string>();
  const verdicts = leaves.filter((leaf) => holdsLabels(leaf, kind) && !/threshold|token|answer$|id$/i.test(leaf.name));
  const inWords = verdicts.filter((leaf) => !keysIn(leaf).every(isNumeric));
  for (const { path, values } of [...inWords, ...verdicts]) {
    const name = BY_A_JUDGE.exec(path)?.slice(1).find(Boolean);
    if (name === undefined || judges.has(name)) continue;
    judges.set(name, values.some(Array.isArray) ? `${path}.0` : path);
  }
  return Array.from(judges, ([name, column]) => ({ name, column }));
}
