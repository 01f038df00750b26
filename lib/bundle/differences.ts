import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Evidence } from "../analysis/evidence.ts";
import type { Report } from "../analysis/schema/report.ts";
import { judgedDecision, trustedDecision } from "../analysis/scoring/decisions.ts";
import type { ScoredJudge } from "../analysis/scoring/score-judge.ts";
import { isValid } from "../analysis/scoring/score-judge.ts";
import { studyOf } from "../analysis/scoring/study.ts";
import { entry } from "../base/json.ts";
import { isCalled } from "../judge/judge.ts";
import { leftOutFor } from "../judge/left-out.ts";
import { count, groupBy } from "../stats/share.ts";
import { REPORT } from "./manifest.ts";

const valueSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);

export const changeSchema = z.object({
  file: z.string(),
  path: z.string().describe("The place in the file, such as judges.0.agreement.rate or line 12."),
  old: valueSchema.describe("What the bundle says. Null where it says nothing."),
  new: valueSchema.describe("What was derived again."),
});
export type Change = z.infer<typeof changeSchema>;

/** A change, and what excuses it in a bundle from another release: that release's wording, or its method. */
export interface Difference extends Change {
  excuse?: "wording" | "method" | undefined;
}

/** The report's sentences. Every other string is a name, a code or a quotation, and must be the same. */
const SENTENCE = /(?:^|\.)(?:headline|message|nextSteps\.\d+|ceilingNote|reason|finding|advice|measure)$/;

/**
 * The counts, which must be the same in every release. Comparisons are left out, as the method picks their best judge.
 */
const COUNT =
  /^(?:bar|baselines\.\w+|(?!comparisons|warnings).*\.(?:hits|n|rate|called|planned|\w+Misses|tp|fn|fp|tn|input|output))$/;

/** `Math.exp` and the like may differ in their last digits between versions of Node. */
export const isSameFigure = (a: number, b: number): boolean =>
  Math.abs(a - b) <= 1e-9 * Math.max(Math.abs(a), Math.abs(b)) || Math.abs(a - b) < 1e-15;

const isNested = (value: unknown): value is object => typeof value === "object" && value !== null;

function shown(value: unknown): Change["old"] {
  if (isNested(value)) return Array.isArray(value) ? `a list of ${value.length}` : "an object";
  return (value ?? null) as Change["old"];
}

/** Another release may have other fields and other sentences. Its counts must still be the same. */
export function compareReports(stored: unknown, derived: unknown, sameRelease: boolean, path = ""): Difference[] {
  if (isNested(stored) && isNested(derived) && Array.isArray(stored) === Array.isArray(derived)) {
    const [old, now] = [new Map(Object.entries(stored)), new Map(Object.entries(derived))];
    const keys = new Set([...old.keys(), ...now.keys()]);
    return [...keys].flatMap((key) =>
      compareReports(old.get(key), now.get(key), sameRelease, path ? `${path}.${key}` : key),
    );
  }
  if (typeof stored === "number" && typeof derived === "number" ? isSameFigure(stored, derived) : stored === derived) {
    return [];
  }
  const isOtherField = (stored === undefined || derived === undefined) && !/\.\d+$/.test(path);
  const excuse = isOtherField || SENTENCE.test(path) ? "wording" : COUNT.test(path) ? undefined : "method";
  return [{ file: REPORT, path, old: shown(stored), new: shown(derived), excuse: sameRelease ? undefined : excuse }];
}

/** Gives the first line that differs. Another release words its documents differently, so they are only listed. */
export function compareDocuments(file: string, stored: string, derived: string, sameRelease: boolean): Difference[] {
  if (stored === derived) return [];
  const now = derived.split("\n");
  const old = stored.split("\n", now.length + 1);
  const line = [...old, null].findIndex((text, place) => text !== now[place]);
  const excuse = sameRelease ? undefined : "wording";
  return [{ file, path: `line ${line + 1}`, old: old[line] ?? null, new: now[line] ?? null, excuse }];
}

/** A judge's agreement on one axis, with nothing left out but its own output, and nothing withheld. */
function plainCount({ run, evidence, ...judge }: ScoredJudge, axis: string): { hits: number; n: number } {
  const leftOut = leftOutFor(judge, evidence.setup?.servedModel ?? null);
  const byUnit = groupBy(
    evidence.judgments.toSorted((one, other) => one.order - other.order),
    ({ unit }) => unit,
  );
  const results = run.units.flatMap((unit) => {
    const answers = (byUnit.get(unit.id) ?? []).flatMap(({ outcome }) =>
      outcome.kind === "verdict" ? (entry(outcome.answers, axis) ?? []) : [],
    );
    const trusted = trustedDecision(unit, axis, run.spec);
    if (!trusted || answers.length < judge.orders.length || leftOut(unit) === "own-output") return [];
    return judgedDecision(answers, run.spec) === trusted;
  });
  return { hits: count(results, Boolean), n: results.length };
}

/** In release 0.1.0 the ceiling was two raters' agreement. That figure is still checked, as `ceiling.raters`. */
function allowForRaters(differences: Difference[], { ceiling }: Partial<Report>): Difference[] {
  const wasOfPair = ceiling?.source === "raters" && isDeepStrictEqual(ceiling.agreement, ceiling.raters?.agreement);
  if (!wasOfPair) return differences;
  return differences.map((one) => (one.path.startsWith("ceiling.agreement.") ? { ...one, excuse: "method" } : one));
}

/**
 * Today's method may leave out units or withhold figures that an earlier one counted. The counts of such a judge then
 * differ rightly, so its agreement is counted again in the plain way, and the rest is put down to the method.
 */
export function allowForMethod(found: Difference[], stored: Partial<Report>, evidence: Evidence): Difference[] {
  const differences = allowForRaters(found, stored);
  const { judges } = studyOf(evidence);
  const affected = judges
    .filter((judge) => !isValid(judge) || judge.leftOut["in-instructions"] > 0)
    .flatMap((judge) => {
      const place = evidence.spec.judges.findIndex(({ name }) => name === judge.name);
      const stated = (place < 0 ? stored.ceiling?.reference : stored.judges?.[place])?.agreement;
      return stated ? { judge, stated, path: place < 0 ? "ceiling.reference" : `judges.${place}` } : [];
    });
  if (affected.length === 0) return differences;
  const miscounted = affected.flatMap(({ judge, stated: { hits, n }, path }) =>
    isCalled(judge) ? compareReports({ hits, n }, plainCount(judge, judge.main.axis), true, `${path}.agreement`) : [],
  );
  const isUnaffected = (path: string): boolean =>
    /^(judges\.\d+|baselines)\./.test(path) && !affected.some((one) => path.startsWith(`${one.path}.`));
  const excused = differences.map(
    (one): Difference => (isUnaffected(one.path) ? one : { ...one, excuse: one.excuse ?? "method" }),
  );
  return [...miscounted, ...excused];
}
