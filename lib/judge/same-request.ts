import type { Problem } from "../base/refusal.ts";
import { Refusal } from "../base/refusal.ts";
import { type DatasetSummary, lacksPrompts } from "../dataset/dataset.ts";
import { plainText } from "../dataset/unit.ts";
import type { Column, Headers, Shown } from "./columns.ts";
import { cellIn, findColumn } from "./columns.ts";
import type { CalledJudge } from "./judge.ts";

const hasField = ({ columns = {} }: Headers, field: string): boolean => Object.hasOwn(columns, field);

/** The other file's response a is read from the column that held response b. */
const hasSidesSwapped = ({ columns }: DatasetSummary, other: Headers): boolean =>
  columns.response_a !== columns.response_b &&
  columns.response_a === other.columns?.response_b &&
  columns.response_b === other.columns?.response_a;

/**
 * The judge, made to send for another file's units the very request that it was qualified with. It is shown every
 * column that it was shown then, and no other. Refuses a file that lacks one of them.
 */
export function withSameRequest(judge: CalledJudge, qualified: DatasetSummary, other: Headers): CalledJudge {
  const { template } = judge;
  const needed = template.columnsBeside.filter(({ name, isKept }) => isKept || hasField(qualified, name));
  const problems: Problem[] = [];
  const kept: [name: string, source: Column][] = [];
  for (const { name, isKept, twin = name } of needed) {
    // A column that belongs to one response goes wherever that response goes.
    const found = findColumn(isKept && hasSidesSwapped(qualified, other) ? twin : name, other);
    if ("problem" in found) problems.push({ field: qualified.columns?.[name] ?? name, message: found.problem });
    else if (isKept) kept.push([name, found]);
  }
  if (problems.length > 0) {
    throw new Refusal("invalid", `${judge.name} was qualified with columns that are missing here.`, problems);
  }

  const asQualified = (unit: Shown): Shown => ({
    ...unit,
    prompt: lacksPrompts(qualified) ? "" : unit.prompt,
    reference: hasField(qualified, "reference") ? unit.reference : undefined,
    kept: Object.fromEntries(kept.map(([name, source]) => [name, plainText(cellIn(unit, source) ?? "")])),
  });
  return { ...judge, template: { ...template, for: (unit, order) => template.for(asQualified(unit), order) } };
}
