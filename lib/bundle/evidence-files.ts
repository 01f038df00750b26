import { z } from "zod";
import {
  controlSchema,
  type Evidence,
  judgeEvidenceSchema,
  type RunEvidence,
  runEvidenceSchema,
} from "../analysis/evidence.ts";
import { evidenceOn } from "../analysis/scoring/score-judge.ts";
import { LIMITS } from "../base/limits.ts";
import { Refusal } from "../base/refusal.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { labelledUnitSchema } from "../dataset/label.ts";
import { judgmentSchema } from "../judge/judgment.ts";
import { judgeSpecsOf, specSchema } from "../spec/spec.ts";
import { type Files, indentedJson } from "./manifest.ts";

const runFileSchema = runEvidenceSchema.omit({ spec: true, units: true }).extend({
  judges: z.array(judgeEvidenceSchema.extend({ judgments: z.int() })).max(LIMITS.judges + 1),
  controls: z.array(controlSchema).optional(),
});
type RunFile = z.infer<typeof runFileSchema>;

// Paths hold numbers, never names: a name is the user's text.
const controlFolder = (place: number): string => `controls/${place + 1}/`;
export const judgmentsPath = (folder: string, place: number): string => `${folder}judgments/${place + 1}.jsonl`;

/** The run and its controls, each with the folder that holds it. */
export const runsOf = (evidence: Evidence): { folder: string; run: RunEvidence }[] => [
  { folder: "", run: evidence },
  ...evidence.controls.map(({ run }, place) => ({ folder: controlFolder(place), run })),
];

const ROWS_AT_ONCE = 1000;

/** Lines are joined in parts, so that the garbage collector does not have to move each one. */
function jsonLines(rows: unknown[]): string {
  let text = "";
  for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) {
    const lines = rows.slice(from, from + ROWS_AT_ONCE).map((row) => JSON.stringify(row));
    text += `${lines.join("\n")}\n`;
  }
  return text;
}

export function writeEvidence(evidence: Evidence): Files {
  const files: Files = new Map();
  for (const { folder, run } of runsOf(evidence)) {
    const { spec, units, judges: _called, ...rest } = run;
    const judges = judgeSpecsOf(spec).map((judge) => evidenceOn(run, judge));
    const runFile: RunFile = {
      ...rest,
      judges: judges.map((judge) => ({ ...judge, judgments: judge.judgments.length })),
      controls: folder ? undefined : evidence.controls.map(({ control }) => control),
    };
    files.set(`${folder}spec.json`, indentedJson(spec)).set(`${folder}run.json`, indentedJson(runFile));
    const unitLines = jsonLines(units);
    if (unitLines !== files.get("units.jsonl")) files.set(`${folder}units.jsonl`, unitLines);
    for (const [place, { judgments }] of judges.entries())
      files.set(judgmentsPath(folder, place), jsonLines(judgments));
  }
  return files;
}

export const damaged = (field: string, message: string): Refusal =>
  new Refusal("invalid", `The bundle cannot be read: ${field} ${message}. Get a fresh copy.`, [{ field, message }]);

export function textOf(files: Files, path: string): string {
  const text = files.get(path);
  if (text === undefined) throw damaged(path, "is missing");
  return text;
}

function parse<T>(text: string, schema: z.ZodType<T>, place: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw damaged(place, "is not JSON");
  }
  const issue = schema.safeParse(value).error?.issues[0];
  if (issue) throw damaged(place, `has a bad ${issue.path.join(".") || "value"} (${issue.message})`);
  // The value as it was written: zod's copy drops an axis or a column named `__proto__`.
  return value as T;
}

export const readJson = <T>(files: Files, path: string, schema: z.ZodType<T>): T =>
  parse(textOf(files, path), schema, path);

export interface StoredEvidence {
  evidence: Evidence;
  /** Path → the number of lines that its `run.json` says it has, and the number that it has. */
  counts: Map<string, { stated: number; held: number }>;
}

export function readEvidence(files: Files): StoredEvidence {
  const counts: StoredEvidence["counts"] = new Map();
  function readLines<T>(path: string, schema: z.ZodType<T>, stated: number): T[] {
    const lines = textOf(files, path).matchAll(/[^\n]+/g);
    const rows = Array.from(lines, ([line], at) => parse(line, schema, `${path} line ${at + 1}`));
    counts.set(path, { stated, held: rows.length });
    return rows;
  }

  function readRun(folder: string, sharedUnits?: LabelledUnit[]): RunEvidence & Pick<RunFile, "controls"> {
    const stored = readJson(files, `${folder}spec.json`, specSchema);
    // A default that a later release adds applies to older bundles too.
    const spec = { ...specSchema.parse(stored), ...stored };
    const run = readJson(files, `${folder}run.json`, runFileSchema);
    if (run.judges.length !== judgeSpecsOf(spec).length) throw damaged(`${folder}run.json`, "lacks the spec's judges");
    const unitsPath = `${folder}units.jsonl`;
    const units =
      sharedUnits && !files.has(unitsPath) ? sharedUnits : readLines(unitsPath, labelledUnitSchema, run.dataset.units);
    const judges = run.judges.map((judge, place) => ({
      ...judge,
      judgments: readLines(judgmentsPath(folder, place), judgmentSchema, judge.judgments),
    }));
    return { ...run, spec, units, judges };
  }

  const run = readRun("");
  const controls = (run.controls ?? []).map((control, at) => ({ control, run: readRun(controlFolder(at), run.units) }));
  return { evidence: { ...run, controls }, counts };
}
