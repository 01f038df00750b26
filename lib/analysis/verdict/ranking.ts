import type { JudgeReport } from "../schema/judge.ts";
import type { Report } from "../schema/report.ts";

/** The reference judge, if there is one, and then the candidates. */
export const resultsIn = ({ judges, ceiling }: Pick<Report, "judges" | "ceiling">): JudgeReport[] =>
  ceiling?.reference ? [ceiling.reference, ...judges] : judges;

/** False for a recorded judge, and for a panel that has one. */
export const canBeCalled = (judge: JudgeReport): boolean =>
  (judge.members ?? [judge]).every(({ deployment }) => deployment !== null);

const isRecorded = (judge: JudgeReport): number => Number(!canBeCalled(judge));
/** For sorting. An unknown cost counts as the highest. */
export const thousandUnitCost = ({ cost }: JudgeReport): number => cost.moneyPerThousandUnits ?? Number.MAX_VALUE;
export const agreementRate = ({ agreement }: JudgeReport): number => agreement?.rate ?? 0;

/**
 * The judges that pass, the best choice first. Each is good enough, so the cheapest leads. Those of unknown cost follow
 * by agreement, and recorded judges come last, since they cannot be called.
 */
export const rankedPassing = (judges: JudgeReport[]): JudgeReport[] =>
  judges
    .filter(({ verdict }) => verdict === "PASS")
    .sort(
      (one, other) =>
        isRecorded(one) - isRecorded(other) ||
        thousandUnitCost(one) - thousandUnitCost(other) ||
        agreementRate(other) - agreementRate(one),
    );

export const cheapestPassing = (judges: JudgeReport[]): string | null =>
  rankedPassing(judges).find(({ cost }) => cost.moneyPerThousandUnits !== null)?.name ?? null;
