import { z } from "zod";
import { datasetSummarySchema } from "../../dataset/dataset.ts";
import { kindSchema } from "../../dataset/unit.ts";
import { attemptSchema, purposeSchema, registrationSchema } from "../evidence.ts";
import { changedLabelsSchema, controlsSchema, pairedSchema, panelSearchSchema } from "./comparison.ts";
import { agreementSchema, rateSchema, shareSchema, verdictSchema } from "./figures.ts";
import { judgeReportSchema } from "./judge.ts";

const figure = z.number().nullable();

/** What a judge that reads nothing would score. Only `coin` and `majority` apply to single responses. */
const blindRatesSchema = z.object({ coin: figure, slotA: figure, majority: figure, longer: figure, shorter: figure });
export type BlindRates = z.infer<typeof blindRatesSchema>;

const unlabelledSchema = z
  .object({
    units: z.int(),
    ceilingWithout: figure.describe("The raters' agreement on the other units, which a bar is set against."),
  })
  .optional()
  .describe("The units in the raters' ceiling that have no label, such as even splits. No judge is scored on them.");

const ceilingSchema = z.object({
  source: z.enum(["reference", "raters"]),
  agreement: agreementSchema.nullable().describe("Null when the reference's run gave no valid result."),
  reference: judgeReportSchema.nullable(),
  raters: z
    .object({
      names: z.array(z.string()),
      pair: z.array(z.string()).describe("The two who share the most units; `agreement` and `kappa` are theirs."),
      agreement: agreementSchema,
      kappa: figure,
      alpha: figure.describe("Krippendorff's, over all raters."),
    })
    .nullable(),
  unlabelled: unlabelledSchema,
});
export type Ceiling = z.infer<typeof ceilingSchema>;

const warningSchema = z.object({
  code: z.enum([
    "bar-above-ceiling",
    "bar-lowered",
    "holdout-seen",
    "few-clusters",
    "many-ties",
    "unsettled-splits",
    "small-side",
    "router",
    "not-counterbalanced",
    "matches-labels",
    "own-output",
    "in-instructions",
    "conflicted-replies",
  ]),
  judge: z.string().nullable(),
  message: z.string().describe("Names the judge, where there is one."),
});
export type Warning = z.infer<typeof warningSchema>;

const pooledAxisSchema = z.object({
  axis: z.string(),
  baselines: blindRatesSchema,
  ceiling: figure,
  unlabelled: unlabelledSchema,
  judges: z.int().describe("Candidates with a valid result on this axis."),
  pooled: rateSchema.nullable().describe("Over those judges. Verdicts on one unit count as a cluster."),
});
export type PooledAxis = z.infer<typeof pooledAxisSchema>;

const labelChangesSchema = changedLabelsSchema.extend({
  since: z.string().describe("The run that was reused, or else the last run on these units."),
  dropped: z.int().describe("Units of that run which this one does not have."),
  judges: z.array(
    z.object({
      judge: z.string(),
      toward: z.int().describe("Changes after which the label agrees with the judge."),
      away: z.int().describe("Changes after which it no longer does."),
      before: shareSchema.describe("Its agreement on the same units, with the earlier labels."),
      verdictBefore: verdictSchema,
    }),
  ),
});

export const reportSchema = z.object({
  formatVersion: z.literal(1),
  id: z.string(),
  name: z.string(),
  createdAt: z.string(),
  purpose: purposeSchema,
  kind: kindSchema,
  outcome: z
    .enum(["pass", "no-pass", "measured", "no-result"])
    .describe("Only a qualification has `pass` or `no-pass`. On open units it has `measured` in place of `pass`."),
  headline: z.string(),
  warnings: z.array(warningSchema).describe("To be shown beside the headline, the gravest first."),
  nextSteps: z.array(z.string()),
  labelledBy: z.string().nullable().describe("Who or what wrote the trusted labels."),
  dataset: datasetSummarySchema,
  bar: figure.describe("Null unless the run is a qualification, and while it waits for a ceiling."),
  barOfCeiling: figure.describe("The fraction of the ceiling, where the bar was given as one."),
  registration: registrationSchema.nullable(),
  earlierAttempts: z.array(attemptSchema).describe("The latest twenty, and the one with the highest bar."),
  attemptCount: z.int().describe("How many earlier attempts there were."),
  labelChanges: labelChangesSchema.nullable().describe("Null when no label changed and no unit was dropped."),
  baselines: blindRatesSchema,
  trusted: z
    .object({ slotARate: z.number(), tieRate: z.number(), contentBlindRate: z.number() })
    .nullable()
    .describe("The labels' own position figures, where the dataset has them in both orders."),
  ceiling: ceilingSchema.nullable(),
  ceilingNote: z.string().describe("What the ceiling is, or how to get one."),
  judges: z.array(judgeReportSchema).describe("The candidates, in the spec's order."),
  cheapestPassing: z.string().nullable().describe("Among passing judges whose cost is known."),
  decides: z.array(z.string()).describe("The axes on which a judge must pass."),
  axes: z.array(pooledAxisSchema),
  comparisons: z.array(pairedSchema).describe("Each candidate (after) against the best one (before)."),
  panelSearch: panelSearchSchema
    .optional()
    .describe("Whether a panel of these judges would pass, or pass more cheaply."),
  controls: controlsSchema,
});
export type Report = z.infer<typeof reportSchema>;
