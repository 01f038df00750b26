import { z } from "zod";

export const deploymentSchema = z.strictObject({
  deployment: z.string().trim().min(1).max(200),
  connection: z
    .string()
    .regex(/^[a-z0-9]{1,40}$/i, "must be the name of a connection: letters and digits")
    .optional()
    .describe("A connection that the operator configured. Default: the Foundry resource."),
});
export type Deployment = z.infer<typeof deploymentSchema>;

export const parametersSchema = z.strictObject({
  temperature: z.number().min(0).max(2).optional(),
  maxTokens: z.int().min(16).max(128_000).optional(),
  reasoningEffort: z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional(),
  responseFormat: z.enum(["json_schema", "json_object", "text"]).optional(),
});

/** The ways of asking that deployments take. The probe finds which one a deployment needs. */
export const dialectSchema = z.enum(["chat", "legacy-chat"]);
export type Dialect = z.infer<typeof dialectSchema>;

/** What is sent with every call of one judge. */
export const callParametersSchema = z.object({
  ...parametersSchema.required({ maxTokens: true, responseFormat: true }).shape,
  dialect: dialectSchema,
  /** The user's further fields, which go into the request's body as they are. */
  extra: z.record(z.string(), z.unknown()).optional(),
});
export type CallParameters = z.infer<typeof callParametersSchema>;

/** What the probe learnt of a deployment. */
export const setupSchema = z.object({
  parameters: callParametersSchema,
  servedModel: z.string().nullable(),
  /** In plain words, such as "Refuses temperature 0, so none is sent." */
  quirks: z.array(z.string()),
  probedAt: z.string(),
});
export type Setup = z.infer<typeof setupSchema>;

/** `output` includes `reasoning`. */
export const tokensSchema = z.object({ input: z.number(), output: z.number(), reasoning: z.number() });
export type Tokens = z.infer<typeof tokensSchema>;

export const priceSchema = z.strictObject({ input: z.number().nonnegative(), output: z.number().nonnegative() });
export type Price = z.infer<typeof priceSchema>;

/** A price is for a million tokens. */
export const moneyFor = (tokens: Omit<Tokens, "reasoning">, price: Price): number =>
  (tokens.input * price.input + tokens.output * price.output) / 1e6;

/** The most that may be spent. */
export const budgetSchema = z.strictObject({
  tokens: z.int().positive().optional(),
  money: z.number().positive().optional(),
});
export type Budget = z.infer<typeof budgetSchema>;
