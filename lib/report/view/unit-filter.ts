import type { JudgeReport } from "../../analysis/schema/judge.ts";
import type { Decision } from "../../analysis/scoring/decisions.ts";
import { againstBar, estimate, whole } from "../../base/wording.ts";
import type { Guard } from "../../judge/guards.ts";
import type { Rate } from "../../stats/rate.ts";
import type { Share } from "../../stats/share.ts";

/** What a judge made of a unit: the trusted decision and then its own, or the kind of miss. */
export type Result = `${Decision}-${Decision}` | Guard;

/** One result, or several. Only `all` takes in the units that no judge was asked about. */
export type Direction = Result | "disagrees" | "agrees" | "scored" | "asked" | "all";

/** The titles of the subsets of units that a page offers. A title is also the name by which a count links to one. */
export const AMONG = {
  label: (label: string, axis: string) => `Labelled ${label} on ${axis}`,
  length: (words: string) => `Responses of ${words} words`,
  author: (family: string) => `With a response by ${family}`,
  stake: (family: string) => `Where ${family} has a stake`,
  rater: (rater: string, axis: string) => `Rated on ${axis} by ${rater} and another`,
  ownOutput: (judge: string) => `Written by ${judge}`,
  moved: (way: "toward" | "away from", judge: string) => `Label moved ${way} ${judge}`,
  agreedEarlier: (judge: string) => `Earlier label matched ${judge}`,
  control: (change: "fixed" | "broken", judge: string, run: string) => `For ${judge}, ${change} in run ${run}`,
};

/** Picks out some of a report's units. */
export interface UnitFilter {
  judge?: string;
  axis?: string;
  direction: Direction;
  /** Null for the units that have no group. */
  group?: string | null;
  /** Another judge, which gave the trusted label. */
  agreeing?: string;
  /** One of `AMONG`. */
  among?: string;
}

export type Scope = Omit<UnitFilter, "direction">;

/** A count that a page links to its units. */
export interface UnitCount {
  text: string;
  units?: UnitFilter;
  /** The same text in pieces, where it holds several counts. */
  parts?: UnitCount[];
}

export const unitCount = (count: number, units: UnitFilter): UnitCount => ({
  text: whole(count),
  ...(count > 0 && { units }),
});

export const countAmong = (count: number, among: string): UnitCount => unitCount(count, { among, direction: "all" });

export function inParts(...pieces: (UnitCount | string)[]): UnitCount {
  const parts = pieces.map((piece) => (typeof piece === "string" ? { text: piece } : piece));
  return { text: parts.map(({ text }) => text).join(""), parts };
}

/** The filter for a judge's headline figures, which are those of its first axis. */
export const whose = ({ name, axes }: JudgeReport): Scope => ({ judge: name, axis: axes[0]?.axis ?? "" });

/** A count of a judge's units. It has no link if the judge's figures are withheld, since the page then lacks them. */
export const judgeCount = (judge: JudgeReport, count: number, direction: Direction): UnitCount =>
  judge.agreement ? unitCount(count, { ...whose(judge), direction }) : { text: whole(count) };

/** Such as 95/100, where the 100 are the units that a judge scored. */
export const outOfScored = ({ hits, n }: Share, direction: Direction, scope: Scope): UnitCount =>
  inParts(unitCount(hits, { ...scope, direction }), "/", unitCount(n, { ...scope, direction: "scored" }));

type CountCell = UnitCount & { under?: UnitCount };

/** The line under an agreement figure, which a page links to the units that the judge got wrong. */
const wrongCount = ({ hits, n }: Share, filter: Partial<UnitFilter>): UnitCount | undefined =>
  hits < n ? { text: `${whole(n - hits)} wrong`, units: { direction: "disagrees", ...filter } } : undefined;

export const agreementEstimate = (
  agreement: Rate | null,
  bar: number | null,
  filter: Partial<UnitFilter>,
): CountCell | null =>
  agreement && { text: estimate(againstBar(agreement, bar)), under: wrongCount(agreement, filter) };

export const agreementCounts = (agreement: Share | null, scope: Scope): CountCell | null =>
  agreement && { ...outOfScored(agreement, "agrees", scope), under: wrongCount(agreement, scope) };
