import type { JudgeReport } from "../../analysis/schema/judge.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { type TonedCell, verdictCell } from "./blocks.ts";

/** A judge as a row of a table or a chart. */
export interface JudgeRow extends JudgeReport {
  badge: TonedCell;
}

/** The candidates, and then the reference, which measures the ceiling and is not up for a verdict. */
export function judgeRowsOf({ judges, ceiling }: Report): JudgeRow[] {
  const candidates = judges.map((judge) => ({ ...judge, badge: verdictCell(judge.verdict) }));
  const reference = ceiling?.reference;
  if (!reference) return candidates;
  return [
    ...candidates,
    { ...reference, badge: { text: reference.agreement ? "ceiling" : reference.verdict, tone: "void" } },
  ];
}

/** Those whose figures are not withheld. */
export const measuredOf = (report: Report): JudgeRow[] => judgeRowsOf(report).filter(({ agreement }) => agreement);
