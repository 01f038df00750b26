import { z } from "zod";

/** 95%, as [lower, upper]. */
export const intervalSchema = z.tuple([z.number(), z.number()]);

export const shareSchema = z.object({ hits: z.int(), n: z.int(), rate: z.number() });

export const rateSchema = shareSchema.extend({
  interval: intervalSchema.describe("The gate interval: Wilson, widened for clusters."),
});

export const agreementSchema = rateSchema.extend({
  wilson: intervalSchema,
  bootstrap: intervalSchema,
  clusters: z.int().nullable().describe("Null when the units have none."),
});
export type Agreement = z.infer<typeof agreementSchema>;

export const effectSchema = z.object({ value: z.number(), interval: intervalSchema });

/**
 * UNCONFIRMED takes the place of PASS on open units, and MEASURED is for a run that has no bar. The last three come
 * with no agreement figure, nor anything derived from one.
 */
export const verdictSchema = z.enum([
  "PASS",
  "FAIL",
  "UNDERPOWERED",
  "UNCONFIRMED",
  "MEASURED",
  "INVALID",
  "CANNOT_PASS",
  "INCOMPLETE",
]);
export type Verdict = z.infer<typeof verdictSchema>;
