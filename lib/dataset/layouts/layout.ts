import { closest } from "fastest-levenshtein";
import { LIMITS } from "../../base/limits.ts";
import { type Problem, Refusal } from "../../base/refusal.ts";
import { listed, quoted } from "../../base/wording.ts";
import type { DatasetOptions } from "../dataset.ts";
import { specLines } from "../dataset.ts";
import { usualLabel } from "../label-spellings.ts";
import { checkCount } from "../table.ts";
import {
  axisNameOf,
  columnsFor,
  FIELDS,
  type Field,
  isConversationName,
  isRaterName,
  nameKey,
  namesTheRater,
  sidesFromZero,
} from "./column-names.ts";

/** Two responses and a winner; a chosen and a rejected response; or one response and its label. */
export type Form = "pair" | "preference" | "single";

/** Which column holds what. */
export interface Layout {
  form: Form;
  fields: Partial<Record<Field, string>>;
  /** Axis → column, with `overall` first. */
  labels: Map<string, string>;
  swappedLabels: Map<string, string>;
  /** The columns that each hold one rater's labels. */
  raters: string[];
  /** No row has a settled label, so the raters' majority is the label. */
  isSettledByRaters: boolean;
  /** The column that names each row's rater, where a file has a row for each. */
  raterColumn: string | undefined;
  /** The name as the option spells it → column. */
  kept: Map<string, string>;
  unused: string[];
}

const FORMS: Record<Form, { responses: Field[]; others: Field[] }> = {
  pair: { responses: ["response_a", "response_b"], others: ["winner", "winner_swapped", "model_a", "model_b"] },
  preference: { responses: ["chosen", "rejected"], others: ["model_chosen", "model_rejected"] },
  single: { responses: ["response"], others: ["label"] },
};
const COMMON: Field[] = ["prompt", "context", "reference", "model", "id", "cluster", "group"];
/** Where several columns could hold one of these, the likeliest is taken. For any other field the user is asked. */
const DESCRIPTIVE: Set<string> = new Set<Field>(["id", "cluster", "group", "model", "model_a", "model_b"]);

export const responseFields = (form: Form): Field[] => FORMS[form].responses;

/** What the file calls a pair's sides. Of two paths, these are the names in which they differ. */
export function sideNamesOf({ response_a = "", response_b = "" }: Layout["fields"]): [string, string] {
  const ownName = (path: string, other: string): string =>
    path.split(".").findLast((step) => /\p{L}/u.test(step) && !other.split(".").includes(step)) ?? path;
  return [ownName(response_a, response_b), ownName(response_b, response_a)];
}

/** True when a response's column is named for the other side, as when `response_1` follows `response_0`. */
export function hasCrossedSides(fields: Layout["fields"]): boolean {
  const [a, b] = sideNamesOf(fields);
  return usualLabel(a, "pairwise") === "b" || usualLabel(b, "pairwise") === "a";
}

