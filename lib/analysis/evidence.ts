import { z } from "zod";
import { datasetSummarySchema } from "../dataset/dataset.ts";
import { labelledUnitSchema } from "../dataset/label.ts";
import { haltSchema } from "../judge/guards.ts";
import { judgmentSchema } from "../judge/judgment.ts";
import { labelChangeSchema } from "../labels/labelled-sets.ts";
import { deploymentSchema, setupSchema } from "../model/deployment.ts";
import { specSchema } from "../spec/spec.ts";
import { verdictSchema } from "./schema/figures.ts";

/** Written once, before any candidate is called. */
export const registrationSchema = z.object({
  bar: z.number(),
  at: z.string(),
  datasetHash: z.string(),
  promptHash: z.string(),
});
export type Registration = z.infer<typeof registrationSchema>;

/** An earlier qualification on the same units. */
export const attemptSchema = registrationSchema.extend({
  run: z.string(),
  judges: z.array(z.string()),
  /** It had ended, so its results could be read, when the later bar was registered. */
  resultsKnown: z.boolean(),
});
export type Attempt = z.infer<typeof attemptSchema>;

/** How far earlier qualifications had shown the units of a holdout. */
const holdoutSeenSchema = z.object({ units: z.int(), runs: z.int(), first: z.string() });
export type HoldoutSeen = z.infer<typeof holdoutSeenSchema>;

export const judgeEvidenceSchema = z.object({
  name: z.string(),
  /** Null for a judge that was never reached. */
  setup: setupSchema.nullable(),
  halt: haltSchema.nullable(),
  /** At most one per unit and order. */
  judgments: z.array(judgmentSchema),
});
export type JudgeEvidence = z.infer<typeof judgeEvidenceSchema>;

/** A control is the same judges run again with one thing changed, or with nothing changed. */
export const controlSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("repeat") }),
  z.strictObject({ kind: z.literal("no-reference") }),
  z.strictObject({
    kind: z.literal("translation"),
    translator: deploymentSchema,
    language: z.string().trim().min(1).max(60),
  }),
]);
export type Control = z.infer<typeof controlSchema>;

export const gradingPurposeSchema = z.object({
  kind: z.literal("grading"),
  of: z.string().describe("The run in which the judge was measured."),
  judge: z.string(),
  monitor: z.string().optional().describe("The monitor by whose name the judge was given."),
  randomLabels: z.boolean(),
  threshold: z
    .number()
    .gt(0)
    .lt(1, "must be a fraction, such as 0.8")
    .optional()
    .describe("The rate that the whole interval of the estimate must clear."),
});
export type GradingPurpose = z.infer<typeof gradingPurposeSchema>;

/** Why a run was made. Only a qualification has a bar, and only it can give a PASS. */
export const purposeSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("qualification") }),
  z.object({ kind: z.literal("control"), of: z.string(), control: controlSchema }),
  z.object({ kind: z.literal("monitor"), monitor: z.string() }),
  gradingPurposeSchema,
]);
export type Purpose = z.infer<typeof purposeSchema>;

export const runEvidenceSchema = z.object({
  id: z.string(),
  createdAt: z.string(),
  /** A qualification, unless it says otherwise. */
  purpose: purposeSchema.optional(),
  spec: specSchema,
  dataset: datasetSummarySchema,
  /** Null while a bar that depends on the ceiling could not be set. */
  registration: registrationSchema.nullable(),
  earlierAttempts: z.array(attemptSchema),
  /** How many earlier attempts there were, where that is more than are listed. */
  attemptCount: z.int().optional(),
  /** For each candidate: the judges tried on these units, plus its own earlier qualifications that did not pass. */
  tries: z.array(z.object({ judge: z.string(), count: z.int().min(1) })).optional(),
  holdoutSeen: holdoutSeenSchema.optional(),
  /** The verdicts that an earlier release gave this run. */
  formerly: z
    .object({ release: z.string(), verdicts: z.array(z.object({ judge: z.string(), verdict: verdictSchema })) })
    .optional(),
  /** How the labels differ from those of the last run on these units. */
  relabelling: z.object({ since: z.string(), changes: z.array(labelChangeSchema), dropped: z.int() }).optional(),
  units: z.array(labelledUnitSchema),
  /** The called judges, each under its name in the spec. */
  judges: z.array(judgeEvidenceSchema),
});
export type RunEvidence = z.infer<typeof runEvidenceSchema>;

/** All that a report is derived from. A control's units keep the ids of the originals. */
export const evidenceSchema = runEvidenceSchema.extend({
  controls: z.array(z.object({ control: controlSchema, run: runEvidenceSchema })),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export const purposeOf = ({ purpose }: RunEvidence): Purpose => purpose ?? { kind: "qualification" };
