import { Lexer, LineCounter, parseDocument, type YAMLError } from "yaml";
import { z } from "zod";
import { LIMITS, MB } from "../base/limits.ts";
import { Refusal } from "../base/refusal.ts";
import { problemsOf } from "../base/schema-problems.ts";
import { datasetOptionsSchema } from "../dataset/dataset.ts";
import { decodeText } from "../dataset/formats/decode.ts";
import { blankComments } from "../dataset/formats/json.ts";
import { judgeSpecSchema } from "../judge/judge.ts";
import { type Messages, messagesSchema } from "../judge/messages.ts";
import { specSchema } from "./spec.ts";

const path = z.string().min(1).describe("The dataset's file or folder, relative to the spec.");

const round = z.string().min(1).describe("A round of labelling, whose labels are taken as they stand.");

const judgeSchema = judgeSpecSchema.extend({
  messages: z
    .union([messagesSchema, z.string().min(1)], { error: "must be a list of { role, content }, or a file's path" })
    .optional()
    .describe("Your own request, with {{column}} placeholders, or a JSON or YAML file of it, relative to the spec."),
});

export const specFileSchema = specSchema.extend({
  reference: judgeSchema.optional().describe(specSchema.shape.reference.description ?? ""),
  judges: z.array(judgeSchema).min(1).max(LIMITS.judges),
  $schema: z.string().optional().describe("Lets an editor check and complete this file."),
  dataset: z.union([path, z.strictObject({ path, ...datasetOptionsSchema.shape }), z.strictObject({ round })], {
    error: "must be a path such as units.csv, { path: units.csv } with options, or { round: ID }",
  }),
});
export type SpecFile = z.infer<typeof specFileSchema>;

/** Far more than a spec for the largest panel needs. The parser's check for repeated keys is quadratic. */
const MOST_TOKENS = 30_000;
const STARTS_AS_JSON = /^\s*(\/[/*]|(\[\s*)?\{\s*["/])/;

/** The parser's own messages can quote the file, which may hold a key. */
const SYNTAX_ADVICE: Partial<Record<YAMLError["code"], string>> = {
  BAD_DQ_ESCAPE: "has a backslash inside double quotes: double it or, in YAML, use single quotes",
  BAD_INDENT: "is indented differently from its neighbours, or follows a bracket that is not closed",
  BLOCK_AS_IMPLICIT_KEY: 'has a second ": " or is wrongly indented: put text that holds a colon in quotes',
  DUPLICATE_KEY: "repeats a key: keep one",
  MISSING_CHAR: "lacks a closing quote, a comma, or a colon followed by a space",
  MULTIPLE_DOCS: "starts a second document: keep one",
  TAB_AS_INDENT: "is indented with a tab: use spaces",
};

/** Reads a spec as JSON or YAML. */
export function parseSpecFile(bytes: Uint8Array): SpecFile {
  const value = parseSyntax("The spec", bytes);
  if (value === null) throw new Refusal("invalid", "The spec is empty. It needs a name, a dataset, a bar and judges.");
  const result = specFileSchema.safeParse(value);
  if (!result.success) throw new Refusal("invalid", "The spec is not valid.", problemsOf(result.error));
  return result.data;
}

/** Reads the JSON or YAML file that a judge's `messages` names. */
export function parseMessagesFile(name: string, bytes: Uint8Array): Messages {
  const result = messagesSchema.safeParse(parseSyntax(name, bytes));
  if (result.success) return result.data;
  throw new Refusal("invalid", `${name} must hold a list of { role, content }.`, problemsOf(result.error));
}

/** `name` is what the messages to the user call the file. */
function parseSyntax(name: string, bytes: Uint8Array): unknown {
  const tooLarge = (fault: string): Refusal =>
    new Refusal("too-large", `${name} ${fault}. It should hold settings only, and name the dataset by its path.`);
  if (bytes.length > LIMITS.specBytes) throw tooLarge(`is over ${LIMITS.specBytes / MB} MB`);
  const text = [...decodeText({ name, bytes })].join("").replace(/\r\n?/g, "\n");
  if (/^\s*```/.test(text)) throw new Refusal("invalid", `${name} is inside a code fence. Remove the \`\`\` lines.`);
  // JSON is YAML once its comments are gone.
  const source = STARTS_AS_JSON.test(text) ? blankComments(text) : text;
  let tokens = 0;
  for (const _ of new Lexer().lex(source)) if (++tokens > MOST_TOKENS) throw tooLarge("has too many values");

  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
  const faults = [...document.errors, ...document.warnings];
  if (faults.some(({ code }) => code === "RESOURCE_EXHAUSTION")) throw tooLarge("is nested too deeply");
  if (faults.length > 0) {
    const byLine = new Map(faults.toReversed().map(({ code, pos }) => [lineCounter.linePos(pos[0]).line, code]));
    const lines = source.split("\n");
    const problems = [...byLine]
      .sort(([a], [b]) => a - b)
      .map(([line, code]) => ({ field: `line ${line}`, message: adviceOn(lines[line - 1] ?? "", code) }));
    throw new Refusal("invalid", `${name} is not valid YAML or JSON.`, problems);
  }
  try {
    return document.toJS();
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge("is nested too deeply");
    if (String(error).includes("Excessive alias count")) throw tooLarge("has aliases that expand too far");
    throw new Refusal("invalid", `${name} has a *alias or << that names no mapping. Quote text that starts with *.`);
  }
}

function adviceOn(line: string, code: YAMLError["code"]): string {
  if (line.includes("\u00a0")) return "has a no-break space, as text copied from a web page may: type an ordinary one";
  return (
    SYNTAX_ADVICE[code] ?? "cannot be read: check the space after its colon, and quote text that starts with a symbol"
  );
}
