import { expect } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import type { JudgeReport } from "../../lib/analysis/schema/judge.ts";
import { type Report, reportSchema } from "../../lib/analysis/schema/report.ts";
import type { Unit } from "../../lib/dataset/unit.ts";
import { type Behaviour, evidenceOf, type Scenario, type SimulatedJudge } from "../support/evidence.ts";

/** Every report in these tests must also fit its schema, which admits no NaN, and survive being stored. */
export function reportOf(scenario: Scenario): Report {
  const report = buildReport(evidenceOf(scenario));
  reportSchema.parse(report);
  expect(JSON.parse(JSON.stringify(report))).toEqual(report);
  return report;
}

export function judgeOf(units: Unit[], judge: Behaviour | SimulatedJudge, rest: Partial<Scenario> = {}): JudgeReport {
  return reportOf({ units, ...rest, judges: { judge, ...rest.judges } }).judges[0] as JudgeReport;
}

export const codesOf = (report: Report): string[] => report.warnings.map(({ code }) => code);

export const firstRows =
  (count: number) =>
  ({ row }: Unit): boolean =>
    row < count;
