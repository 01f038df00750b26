import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { listed, quoted } from "../base/wording.ts";
import { labelSchema } from "./label.ts";
import { kindSchema } from "./unit.ts";

const scaleSchema = z.strictObject({ min: z.number(), max: z.number() });
export type Scale = z.infer<typeof scaleSchema>;

const ONE_COLUMN =
  "must be the name of one column. A `context` column is shown to the judge too, as are those that `show` lists";

export const datasetOptionsSchema = z.strictObject({
  columns: z
    .record(z.string(), z.string({ error: ONE_COLUMN }))
    .optional()
    .describe("The column or path that holds each field, such as { response_a: old_reply, prompt: data.question }."),
  labels: z
    .record(z.string(), labelSchema.nullable())
    .optional()
    .describe('What each of the file\'s labels means, such as { "0": "tie", "1": "a", "2": "b" }. Null is no label.'),
  scale: scaleSchema.optional().describe("The lowest and highest score. Makes this a score dataset."),
  raters: z.array(z.string()).min(2).optional().describe("Columns that each hold one rater's labels."),
  keep: z.array(z.string()).optional().describe("Columns that hold no field, whatever their names suggest."),
  sheet: z.string().optional().describe("The worksheet, where a workbook has several."),
});
export type DatasetOptions = z.infer<typeof datasetOptionsSchema>;

export const partSchema = z.object({
  name: z.enum(["open", "holdout"]),
  share: z.number().describe("The spec's `holdout`."),
  of: z.string().describe("The id of the whole dataset."),
  other: z.object({ id: z.string(), hash: z.string(), units: z.int() }).describe("The other part."),
});
export type Part = z.infer<typeof partSchema>;
export type PartName = Part["name"];

/** What loading understood. */
export const datasetSummarySchema = z.object({
  kind: kindSchema,
  /** The layout that was recognised, such as "table" or "chosen/rejected". */
  shape: z.string(),
  /** The units that have a label. The other counts, but for `unlabelled`, are of these. */
  units: z.int(),
  axes: z.array(z.string()),
  scale: scaleSchema.nullable(),
  /** Field → the file's column. */
  columns: z.record(z.string(), z.string()),
  raters: z.array(z.string()),
  /** The axes that the raters labelled. Where this is absent, it is the first axis. */
  ratedAxes: z.array(z.string()).optional(),
  /** The other columns, which each unit keeps. */
  kept: z.array(z.string()),
  /** Axis → label → units. */
  balance: z.record(z.string(), z.record(z.string(), z.int())),
  clusters: z.int(),
  /** Loading has given the units their clusters. Where this is absent, the analysis finds them. */
  clustersFound: z.literal(true).optional(),
  /** The spec's `columns: { cluster: "" }` has declared the rows independent. */
  independent: z.literal(true).optional(),
  /** Set when these are the open or the held-out units of a larger dataset. */
  part: partSchema.optional(),
  groups: z.int(),
  duplicates: z.int(),
  unlabelled: z.int(),
  /** How many units with no label got each set of ratings, where two or more raters gave one. */
  unlabelledRatings: z
    .array(z.object({ axis: z.string(), ratings: z.array(labelSchema.nullable()), units: z.int() }))
    .optional(),
  /** What the spec's `labels` option says that the file's spellings mean. Recorded verdicts are read by it too. */
  spellings: z.record(z.string(), labelSchema.nullable()).optional(),
  /** Among decisive pairs of unequal length; null for other kinds. */
  longerWins: z.number().nullable(),
  /** Who or what wrote the labels, where the file itself says. */
  labelledBy: z.string().nullable(),
  notes: z.array(z.string()),
  /** SHA-256 of the texts and labels: the same whatever the file's format or row order. */
  hash: z.string(),
});
export type DatasetSummary = z.infer<typeof datasetSummarySchema>;

/** Lines for the user to put in the spec, each option in YAML. */
export const specLines = (...options: string[]): string =>
  ["dataset:", "  path: YOUR_FILE", ...options.map((option) => `  ${option}`)].map((line) => `\n  ${line}`).join("");

/** A file with no labels can be labelled or graded, but no judge can be tested against it. */
export function refuseIfUnlabelled({ units, kind, kept, columns }: DatasetSummary): void {
  if (units > 0) return;
  const field = kind === "pairwise" ? "winner" : "label";
  const column = columns[field];
  const cause = column ? `No row has a label in ${quoted(column)}.` : "No column of labels was found.";
  const mapping = specLines(`columns: { ${field}: YOUR_COLUMN }`);
  const advice = [
    `${cause} A judge is qualified against trusted labels.`,
    "To have people label the file: judgeproof label FILE --raters NAME,NAME",
    "To have a judge that is already qualified grade it: judgeproof grade RUN JUDGE FILE",
    ...(kept.length > 0
      ? [`If the labels are in one of ${listed(kept.map(quoted), 30)}, name that column:${mapping}`]
      : []),
  ];
  throw new Refusal("invalid", advice.join("\n"), [{ field: `dataset.columns.${field}`, message: "holds no label" }]);
}

/** Other shapes can hold their prompts inside the responses' columns. */
export const lacksPrompts = ({ shape, columns }: DatasetSummary): boolean =>
  shape === "table" && columns.prompt === undefined;
