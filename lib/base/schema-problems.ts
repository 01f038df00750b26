import type { z } from "zod";
import type { Problem } from "./refusal.ts";

type Issue = z.core.$ZodIssue;

const CONNECTION_SETTING =
  /^(.*(api|access|secret)key.*|key|.*endpoint|.*url|apibase|(bearer|auth)?token|secret|password)$/;
const EXPECTED: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of keys and values",
  record: "a set of keys and values",
};

/** One problem for each field at fault. No value is repeated, since it may be a secret. */
export function problemsOf(error: z.ZodError): Problem[] {
  return error.issues.flatMap((issue) => explain(issue, []));
}

function explain(issue: Issue, parent: PropertyKey[]): Problem[] {
  const path = [...parent, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ field: fieldOf([...path, key]), message: unknownKey(key) }));
  }
  if (issue.code === "invalid_union") {
    // If only one alternative has the value's type and keys, that is the one meant, and its issues are more exact.
    const ofItsType = issue.errors.filter((issues) => !issues.some(isWrongType));
    const [meant, ...others] =
      ofItsType.length > 1 ? ofItsType.filter((issues) => !issues.some(isStrayKey)) : ofItsType;
    if (meant && others.length === 0) return meant.flatMap((inner) => explain(inner, path));
  }
  return [{ field: fieldOf(path), message: messageOf(issue) }];
}

const isWrongType = ({ code, path }: Issue): boolean =>
  path.length === 0 && (code === "invalid_type" || code === "invalid_value");

const isStrayKey = ({ code, path }: Issue): boolean => path.length === 0 && code === "unrecognized_keys";

const fieldOf = (path: PropertyKey[]): string => path.map(String).join(".") || "(top level)";

function unknownKey(key: string): string {
  return CONNECTION_SETTING.test(key.toLowerCase().replace(/[^a-z]/g, ""))
    ? "must be removed: endpoints and keys belong in the settings, such as AZURE_OPENAI_API_KEY"
    : "is not a known key: check its spelling and its indentation";
}

function messageOf(issue: Issue): string {
  if (issue.code === "too_small" && issue.minimum === 1 && /^Too small: expected (string|array)/.test(issue.message)) {
    return "must not be empty";
  }
  if (issue.code !== "invalid_type" || !issue.message.startsWith("Invalid input")) return issue.message;
  const expected = EXPECTED[issue.expected] ?? issue.expected;
  return issue.message.endsWith("received undefined") ? `is missing: give ${expected}` : `must be ${expected}`;
}
