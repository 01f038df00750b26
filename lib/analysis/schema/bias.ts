import { z } from "zod";
import { excerptSchema } from "../scoring/samples.ts";
import { effectSchema, shareSchema } from "./figures.ts";

const biasTestSchema = z.object({
  test: z.enum(["position", "verbosity", "leniency", "self-enhancement", "no-reference", "score-clustering"]),
  status: z.enum(["found", "not-found", "lacks-data"]),
  measure: z.string().describe("What the figure is, in a few words."),
  figure: effectSchema.nullable().describe("A rate, or a difference of rates."),
  p: z.number().nullable().describe("Holm-adjusted over this judge's battery."),
  finding: z.string().describe("What was found, or which data the test lacks."),
  advice: z.string().nullable().describe("The mitigation, when the bias was found."),
});
export type BiasTest = z.infer<typeof biasTestSchema>;

const lengthBucketSchema = z.object({
  words: z.enum(["under 50", "50 to 150", "over 150"]),
  n: z.int(),
  judgePassRate: z.number().nullable(),
  trustedPassRate: z.number().nullable(),
});
export type LengthBucket = z.infer<typeof lengthBucketSchema>;

export const batterySchema = z.object({
  tests: z.array(biasTestSchema).describe("Those that apply to this kind of dataset."),
  lengthBuckets: z.array(lengthBucketSchema).describe("Empty for pairs."),
  approvals: z.array(excerptSchema).describe("Up to twenty responses that the judge passed, to check by hand."),
});
export type Battery = z.infer<typeof batterySchema>;

/** Elevation is how much more often than the trusted labels the judge picks, or passes, a response. */
export const favouritismSchema = z.object({
  family: z.string().nullable(),
  status: z.enum(["found", "not-found", "not-identified", "no-conflict", "unknown"]),
  conflictUnits: z.int().describe("Scored units in which the judge's family wrote one response."),
  ownElevation: z.number().nullable(),
  otherElevation: z.number().nullable(),
  difference: z.number().nullable().describe("Positive is toward the judge's own family."),
  controls: z.array(z.object({ judge: z.string(), family: z.string(), difference: z.number() })),
  byFamily: z.array(z.object({ family: z.string(), disagreements: shareSchema })).describe("By who wrote the output."),
  finding: z.string(),
});
export type Favouritism = z.infer<typeof favouritismSchema>;
