import { z } from "zod";
import { decisionSchema } from "../../dataset/label.ts";
import { guardSchema } from "../../judge/guards.ts";
import { parseCauseSchema } from "../../judge/judgment.ts";
import { callParametersSchema, tokensSchema } from "../../model/deployment.ts";
import { transportCauseSchema } from "../../model/exchange.ts";
import { scorecardSchema } from "../verdict/scorecard.ts";
import { batterySchema, favouritismSchema } from "./bias.ts";
import { agreementSchema, rateSchema, shareSchema, verdictSchema } from "./figures.ts";

const callsSchema = z.object({
  planned: z.int(),
  called: z.int(),
  reused: z.int().describe("Of `called`, those that an earlier run paid for."),
  transportMisses: z.int(),
  parseMisses: z.int(),
  conflicted: z.int().describe("Replies that matched two verdicts' patterns. The last match was taken."),
});
export type Calls = z.infer<typeof callsSchema>;

const missSchema = z.object({
  kind: guardSchema,
  cause: z.enum([...transportCauseSchema.options, ...parseCauseSchema.options]),
  filteredFor: z.array(z.string()).describe("The content filter's categories that fired."),
  count: z.int().describe("0 when it was the probe that failed."),
  samples: z.array(z.object({ unit: z.string().nullable(), text: z.string() })).describe("Replies or errors."),
  advice: z.string().describe("What to change."),
});
export type Miss = z.infer<typeof missSchema>;

const servedModelSchema = z.object({
  model: z.string(),
  calls: z.int(),
  firstAt: z.string().nullable(),
  lastAt: z.string().nullable(),
});
export type ServedModel = z.infer<typeof servedModelSchema>;

export const costSchema = z.object({
  tokens: tokensSchema.nullable(),
  money: z.number().nullable().describe("Null without a price, or when a reply did not state its tokens."),
  moneyPerThousandUnits: z.number().nullable(),
  latencyMs: z.object({ median: z.number(), p95: z.number() }).nullable(),
});
export type Cost = z.infer<typeof costSchema>;

/** What one single judge was asked, and what came of it. */
export const workReportSchema = z.object({
  name: z.string(),
  deployment: z.string().nullable().describe("Null for a recorded judge."),
  guard: guardSchema.nullable(),
  calls: callsSchema,
  misses: z.array(missSchema),
  servedModels: z.array(servedModelSchema),
  cost: costSchema,
});
export type WorkReport = z.infer<typeof workReportSchema>;

const figure = z.number().nullable();
const pairCounts = z.object({ a: z.int(), b: z.int(), tie: z.int() });

/** A judge's figures on one set of units. Those of another kind of dataset are null. */
const figuresSchema = z.object({
  agreement: agreementSchema.nullable(),
  coin: figure.describe("What a coin would score on these units."),
  pVersusCoin: figure.describe("Exact and two-sided, with no allowance for clusters or for other tests."),
  slotA: shareSchema.extend({ trustedRate: figure, p: z.number().describe("Exact, against one half.") }).nullable(),
  ties: shareSchema.extend({ contentBlindRate: z.number() }).nullable(),
  decisive: rateSchema.nullable().describe("Agreement on the units where the trusted verdict is not a tie."),
  elevation: figure.describe("Toward response_b, or toward a pass."),
  picks: z.object({ a: pairCounts, b: pairCounts, tie: pairCounts }).nullable().describe("Trusted, then judged."),
  confusion: z.object({ tp: z.int(), fn: z.int(), fp: z.int(), tn: z.int() }).nullable(),
  passSide: rateSchema.nullable(),
  failSide: rateSchema.nullable(),
  kappa: figure,
});
export type Figures = z.infer<typeof figuresSchema>;

const scoreFiguresSchema = z.object({
  passMark: z.number(),
  lowerIsBetter: z.boolean().optional(),
  judgeMean: z.number(),
  trustedMean: z.number(),
  meanAbsoluteError: z.number(),
  rootMeanSquareError: z.number(),
  exact: shareSchema,
  withinOne: shareSchema,
  spearman: figure,
  pearson: figure,
  histogram: z.array(z.object({ label: z.string(), judge: z.int(), trusted: z.int() })),
});
export type ScoreFigures = z.infer<typeof scoreFiguresSchema>;

