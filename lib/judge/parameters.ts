import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { nameKey } from "../dataset/layouts/column-names.ts";
import { type CallParameters, parametersSchema } from "../model/deployment.ts";

const KNOWN = Object.keys(parametersSchema.shape);

/** These rules are tried on a name without its case and punctuation. */
const REFUSED: [names: RegExp, advice: string][] = [
  [
    /^(max(completion|output|new)?tokens|n(um)?predict)$/,
    "must be written maxTokens, so that a budget can count on it",
  ],
  [/^(model|deployment)$/, "must be removed: the judge's `deployment` names the model"],
  [/^(messages|system|prompt|input|instructions)$/, "must be removed: the prompt belongs in `messages` or `rubric`"],
  [/^(stream|streamoptions|background|n|bestof)$/, "must be removed: judgeproof reads one whole reply to each call"],
  [/^extra(body)?$/, "must be removed: write its parameters directly under `parameters`"],
];

const SECRET_NAMES = [
  /(api|access|secret|subscription)key|secret|password|credential|connectionstring/,
  /authori[sz]ation|authentication/,
  /^(key|(bearer|auth|access|api)?token|apibase)$/,
  /(headers|endpoint|url)$/,
];
/** The keys in these parts of a JSON Schema are the fields and types of a reply, which may have any name. */
const SCHEMA_PARTS = ["properties", "$defs", "definitions"];

const holdsSecret = (name: string, value: unknown): boolean =>
  SECRET_NAMES.some((names) => names.test(nameKey(name))) ||
  (!SCHEMA_PARTS.includes(name) &&
    Object.entries(value instanceof Object ? value : {}).some((inner) => holdsSecret(...inner)));

/** A server may ignore a parameter that it does not know, so a slip in a known name would otherwise go unnoticed. */
const MOST_SLIPS = 2;

function problemWith(name: string, value: unknown): string | undefined {
  if (holdsSecret(name, value)) {
    return "must be removed: a spec is stored and exported, so endpoints and keys belong in the settings";
  }
  if (name === "response_format") {
    return value instanceof Object ? undefined : "must be as the API takes it, such as { type: json_object }";
  }
  const key = nameKey(name);
  const meant = KNOWN.find(
    (known) => distance(nameKey(known), key) <= MOST_SLIPS || (key === "temp" && known === "temperature"),
  );
  return REFUSED.find(([names]) => names.test(key))?.[1] ?? (meant && `must be written ${meant}`);
}

/** The parameters that judgeproof knows, and any others that the deployment takes. */
export const judgeParametersSchema = parametersSchema.catchall(z.unknown()).superRefine((parameters, context) => {
  for (const [name, value] of Object.entries(parameters)) {
    const message = KNOWN.includes(name) ? undefined : problemWith(name, value);
    if (message) context.addIssue({ code: "custom", path: [name], message });
  }
});
export type JudgeParameters = z.infer<typeof judgeParametersSchema>;

/** The user's parameters as the model layer takes them. */
export function callParametersOf(parameters: JudgeParameters): Partial<CallParameters> {
  const entries = Object.entries(parameters);
  const extra = entries.filter(([name]) => !KNOWN.includes(name));
  return {
    ...Object.fromEntries(entries.filter(([name]) => KNOWN.includes(name))),
    // A format of judgeproof's own would replace the user's.
    ...("response_format" in parameters && { responseFormat: "text" }),
    ...(extra.length > 0 && { extra: Object.fromEntries(extra) }),
  };
}
