import type { JudgeReport } from "../../analysis/schema/judge.ts";
import type { Report } from "../../analysis/schema/report.ts";

export const groupTitle = (group: string | null): string => group ?? "(no group)";

/** Such as "pass × 90, fail × 10". */
export const joinedEntries = (record: object, between: string): string =>
  Object.entries(record)
    .map((entry) => entry.join(between))
    .join(", ");

export const decidingFirst = ({ axes, decides }: Report): string[] => [
  ...decides,
  ...axes.map(({ axis }) => axis).filter((axis) => !decides.includes(axis)),
];

/** An axis is marked as deciding only where some other axis is not. */
export const axisTitle = (axis: string, { axes, decides }: Report): string =>
  decides.length < axes.length && decides.includes(axis) ? `${axis} (decides)` : axis;

/** The bar that a judge's headline figures are held against. */
export const barOf = ({ axes }: JudgeReport): number | null => axes[0]?.bar ?? null;
