import { z } from "zod";
import { total } from "../stats/share.ts";

export const deploymentSchema = z.strictObject({
  deployment: z.string().trim().min(1).max(200),
  connection: z
    .string()
    .regex(/^[a-z0-9]{1,40}$/i, "must be the name of a connection: letters and digits")
    .optional()
    .describe("A connection that the operator configured. Default: the Foundry resource."),
});
export type Deployment = z.infer<typeof deploymentSchema>;

/** The same for all judges that share a deployment, and so its quota. */
export const deploymentKey = ({ connection, deployment }: Deployment): string =>
  `${connection?.toLowerCase() ?? ""}/${deployment}`;

export const parametersSchema = z.strictObject({
  temperature: z.number().min(0).max(2).optional(),
  maxTokens: z.int().min(16).max(128_000).optional(),
  reasoningEffort: z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional(),
  responseFormat: z.enum(["json_schema", "json_object", "text"]).optional(),
});

/** The ways of asking that deployments take. The probe finds which one a deployment needs. */
const dialectSchema = z.enum(["chat", "legacy-chat", "messages"]);
export type Dialect = z.infer<typeof dialectSchema>;

/** Chat completions renamed its token cap, and a deployment may know only one of the two names. */
export const CAP_FIELDS: Record<Dialect, string> = {
  chat: "max_completion_tokens",
  "legacy-chat": "max_tokens",
  messages: "max_tokens",
};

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

/** `output` includes `reasoning`. `input` includes the tokens that were read from the prompt cache or written to it. */
export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number(),
  cacheRead: z.number().optional(),
  cacheWrite: z.number().optional(),
});
export type Tokens = z.infer<typeof tokensSchema>;

/** Leaves out a count of nothing, as most calls use no cache. */
export const cacheTokens = (
  cacheRead: number | null | undefined,
  cacheWrite: number | null | undefined,
): Pick<Tokens, "cacheRead" | "cacheWrite"> => ({
  ...(cacheRead && { cacheRead }),
  ...(cacheWrite && { cacheWrite }),
});

/** Null when none of the counts is known. */
export function sumOfTokens(counts: (Tokens | null | undefined)[]): Tokens | null {
  const known = counts.filter((tokens) => tokens !== null && tokens !== undefined);
  if (known.length === 0) return null;
  const sum = (part: keyof Tokens): number => total(known, (tokens) => tokens[part] ?? 0);
  const cached = cacheTokens(sum("cacheRead"), sum("cacheWrite"));
  return { input: sum("input"), output: sum("output"), reasoning: sum("reasoning"), ...cached };
}

const rate = z.number().nonnegative();
export const priceSchema = z.strictObject({
  input: rate,
  output: rate,
  cacheRead: rate.optional().describe("For input read from the prompt cache. Default: half of `input`."),
  cacheWrite: rate.optional().describe("For input written to the prompt cache. Default: 1.25 times `input`."),
});
export type Price = z.infer<typeof priceSchema>;

/** Shares of the input price. Reads get the smallest discount that vendors give, so that the cost errs high. */
const CACHE_RATES = { read: 0.5, write: 1.25 };

/** A price is for a million tokens. */
export function moneyFor(tokens: Omit<Tokens, "reasoning">, price: Price): number {
  const { input, output, cacheRead = 0, cacheWrite = 0 } = tokens;
  const uncached = Math.max(0, input - cacheRead - cacheWrite) * price.input;
  const read = cacheRead * (price.cacheRead ?? CACHE_RATES.read * price.input);
  const written = cacheWrite * (price.cacheWrite ?? CACHE_RATES.write * price.input);
  return (uncached + read + written + output * price.output) / 1e6;
}

/** The most that may be spent. */
export const budgetSchema = z.strictObject({
  tokens: z.int().positive().optional(),
  money: z.number().positive().optional(),
});
export type Budget = z.infer<typeof budgetSchema>;
