import type { JudgeReport } from "../../analysis/schema/judge.ts";
import type { Report } from "../../analysis/schema/report.ts";
import type { Cell } from "./blocks.ts";
import { type Tone, toneOf } from "./blocks.ts";

export interface Member extends JudgeReport {
  badge: Cell & { tone: Tone };
}

/** The candidates, and then the reference, which measures the ceiling and is not up for a verdict. */
export function membersOf({ judges, ceiling }: Report): Member[] {
  const members = judges.map((judge) => ({ ...judge, badge: { text: judge.verdict, tone: toneOf(judge.verdict) } }));
  const reference = ceiling?.reference;
  if (!reference) return members;
  return [
    ...members,
    { ...reference, badge: { text: reference.agreement ? "ceiling" : reference.verdict, tone: "void" } },
  ];
}

/** Those whose figures are not withheld. */
export const measuredOf = (report: Report): Member[] => membersOf(report).filter(({ agreement }) => agreement);
