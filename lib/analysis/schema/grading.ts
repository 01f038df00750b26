import { z } from "zod";
import { decisionSchema } from "../../dataset/label.ts";
import { kindSchema } from "../../dataset/unit.ts";
import { gradingPurposeSchema } from "../evidence.ts";
import { intervalSchema } from "./figures.ts";
import { costSchema, workReportSchema } from "./judge.ts";

const estimateSchema = z.object({
  rate: z.number(),
  interval: intervalSchema,
  method: z
    .enum(["sample", "qualification"])
    .describe("From a random sample of labels, or from the judge's error rates."),
});

/** The figures on one set of rows. For pairs a rate is response_b's share of wins, with a tie as a half. */
const gradedSchema = z.object({
  n: z.int(),
  missed: z.int().describe("Rows that got no verdict."),
  labelled: z.int().describe("Rows that are in the random sample of labels."),
  judged: z
    .object({ rate: z.number(), n: z.int(), interval: intervalSchema })
    .nullable()
    .describe("The judge's own rate, which its errors bias."),
  estimate: estimateSchema.nullable().describe("The rate that the trusted labels would give."),
  whyNoEstimate: z.string().nullable(),
});
export type Graded = z.infer<typeof gradedSchema>;

const slicesSchema = z.record(z.string(), gradedSchema);

const gradedAxisSchema = gradedSchema.extend({
  axis: z.string(),
  groups: slicesSchema,
  models: slicesSchema,
  moreLabels: z
    .array(z.object({ labels: z.int(), halfWidth: z.number() }))
    .describe("Half the width that the interval is expected to have, after this many further random labels."),
});
export type GradedAxis = z.infer<typeof gradedAxisSchema>;

export const gradingSchema = z.object({
  id: z.string(),
  name: z.string(),
  createdAt: z.string(),
  purpose: gradingPurposeSchema,
  kind: kindSchema,
  outcome: z.enum(["measured", "no-result"]),
  headline: z.string(),
  pass: z.object({ holds: z.boolean(), reason: z.string() }).describe("Whether the judge held a PASS when it graded."),
  ...gradedAxisSchema.shape,
  axes: z.array(gradedAxisSchema).describe("Every axis. The figures above are those of the first."),
  check: z.object({ threshold: z.number(), passed: z.boolean(), reason: z.string() }).nullable(),
  warnings: z.array(z.string()),
  escalated: z.int().nullable().describe("For a cascade: the rows that went past its first stage."),
  members: z.array(workReportSchema).describe("The judge, or each member of a panel."),
  cost: costSchema,
});
export type Grading = z.infer<typeof gradingSchema>;

const changeSchema = z.object({
  before: z.number(),
  after: z.number(),
  difference: z.number(),
  interval: intervalSchema,
});
export type RateChange = z.infer<typeof changeSchema>;

const comparedSchema = gradingSchema.pick({ id: true, createdAt: true, n: true }).extend({ judge: z.string() });

export const gradingComparisonSchema = z.object({
  before: comparedSchema,
  after: comparedSchema,
  headline: z.string(),
  paired: z.int().describe("Rows of the second grading whose prompt is in the first too."),
  axes: z.array(
    z.object({
      axis: z.string(),
      judged: changeSchema,
      estimate: changeSchema.nullable(),
      outcome: z.enum(["higher", "lower", "no-difference"]).describe("By the estimates, where there are two."),
    }),
  ),
  warnings: z.array(z.string()),
});
export type GradingComparison = z.infer<typeof gradingComparisonSchema>;

/** One row's result, in columns that can be added to the user's own. A further axis is `verdict.AXIS`. */
export const verdictColumnsSchema = z.looseObject({
  verdict: decisionSchema.nullable(),
  score: z.number().nullable().optional(),
  rationale: z.string().nullable(),
  miss: z.string().nullable().describe("Why there is no verdict."),
  input_tokens: z.int().nullable(),
  output_tokens: z.int().nullable(),
  cost: z.number().nullable(),
});
export type VerdictColumns = z.infer<typeof verdictColumnsSchema>;

/** `row` is the place among the file's rows, from 1. */
export type GradedRow = VerdictColumns & { row: number; id: string };
