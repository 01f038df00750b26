import type { JudgeReport } from "../../analysis/schema/judge.ts";
import type { Decision } from "../../analysis/scoring/decisions.ts";
import { whole } from "../../base/wording.ts";
import type { Guard } from "../../judge/guards.ts";
import type { Share } from "../../stats/share.ts";

/** How a judge went wrong on a unit: the trusted decision and then its own, or the kind of miss. */
export type Fault = `${Decision}-${Decision}` | Guard;

/** Picks out some of a report's disagreements. */
export interface UnitFilter {
  judge: string;
  axis: string;
  direction: Fault | "disagrees";
  /** Null for the units that have no group. */
  group?: string | null;
  /** Another judge, which gave the trusted label. */
  agreeing?: string;
}

/** A count that a page links to its units. */
export interface UnitCount {
  text: string;
  units?: UnitFilter;
}

export const unitCount = (count: number, units: UnitFilter): UnitCount => ({
  text: whole(count),
  ...(count > 0 && { units }),
});

/** The filter for a judge's headline figures, which are those of its first axis. */
export const whose = ({ name, axes }: JudgeReport): Pick<UnitFilter, "judge" | "axis"> => ({
  judge: name,
  axis: axes[0]?.axis ?? "",
});

/** A cell with an agreement figure. Under it, a page links to the units that the judge got wrong. */
export function withWrongCount(
  text: string | null,
  agreement: Share | null,
  filter: Omit<UnitFilter, "direction"> & Partial<UnitFilter>,
): (UnitCount & { under?: UnitCount }) | null {
  if (text === null || !agreement) return null;
  const wrong = agreement.n - agreement.hits;
  if (wrong === 0) return { text };
  return { text, under: { text: `${whole(wrong)} wrong`, units: { direction: "disagrees", ...filter } } };
}
