import { z } from "zod";
import { labelChangeSchema } from "../../labels/labelled-sets.ts";
import { excerptSchema } from "../scoring/samples.ts";
import { batterySchema } from "./bias.ts";
import { intervalSchema, rateSchema, verdictSchema } from "./figures.ts";

const sideSchema = z.object({
  run: z.string(),
  judge: z.string(),
  eligible: z.int(),
  scored: z.int(),
});

const unitListSchema = z.object({ count: z.int(), units: z.array(z.string()).describe("Up to fifty ids.") });

const axisComparisonSchema = z.object({
  axis: z.string(),
  n: z.int().describe("Units that both sides scored."),
  before: rateSchema,
  after: rateSchema,
  difference: z.number().describe("After minus before."),
  interval: intervalSchema,
  mcNemarP: z.number().describe("Exact and two-sided."),
  p: z.number().describe("Allows for clusters, and is Holm-adjusted over the comparisons reported together."),
  fixed: unitListSchema,
  broken: unitListSchema,
  noiseFloor: z.number().nullable().describe("Null when neither side was repeated."),
  outcome: z.enum(["better", "worse", "no-difference"]),
  finding: z.string(),
});
export type AxisComparison = z.infer<typeof axisComparisonSchema>;

/** The figures at the top are those of the first axis that the two sides share. */
export const pairedSchema = axisComparisonSchema.extend({
  sides: z.object({ before: sideSchema, after: sideSchema }),
  axes: z.array(axisComparisonSchema),
});
export type Paired = z.infer<typeof pairedSchema>;

export const changedLabelsSchema = z.object({
  count: z.int(),
  labels: z
    .array(labelChangeSchema.extend({ row: z.int().describe("Its place in the file, from 1.") }))
    .describe("The first fifty."),
});
export type ChangedLabels = z.infer<typeof changedLabelsSchema>;

export const comparisonSchema = pairedSchema.extend({
  labelChanges: changedLabelsSchema.describe("A unit whose label changed is left out of the comparison."),
  battery: z.object({ before: batterySchema, after: batterySchema }),
});
export type Comparison = z.infer<typeof comparisonSchema>;

const noiseSchema = z.object({
  judge: z.string(),
  rates: z.array(z.number()).describe("Agreement in the run and in each valid repeat, on units scored in all."),
  floor: z.number().describe("The highest of those rates minus the lowest."),
  instability: rateSchema.describe("Units whose verdict was not the same every time."),
  finding: z.string(),
});
export type Noise = z.infer<typeof noiseSchema>;

const controlRunSchema = z.object({
  run: z.string(),
  comparisons: z.array(pairedSchema).describe("Per judge: before is the run, after is the control."),
  notCompared: z.array(z.string()).describe("Judges without a valid result on both sides."),
  finding: z.string(),
});

export const controlsSchema = z.object({
  noise: z.array(noiseSchema),
  translations: z.array(
    controlRunSchema.extend({
      language: z.string(),
      translator: z.string(),
      translatorIsJudge: z.boolean(),
      sample: z.array(z.object({ original: excerptSchema, translated: excerptSchema })),
    }),
  ),
  noReference: controlRunSchema.nullable(),
});
export type Controls = z.infer<typeof controlsSchema>;

const suggestionSchema = z.object({
  name: z.string(),
  lines: z.array(z.string()).describe("To add to the spec's `judges`."),
  ids: z.array(z.string()).describe("The identity of the judge on each line."),
  verdict: verdictSchema.describe("What it would get, with every panel that was looked at among its tries."),
  agreement: rateSchema.nullable(),
  moneyPerThousandUnits: z.number().nullable(),
  escalated: z.int().nullable(),
});
export type Suggestion = z.infer<typeof suggestionSchema>;

export const panelSearchSchema = z.object({
  searched: z.int().describe("The votes and cascades that were looked at."),
  finding: z.string(),
  suggestion: suggestionSchema.nullable(),
});
export type PanelSearch = z.infer<typeof panelSearchSchema>;