export function layoutOf(columns: string[], options: DatasetOptions): Layout {
  const problems: Problem[] = [];
  const locate = (name: string, field: string): string => {
    const exact = columns.filter((column) => column === name);
    const found = exact.length > 0 ? exact : columns.filter((column) => nameKey(column) === nameKey(name));
    if (found.length > 1)
      problems.push({ field, message: `the file has ${found.length} columns named ${quoted(name)}` });
    if (found.length === 0) {
      const longer = columns.filter((column) => nameKey(column).includes(nameKey(name)));
      const nearest = quoted(closest(name, longer.length > 0 ? longer : columns) ?? "");
      problems.push({ field, message: `the file has no column or path ${quoted(name)}. The nearest is ${nearest}` });
    }
    return found[0] ?? name;
  };
  const { rater, ...named } = options.columns ?? {};
  const mapped = new Map(
    Object.entries(named).map(([field, name]) => [field, name && locate(name, `dataset.columns.${field}`)]),
  );
  const raterColumn =
    rater === undefined ? columns.find(namesTheRater) : rater && locate(rater, "dataset.columns.rater");
  const kept = new Map(options.keep?.map((name) => [name, locate(name, KEPT)]));
  // A recorded judge's column is never taken for the trusted labels: the judge would agree with itself.
  const claimed = new Set(kept.values());
  // A column that describes units may serve twice, as when the prompt is also the cluster.
  for (const [field, column] of mapped) if (!DESCRIPTIVE.has(field)) claimed.add(column);
  const free = columns.filter((column) => !claimed.has(column) && !axisNameOf(column));

  mapSidesFromZero(columns, free, mapped, options, problems);
  const form = formOf(free, mapped);
  const fields = assignFields(form, free, mapped, problems);
  const unclaimed = columns.filter((column) => !claimed.has(column));
  const axes = assignAxes(fields, unclaimed, mapped, problems);
  const usualRaters = form === "preference" ? [] : free.filter(isRaterName).sort(inNumberOrder);
  const raters =
    options.raters?.map((name) => locate(name, "dataset.raters")) ?? (usualRaters.length > 1 ? usualRaters : []);
  if (new Set(raters).size < raters.length) problems.push({ field: "dataset.raters", message: "repeats a column" });

  const used = new Set([Object.values(fields), raters, ...[kept, ...Object.values(axes)].map(valuesOf)].flat());
  const unused = columns.filter((column) => !used.has(column));
  const layout = { form, fields, ...axes, raters, isSettledByRaters: false, raterColumn, kept, unused };
  problems.push(...omissions(layout, problems));
  if (problems.length === 0) return layout;
  const found = `It has ${listed(columns.map(quoted), 30)}.`;
  if (problems.every(({ field }) => field === KEPT)) {
    throw new Refusal("invalid", `The spec names a column that the dataset cannot give. ${found}`, problems);
  }
  const advice = `Rename them, have \`judgeproof init\` look for them, or map them:${specLines(...exampleLines(problems))}`;
  throw new Refusal("invalid", `The dataset's columns are not understood. ${found} ${advice}`, problems);
}

/** The command line adds each recorded judge's column to `keep`, so a fault in it may come from either. */
const KEPT = "a recorded or kept column";

/** Beside `response_0`, the column `response_1` is side b. Anywhere else it is side a. */
function mapSidesFromZero(
  columns: string[],
  free: string[],
  mapped: Map<string, string>,
  { labels }: DatasetOptions,
  problems: Problem[],
): void {
  const [first, second] = sidesFromZero(columns) ?? [];
  if (!first || !second) return;
  const [a, b] = [mapped.get("response_a"), mapped.get("response_b")];
  if (a === undefined && b === first && labels?.[0] === "a") {
    const message = `makes ${quoted(first)} side b, while the label 0 means a. Remove it, since that column is side a`;
    problems.push({ field: "dataset.columns.response_b", message });
  }
  const isFound = (field: Field): boolean => mapped.has(field) || columnsFor(field, free).length > 0;
  if (Object.values(FORMS).some(({ responses }) => responses.every(isFound))) return;
  if ((a ?? first) === first && (b ?? second) === second) mapped.set("response_a", first).set("response_b", second);
}

const inNumberOrder = (a: string, b: string): number => nameKey(a).localeCompare(nameKey(b), "en", { numeric: true });

const valuesOf = (map: Map<string, string>): string[] => [...map.values()];

function exampleLines(problems: Problem[]): string[] {
  const named = problems.map(({ field }) => field.replace("dataset.columns.", ""));
  const missing = FIELDS.filter((field) => named.includes(field));
  const mapping = (fields: string[]): string =>
    `columns: { ${fields.map((field) => `${field}: YOUR_COLUMN`).join(", ")} }`;
  // With no response recognised, the kind of dataset is unknown too.
  if (!missing.includes("response")) return [mapping(missing.length > 0 ? missing : ["prompt"])];
  return [
    mapping(["prompt", "response_a", "response_b", "winner"]),
    `# or ${mapping(["prompt", "response", "label"])}`,
  ];
}

