import { entry } from "../base/json.ts";
import { listed, quoted } from "../base/wording.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import { nameKey } from "../dataset/layouts/column-names.ts";
import type { Order, Text, Unit } from "../dataset/unit.ts";

/** As much of a unit as a request can be made from. */
export type Shown = Pick<Unit, "prompt" | "responses"> & Partial<Unit>;

/** What a dataset says about its columns. Without the optional parts, it has only a prompt and responses. */
export type Headers = Pick<DatasetSummary, "kind"> & Partial<Pick<DatasetSummary, "columns" | "kept" | "raters">>;

/** A column that a judge can be shown. */
export interface Column {
  /** The field's name, or the header of a kept column. */
  name: string;
  isKept: boolean;
  /** Where the column belongs to one response of a pair, this names the same column of the other response. */
  twin?: string | undefined;
}

/** Texts come first, because a column that holds one may also serve as the id, cluster or group. */
const FIELD_CELLS: Record<string, (unit: Shown) => Text | undefined> = {
  prompt: ({ prompt }) => prompt,
  response: ({ responses }) => responses[0]?.text,
  response_a: ({ responses }) => responses[0]?.text,
  response_b: ({ responses }) => responses[1]?.text,
  context: ({ context }) => context,
  reference: ({ reference }) => reference,
  model: ({ responses }) => responses[0]?.model,
  model_a: ({ responses }) => responses[0]?.model,
  model_b: ({ responses }) => responses[1]?.model,
  group: ({ group }) => group,
  cluster: ({ cluster }) => cluster,
  id: ({ id }) => id?.replace(/~\d+$/, ""),
};
const FIELD_TWINS: Record<string, string> = {
  response_a: "response_b",
  response_b: "response_a",
  model_a: "model_b",
  model_b: "model_a",
};

export const fieldColumn = (name: string): Column => ({ name, isKept: false, twin: entry(FIELD_TWINS, name) });

export const responseFieldsOf = ({ kind }: Headers): string[] =>
  kind === "pairwise" ? ["response_a", "response_b"] : ["response"];

export const isField = (column: Column, ...fields: string[]): boolean => !column.isKept && fields.includes(column.name);

export const isPromptOrResponse = (column: Column): boolean =>
  isField(column, "prompt", "response", "response_a", "response_b");

/** In a pair's second order, a column that belongs to one response shows what belongs to the other. */
export function cellIn(unit: Shown, { name, isKept, twin = name }: Column, order: Order = 0): Text | undefined {
  const source = order === 0 ? name : twin;
  return isKept ? entry(unit.kept, source) : entry(FIELD_CELLS, source)?.(unit);
}

/** Each column once, with the twins that a pair's second order shows in their place. */
export function withTwins(columns: Column[]): Column[] {
  const all = columns.flatMap((column) =>
    column.twin === undefined ? [column] : [column, { ...column, name: column.twin, twin: column.name }],
  );
  return [...new Map(all.map((column) => [`${column.isKept} ${column.name}`, column])).values()];
}

/** `sourcesA`, `Sources A` and `sources_a` have the same words. */
const wordsIn = (header: string): string[] =>
  (header.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? []).map(nameKey);

/** The words by which two headers differ, as `claude` and `gpt 4` for `claude_reply` and `gpt4_reply`. */
function differenceOf(one: string, other: string): string | undefined {
  const [left, right] = [wordsIn(one), wordsIn(other)];
  while (left.length > 0 && left[0] === right[0]) for (const words of [left, right]) words.shift();
  while (left.length > 0 && left.at(-1) === right.at(-1)) for (const words of [left, right]) words.pop();
  return left.length + right.length > 0 ? [left.join(" "), right.join(" ")].sort().join() : undefined;
}

const NEIGHBOURS = /^(\d+,\d+|[a-z],[a-z])$/;

/** Two kept columns belong to the responses when their headers differ as the responses' do, or by `a` and `b`. */
function twinOf(header: string, { kind, columns = {}, kept = [] }: Headers): string | undefined {
  if (kind !== "pairwise" || columns.chosen !== undefined) return undefined;
  const sides = ["a,b", differenceOf(columns.response_a ?? "", columns.response_b ?? "") ?? "a,b"];
  const siblings = kept.filter((other) => sides.includes(differenceOf(header, other) ?? ""));
  // With a `doc_3` beside them, `doc_1` and `doc_2` are items of a list. The same goes for an `option_c`.
  const isListed = (twin: string): boolean =>
    kept.some((third) => [header, twin].every((side) => NEIGHBOURS.test(differenceOf(side, third) ?? "")));
  return siblings.find((twin) => !isListed(twin));
}

interface Named {
  name: string;
  header: string;
  isKept: boolean;
}

function showable(dataset: Headers): Named[] {
  const { columns = {}, kept = [] } = dataset;
  const always = ["prompt", ...responseFieldsOf(dataset)];
  const fields = Object.keys(FIELD_CELLS).filter((field) => always.includes(field) || Object.hasOwn(columns, field));
  return [
    ...fields.map((name) => ({ name, header: columns[name] ?? name, isKept: false })),
    ...kept.map((name) => ({ name, header: name, isKept: true })),
  ];
}

/** The keys of all the names under which a dataset holds its labels. */
function labelKeys({ columns = {}, kept = [], raters = [] }: Headers): Set<string> {
  const labelled = Object.entries(columns).filter(([field]) => /^(label|winner)|(chosen|rejected)$/.test(field));
  // A label that was derived from several columns has them all as its header.
  const names = labelled.flatMap(([field, header]) => [field, header, ...header.split(", ")]);
  const sided = columns.chosen === undefined ? [] : kept.filter((header) => /chosen|rejected|preferred/i.test(header));
  return new Set([...names, ...raters, ...sided].map(nameKey));
}

/** Finds a column by the file's header or by its field's name. A problem is worded to follow that name. */
export function findColumn(name: string, dataset: Headers): Column | { problem: string } {
  const all = showable(dataset);
  const matching = (spell: (text: string) => string): Named[] =>
    all.filter((column) => [column.name, column.header].some((own) => spell(own) === spell(name)));
  const exact = matching((text) => text);
  const found = exact.length > 0 || nameKey(name) === "" ? exact : matching(nameKey);

  const labels = labelKeys(dataset);
  const givesAway = (text: string): boolean => labels.has(nameKey(text));
  if ([name, ...found.map(({ header }) => header)].some(givesAway)) {
    const advice = dataset.columns?.chosen === undefined ? "" : ". The responses are response_a and response_b";
    return { problem: `would give the trusted label away${advice}` };
  }
  const [first] = found;
  if (!first) {
    const headers = new Set(all.map(({ header }) => header).filter((header) => !givesAway(header)));
    return { problem: `is not a column of the dataset, which has ${listed([...headers].map(quoted), 30)}` };
  }
  const rival = found.find(({ header }) => header !== first.header);
  if (rival) return { problem: `could be the column ${quoted(first.header)} or ${quoted(rival.header)}. Rename one` };
  return first.isKept ? { name: first.name, isKept: true, twin: twinOf(first.name, dataset) } : fieldColumn(first.name);
}

/** For a name that validation has accepted. A stored result is also read without its dataset's columns at hand. */
export function columnNamed(name: string, dataset: Headers): Column {
  const found = findColumn(name, dataset);
  return "problem" in found ? { name, isKept: true } : found;
}