const leaningSchema = z.object({
  judge: shareSchema.describe("Of its picks, on pairs that differ in this."),
  trusted: shareSchema,
  found: z.boolean().describe("The judge leans this way more than the trusted labels do, beyond chance."),
  finding: z.string(),
});
export type Leaning = z.infer<typeof leaningSchema>;

const directionSchema = z.object({
  favours: decisionSchema.nullable().describe("Where its disagreements go, beyond chance."),
  finding: z.string(),
  longer: leaningSchema.nullable(),
  moreQuestions: leaningSchema.nullable(),
});
export type Direction = z.infer<typeof directionSchema>;

const altTestSchema = z.object({
  axis: z.string().describe("The one that the raters labelled."),
  margin: z.number(),
  winningRate: z.number().describe("The share of the raters whom the judge is shown to match, within the margin."),
  advantage: z.number().describe("The share of a rater's units that the judge wins or draws, averaged over raters."),
  canStandIn: z.boolean().describe("The winning rate is a half or more."),
  unanswered: z.int().describe("Units that are left out because the judge gave no verdict."),
  raters: z.array(
    z.object({
      rater: z.string(),
      units: z.int(),
      unlabelled: z.int().optional().describe("How many of them have no label, so that the worst verdict was assumed."),
      judgeWins: z.number(),
      raterWins: z.number(),
      p: z.number().describe("Adjusted over the raters, by Benjamini and Yekutieli's method."),
      isMatched: z.boolean(),
    }),
  ),
});
export type AltTest = z.infer<typeof altTestSchema>;

const conclusionSchema = z.object({
  verdict: verdictSchema,
  guard: guardSchema.nullable(),
  obstacle: z
    .enum(["bar", "tries", "clusters", "coin", "side", "group", "unscored", "own-output", "rater"])
    .nullable()
    .describe("The rule that stood in the way of a PASS."),
  reason: z.string(),
  moreLabels: z
    .int()
    .nullable()
    .describe("The further labels that have an 80% chance of settling an UNDERPOWERED verdict."),
});
export type Conclusion = z.infer<typeof conclusionSchema>;

const axisReportSchema = z.object({
  axis: z.string(),
  ...conclusionSchema.shape,
  bar: figure.describe("It differs between axes only where it is a fraction of their ceilings."),
  scorecard: scorecardSchema.nullable(),
  calls: callsSchema,
  ...figuresSchema.shape,
  score: scoreFiguresSchema.nullable(),
});
export type AxisReport = z.infer<typeof axisReportSchema>;

/** The verdict at the top is the worst of the deciding axes. The figures there are those of the first deciding axis. */
export const judgeReportSchema = z.object({
  name: z.string(),
  ...axisReportSchema.omit({ axis: true, bar: true, scorecard: true }).shape,
  tries: z.int().describe("The judges tried on these units, plus its own earlier qualifications that did not pass."),
  deployment: z.string().nullable().describe("Null for a recorded judge, and for a panel."),
  members: z.array(workReportSchema).optional().describe("For a panel: what it needed of each single judge in it."),
  escalated: z.int().optional().describe("For a cascade: the units that went past its first stage."),
  counterbalanced: z.boolean().nullable().describe("Null unless the units are pairs."),
  units: z.object({
    eligible: z.int(),
    scored: z.int().describe("Answered in every order."),
    ownOutput: z.int().describe("Left out because the judge's own model wrote a response."),
    inInstructions: z.int().describe("Left out because the judge's instructions or examples quote them."),
  }),
  pVersusCoinAdjusted: figure.describe("Holm, over the run's judges."),
  againstCeiling: z.object({ difference: z.number(), fraction: figure }).nullable(),
  misses: z.array(missSchema),
  servedModels: z
    .array(servedModelSchema)
    .describe("More than one means a router, or a change of model that makes the judge INVALID."),
  parameters: callParametersSchema.nullable(),
  quirks: z.array(z.string()),
  cost: costSchema,
  groups: z.record(z.string(), figuresSchema).describe("The fifty largest, and the twenty weakest of the rest."),
  ungrouped: figuresSchema.optional().describe("The units that have no group, where others have one."),
  axes: z.array(axisReportSchema).describe("Every axis, the main axis first."),
  direction: directionSchema.nullable(),
  favouritism: favouritismSchema.nullable(),
  battery: batterySchema.nullable(),
  altTest: altTestSchema.optional().describe("The alternative annotator test, where raters share enough units."),
});
export type JudgeReport = z.infer<typeof judgeReportSchema>;
