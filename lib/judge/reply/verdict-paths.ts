import { z } from "zod";
import { sortedEntries } from "../../base/digest.ts";
import { entry } from "../../base/json.ts";
import type { Kind } from "../../dataset/unit.ts";
import type { Answer, Outcome } from "../judgment.ts";
import { type AxisReading, outcomeOf, RATIONALE_KEYS } from "./fields.ts";
import { type JsonValues, jsonValues } from "./json-values.ts";
import { type Menu, parseMiss, plainForm } from "./menu.ts";

const spelling = z.union([z.string().min(1).max(200), z.number(), z.boolean()]);
const spellings = z.union([spelling, z.array(spelling).min(1).max(100)]).optional();

const verdictPathSchema = z.strictObject({
  field: z.string().trim().min(1).max(500).describe("A path into the reply, such as result.grounded or checks[0].ok."),
  pass: spellings,
  fail: spellings,
  A: spellings,
  B: spellings,
  tie: spellings,
});
type VerdictPath = z.infer<typeof verdictPathSchema>;

export const verdictPathsSchema = z.union([verdictPathSchema, z.record(z.string(), verdictPathSchema)], {
  error: "must be like { field: is_grounded, pass: true, fail: false }, or hold one of those for each axis",
});
export type VerdictPaths = z.infer<typeof verdictPathsSchema>;

const isSingle = (paths: VerdictPaths): paths is VerdictPath => typeof paths.field === "string";

const byAxis = (paths: VerdictPaths, [first = ""]: string[]): Record<string, VerdictPath> =>
  isSingle(paths) ? { [first]: paths } : paths;

/** The same for two spellings of one `verdict`, so that reordering its keys does not make another judge. */
export const verdictKey = (paths: VerdictPaths, axes: string[]): unknown =>
  sortedEntries(byAxis(paths, axes)).map(([axis, path]) => [axis, sortedEntries(path)]);

const dotted = (field: string): string => field.replace(/\[(\d+)\]/g, ".$1").replace(/^\$\./, "");

/** Each value that the spec gives, with the answer that it stands for. `true` and `"True"` are one value. */
function meaningsOf({ field, ...answers }: VerdictPath): [value: string, answer: Answer][] {
  return Object.entries(answers).flatMap(([answer, values]) =>
    [values ?? []].flat().map((value): [string, Answer] => [plainForm(String(value)), answer as Answer]),
  );
}

/** A key in quotes, or a bare one where an object would have it. A key may also be where the text was cut off. */
const KEY = /["']([^"'\n]{1,500})["'](?=\s*(?::|$))|(?:[{,]|\/\/.{0,200}\n|\*\/)\s*([^\s{},:"']{1,500})\s*:/g;

const keysIn = (text: string): string[] => Array.from(text.matchAll(KEY), ([, quoted, bare = ""]) => quoted ?? bare);

function axisReader(path: VerdictPath, usual: Menu): (json: JsonValues) => AxisReading {
  const wanted = dotted(path.field);
  const lastKey = wanted.split(".").findLast((step) => !/^\d+$/.test(step)) ?? wanted;
  const meanings = new Map(meaningsOf(path));
  const menu: Menu = meanings.size > 0 ? (value) => meanings.get(plainForm(value)) : usual;
  return ({ values, unread }) => {
    const stated = values.filter(({ path }) => path.join(".") === wanted);
    // What was read may only be a draft or a quotation, if the key comes again where it could not be read.
    if (keysIn(unread).includes(lastKey)) return { cause: stated.length > 0 ? "conflict" : "prose" };
    if (stated.length === 0) return { cause: values.length > 0 ? "no-verdict" : "prose" };
    const [answer, ...others] = new Set(stated.map(({ value }) => menu(String(value))));
    if (others.length > 0) return { cause: "conflict" };
    return answer === undefined ? { cause: "off-menu" } : { answer };
  };
}

const OPENS_WITH_JSON = /^(?:```\w*\s*)?\{/;

/** Reads the user's own JSON. Only the exact path counts, so a key of the same name at another depth is no verdict. */
export function pathReader(
  paths: VerdictPaths,
  axes: string[],
  menu: Menu,
): (text: string, cutOff: boolean) => Outcome {
  const given = byAxis(paths, axes);
  const readers = axes.map((axis) => [axis, axisReader(entry(given, axis) ?? { field: axis }, menu)] as const);
  return (text, cutOff) => {
    // A judge that was cut off while it reasoned in prose may only have been trying an object out.
    if (cutOff && !OPENS_WITH_JSON.test(text)) return parseMiss("cut-off");
    const json = jsonValues(text);
    const [reason] = json.values
      .filter(({ path, value }) => typeof value === "string" && RATIONALE_KEYS.includes(plainForm(String(path.at(-1)))))
      .sort((one, other) => one.path.length - other.path.length);
    const readings = readers.map(([axis, read]): [string, AxisReading] => [axis, read(json)]);
    return outcomeOf(readings, reason ? String(reason.value) : null);
  };
}

const ANSWERS: Record<Kind, { needed: string[]; optional: string[]; advice: string }> = {
  pairwise: { needed: ["A", "B"], optional: ["tie"], advice: "pairs take values for A and B, and optionally tie" },
  passfail: { needed: ["pass", "fail"], optional: [], advice: "pass/fail labels take values for pass and fail" },
  score: { needed: [], optional: [], advice: "a score is read as the number that it is" },
};

function valueProblems(path: VerdictPath, kind: Kind): string[] {
  const { needed, optional, advice } = ANSWERS[kind];
  const meanings = meaningsOf(path);
  const given = [...new Set(meanings.map(([, answer]) => String(answer)))];
  const lastMeaning = new Map(meanings);
  return [
    ...(/^\$?\[\d/.test(path.field)
      ? ["field must start with a key. For a list of objects, give the path inside one"]
      : []),
    ...needed.filter((key) => !given.includes(key)).map((key) => `${key} is missing: ${advice}`),
    ...given.filter((key) => ![...needed, ...optional].includes(key)).map((key) => `${key} does not apply: ${advice}`),
    ...meanings
      .filter(([value, answer]) => lastMeaning.get(value) !== answer)
      .map(([value, answer]) => `${answer} and ${lastMeaning.get(value)} have the same value: give each its own`),
  ];
}

/** Why this `verdict` cannot read answers of this kind on these axes; empty when it can. */
export function verdictProblems(paths: VerdictPaths, axes: string[], kind: Kind): string[] {
  if (isSingle(paths)) {
    if (axes.length === 1) return valueProblems(paths, kind);
    return [`reads one axis, and there are more. Give one for each, as in { ${axes[0]}: { field: … } }`];
  }
  return [
    ...axes.filter((axis) => !Object.hasOwn(paths, axis)).map((axis) => `has no field for the axis "${axis}"`),
    ...Object.entries(paths).flatMap(([axis, path]) =>
      axes.includes(axis)
        ? valueProblems(path, kind).map((problem) => `on "${axis}", ${problem}`)
        : [`"${axis}" is not one of the spec's axes`],
    ),
  ];
}