function formOf(columns: string[], mapped: Map<string, string>): Form {
  const forms: Form[] = ["pair", "preference", "single"];
  const isPresent = (field: Field): boolean => columnsFor(field, columns).length > 0;
  return (
    forms.find((form) => responseFields(form).some((field) => mapped.get(field))) ??
    forms.find((form) => responseFields(form).every(isPresent)) ??
    forms.find((form) => responseFields(form).some(isPresent)) ??
    (mapped.has("winner") || columns.some((column) => nameKey(column) === "winner") ? "pair" : "single")
  );
}

function assignFields(form: Form, free: string[], mapped: Map<string, string>, problems: Problem[]): Layout["fields"] {
  const wanted = [...FORMS[form].responses, ...FORMS[form].others, ...COMMON];
  for (const field of mapped.keys()) {
    if (wanted.some((name) => name === field) || (form !== "preference" && axisNameOf(field))) continue;
    problems.push({ field: `dataset.columns.${field}`, message: `is not one of the fields ${wanted.join(", ")}` });
  }
  const fields: Layout["fields"] = {};
  for (const field of wanted) {
    const given = mapped.get(field);
    if (given === undefined && field.startsWith("model_") && hasCrossedSides(fields)) continue;
    const found = given === undefined ? columnsFor(field, free) : [given];
    if (found[0] !== undefined) fields[field] = found[0];
    if (found.length > 1 && (!DESCRIPTIVE.has(field) || found[0] === found[1])) {
      problems.push({ field: `dataset.columns.${field}`, message: `could be any of ${listed(found.map(quoted), 5)}` });
    }
  }
  // With no response beside it, a conversation holds its own: the last assistant turn.
  if (form === "single" && isConversationName(fields.prompt ?? "")) fields.response ??= fields.prompt;
  return fields;
}

function assignAxes(
  fields: Layout["fields"],
  columns: string[],
  mapped: Map<string, string>,
  problems: Problem[],
): Pick<Layout, "labels" | "swappedLabels"> {
  const [labels, swappedLabels] = [new Map<string, string>(), new Map<string, string>()];
  const named: [string, string | undefined][] = [
    ["winner.overall", fields.winner ?? fields.label],
    ["winner_swapped.overall", fields.winner_swapped],
    ...mapped,
    ...columns.filter((column) => !mapped.has(column)).map((column): [string, string] => [column, column]),
  ];
  for (const [name, column] of fields.chosen === undefined ? named : []) {
    const found = axisNameOf(name);
    if (!found || !column) continue;
    const byAxis = found.swapped ? swappedLabels : labels;
    const earlier = byAxis.get(found.axis);
    if (earlier) problems.push({ field: column, message: `holds the same axis as ${quoted(earlier)}: keep one` });
    byAxis.set(found.axis, column);
  }
  checkCount(labels.size, LIMITS.axes, "axes");
  const overallFirst = [...labels].sort(([a], [b]) => Number(b === "overall") - Number(a === "overall"));
  return { labels: new Map(overallFirst), swappedLabels };
}

function omissions({ form, fields, labels, swappedLabels, raters, kept }: Layout, known: Problem[]): Problem[] {
  const missing = responseFields(form).filter((field) => !fields[field]);
  // A file may have no labels. Where its responses are not found either, it probably has other names for everything.
  if (missing.length > 0 && form !== "preference" && labels.size === 0)
    missing.push(form === "pair" ? "winner" : "label");
  const problems = missing
    .map((field) => ({ field: `dataset.columns.${field}`, message: "no column was found for it" }))
    .filter(({ field }) => !known.some((problem) => problem.field === field));
  for (const [axis, column] of swappedLabels) {
    if (form === "pair" && labels.has(axis)) continue;
    problems.push({ field: column, message: "needs two responses, and a winner column for the same axis" });
  }
  for (const column of valuesOf(labels).filter((column) => valuesOf(kept).includes(column))) {
    problems.push({ field: KEPT, message: `${quoted(column)} holds the trusted labels, not a judge's` });
  }
  if (form === "preference" && raters.length + kept.size > 0) {
    const message = "needs response_a and response_b: chosen and rejected responses are given their sides at random";
    problems.push({ field: raters.length > 0 ? "dataset.raters" : KEPT, message });
  }
  return problems;
}
