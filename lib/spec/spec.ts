import { z } from "zod";
import { LIMITS } from "../base/limits.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { Headers } from "../judge/columns.ts";
import type { Judge, JudgeSpec } from "../judge/judge.ts";
import { isCalled, judgeFrom, judgeSpecSchema, nameSchema, rubricSchema } from "../judge/judge.ts";
import type { Brief } from "../judge/template.ts";
import { budgetSchema } from "../model/deployment.ts";

const fraction = z.number().gt(0, "must be a fraction above 0").lte(1, "must be a fraction such as 0.8");

const barSchema = z.union([fraction, z.strictObject({ ofCeiling: fraction })], {
  error: "must be a fraction such as 0.8, or { ofCeiling: 0.9 }",
});

export const specSchema = z.strictObject({
  name: nameSchema,
  dataset: z.string().min(1).describe("The id of an uploaded dataset."),
  labelledBy: z.string().trim().min(1).max(500).optional().describe("Who or what wrote the trusted labels."),
  rubric: rubricSchema.optional().describe("What the judge is asked. The default asks about correctness."),
  axes: z
    .array(nameSchema)
    .min(1)
    .max(LIMITS.axes)
    .default(["overall"])
    .describe("What the judge is asked about, all in one call."),
  decides: z
    .array(nameSchema)
    .min(1)
    .max(LIMITS.axes)
    .optional()
    .describe("The axes that must pass. Default: all of them."),
  criteria: z.record(z.string(), rubricSchema).optional().describe("What each axis means, shown to the judge."),
  bar: barSchema.describe("The agreement that a judge must be shown to reach."),
  holdout: z
    .number()
    .gt(0, "must be a fraction above 0")
    .lt(1, "must be a fraction such as 0.4")
    .optional()
    .describe("The share of the units to set aside. Runs see only the rest, and only `confirm` can give a PASS."),
  passMark: z.number().optional().describe("For scores: the worst score that counts as a pass."),
  lowerIsBetter: z.boolean().optional().describe("For scores: the lowest is the best, as on a scale of harm."),
  raterMargin: z
    .number()
    .min(0)
    .lt(0.5, "must be a small fraction such as 0.1")
    .optional()
    .describe("How far a judge may trail a rater and still stand in for them. Default: 0.1."),
  show: z.array(z.string().min(1)).max(50).optional().describe("Further columns for the default request to show."),
  showReference: z.boolean().default(true).describe("Whether the judge sees the dataset's reference answers."),
  reference: judgeSpecSchema.optional().describe("The labels' author, run again to measure the ceiling."),
  judges: z.array(judgeSpecSchema).min(1).max(LIMITS.judges),
  families: z.record(z.string(), nameSchema).optional().describe("The maker of each model that the dataset names."),
  guards: z
    .strictObject({
      transport: z.number().min(0).lt(1).default(0.05),
      parse: z.number().min(0).lt(1).default(0.5),
    })
    .prefault({})
    .describe("The share of a judge's calls that may be missed before its run is INVALID."),
  budget: budgetSchema.optional().describe("A hard cap. A run that reaches it pauses."),
});
export type Spec = z.infer<typeof specSchema>;
export type SpecInput = z.input<typeof specSchema>;

/** The reference judge, if there is one, and then the candidates. */
export const judgeSpecsOf = (spec: Pick<Spec, "reference" | "judges">): JudgeSpec[] =>
  spec.reference ? [spec.reference, ...spec.judges] : spec.judges;

/** As much of a dataset's summary as a judge's request depends on. */
type DatasetOutline = Headers & Pick<DatasetSummary, "scale">;

/** As much of a spec as says what its judges are asked. */
export type Asking = Omit<Spec, "dataset" | "name" | "bar" | "guards">;

export function briefOf(
  spec: Asking,
  { kind, scale, columns, kept, raters }: DatasetOutline,
): Brief & Pick<Spec, "judges"> {
  const { rubric, axes, criteria, showReference, show, lowerIsBetter, judges } = spec;
  return { kind, scale, columns, kept, raters, rubric, axes, criteria, showReference, show, lowerIsBetter, judges };
}

export const judgesOf = (spec: Asking, dataset: DatasetOutline): Judge[] =>
  judgeSpecsOf(spec).map((judge) => judgeFrom(judge, briefOf(spec, dataset)));

/** The spec of a grading or of a monitor holds the one judge that is at work, and then its members. */
export function firstJudgeOf(spec: Omit<Spec, "dataset">, dataset: DatasetOutline): Judge {
  const [first] = spec.judges;
  if (!first) throw new Error(`The spec "${spec.name}" has no judge.`);
  return judgeFrom(first, briefOf(spec, dataset));
}

export const isReference = ({ name }: { name: string }, spec: Pick<Spec, "reference">): boolean =>
  name === spec.reference?.name;

/** The bar as a number. Null when it is a fraction of a ceiling, and there is none. */
export function barFrom({ bar }: Pick<Spec, "bar">, ceiling: number | null): number | null {
  if (typeof bar === "number") return bar;
  return ceiling ? bar.ofCeiling * ceiling : null;
}

export function promptVersionOf(spec: Omit<Spec, "dataset">, judge: JudgeSpec, dataset: DatasetOutline): string {
  const resolved = judgeFrom(judge, briefOf(spec, dataset));
  return isCalled(resolved) ? resolved.template.version : resolved.id;
}

/** A judge must pass on each of these. */
export const decidingAxes = ({ axes, decides = axes }: Pick<Spec, "axes" | "decides">): string[] =>
  axes.filter((axis) => decides.includes(axis));

/** The axis whose figures head a report, and on which the biases are tested. */
export const mainAxis = (spec: Pick<Spec, "axes" | "decides">): string => decidingAxes(spec)[0] ?? "overall";
