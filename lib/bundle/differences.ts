import { z } from "zod";
import { REPORT } from "./manifest.ts";

const valueSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);

export const changeSchema = z.object({
  file: z.string(),
  path: z.string().describe("The place in the file, such as judges.0.agreement.rate or line 12."),
  old: valueSchema.describe("What the bundle says. Null where it says nothing."),
  new: valueSchema.describe("What was derived again."),
});
export type Change = z.infer<typeof changeSchema>;

/** A change, and whether it is only how another release words its reports. */
export interface Difference extends Change {
  reworded?: boolean;
}

/** The report's sentences. Every other string is a name, a code or a quotation, and must be the same. */
const SENTENCE = /(?:^|\.)(?:headline|message|nextSteps\.\d+|ceilingNote|reason|finding|advice|measure)$/;

/** `Math.exp` and the like may differ in their last digits between versions of Node. */
export const isSameFigure = (a: number, b: number): boolean =>
  Math.abs(a - b) <= 1e-9 * Math.max(Math.abs(a), Math.abs(b)) || Math.abs(a - b) < 1e-15;

const isNested = (value: unknown): value is object => typeof value === "object" && value !== null;

function shown(value: unknown): Change["old"] {
  if (isNested(value)) return Array.isArray(value) ? `a list of ${value.length}` : "an object";
  return (value ?? null) as Change["old"];
}

/** Another release may have other fields and other sentences. Its figures and verdicts must still be the same. */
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
  const reworded = !sameRelease && (isOtherField || SENTENCE.test(path));
  return [{ file: REPORT, path, old: shown(stored), new: shown(derived), reworded }];
}

/** Gives the first line that differs. Another release words its documents differently, so they are only listed. */
export function compareDocuments(file: string, stored: string, derived: string, sameRelease: boolean): Difference[] {
  if (stored === derived) return [];
  const now = derived.split("\n");
  const old = stored.split("\n", now.length + 1);
  const line = [...old, null].findIndex((text, place) => text !== now[place]);
  return [{ file, path: `line ${line + 1}`, old: old[line] ?? null, new: now[line] ?? null, reworded: !sameRelease }];
}
