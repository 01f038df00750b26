import { z } from "zod";
import { byCodeUnit } from "../../base/digest.ts";
import { quoted } from "../../base/wording.ts";
import { mirrored } from "../../dataset/label.ts";
import { nameKey } from "../../dataset/layouts/column-names.ts";
import type { Kind, Unit } from "../../dataset/unit.ts";
import { singlesIn } from "../../judge/panel.ts";
import type { Clustered } from "../../stats/clusters.ts";
import { TAIL } from "../../stats/intervals.ts";
import { clusteredShareOf, intervalOf } from "../../stats/rate.ts";
import { count, fractionOf, groupBy, share } from "../../stats/share.ts";
import { pairwiseCoin } from "../scoring/blind-rules.ts";
import type { Decision } from "../scoring/decisions.ts";
import type { AxisResult, ScoredJudge } from "../scoring/score-judge.ts";
import { length, sideWithMore } from "../scoring/traits.ts";

const sliceSchema = z.object({
  name: z.string(),
  labelled: z.int().describe("Its units, those that went unscored included."),
  hits: z.number(),
  n: z.int(),
  rate: z.number(),
  clusters: z.int().nullable(),
  designEffect: z.number(),
  leastEffect: z.number(),
});
export type Slice = z.infer<typeof sliceSchema>;

/** All that a verdict on one axis depends on, whatever the bar. It holds no text of any unit. */
export const scorecardSchema = z.object({
  overall: sliceSchema,
  coin: z.number(),
  sides: z.array(sliceSchema.extend({ upTo: z.number().describe("It counts when the bar is at most this.") })),
  groups: z.array(sliceSchema).describe("The twenty that are weakest."),
  groupCount: z.int().describe("Units with no group are one of them."),
  ownOutput: z.int().describe("Units that were left out because the judge wrote them."),
  isRater: z.boolean().describe("The judge's answers are among the raters' labels."),
});
export type Scorecard = z.infer<typeof scorecardSchema>;

/** How a judge did on one unit. */
export interface Mark extends Clustered {
  group: string | undefined;
  trusted: Decision;
  /** The side with the longer response. */
  longer: "a" | "b" | "tie";
  /** 1 if it agreed and 0 if not, or the mean of several runs. Null when the unit went unscored. */
  hit: number | null;
}

/** How the units were put to the judge. */
export interface Design extends Pick<Scorecard, "ownOutput" | "isRater"> {
  kind: Kind;
  orders: number;
}

/** The units that a blind rule gets wrong. They must reach the bar by themselves, or that rule could pass. */
interface SideRule {
  name: string;
  upTo: number;
  holds(mark: Mark): boolean;
}

const MOST_GROUPS = 20;

export const sideLabelled = (label: string): string => `units labelled ${label}`;

export function sideRulesOf(marks: Mark[], { kind, orders }: Design): SideRule[] {
  if (kind !== "pairwise") {
    // These two always count, so that no judge passes on its good side alone.
    return ["fail", "pass"].map((label) => ({
      name: sideLabelled(label),
      upTo: 1,
      holds: ({ trusted }) => trusted === label,
    }));
  }
  const against = (name: string, answer: (mark: Mark) => Decision): SideRule => {
    const holds = (mark: Mark): boolean => answer(mark) !== mark.trusted;
    return { name, upTo: (marks.length - count(marks, holds)) / Math.max(1, marks.length), holds };
  };
  // Always picking one slot ties every pair when both orders are shown, and names one side when they are not.
  const fixed: Decision[] = orders === 2 ? ["tie"] : ["tie", "a", "b"];
  return [
    ...fixed.map((decision) => against(`units not labelled ${decision}`, () => decision)),
    against("pairs that the longer response does not win", ({ longer }) => longer),
    against("pairs that the shorter response does not win", ({ longer }) => mirrored(longer)),
  ];
}

/** Empty when no unit has a group. */
export function groupsOf<M extends Pick<Mark, "group">>(marks: M[]): Map<string, M[]> {
  if (marks.every(({ group }) => group === undefined)) return new Map();
  return groupBy(marks, ({ group }) => (group === undefined ? "the units with no group" : `group ${quoted(group)}`));
}

function sliceOf(name: string, marks: Mark[]): Slice {
  const scored = marks.filter(({ hit }) => hit !== null);
  return { name, labelled: marks.length, ...clusteredShareOf(scored, ({ hit }) => hit ?? 0) };
}

/** The slice with each unscored unit counted as a disagreement. */
export const atWorst = (slice: Slice): Slice => ({
  ...slice,
  n: slice.labelled,
  rate: slice.hits / Math.max(1, slice.labelled),
});

/** The upper end of a group's interval. The more groups there are, the wider it is, so that none fails by chance. */
export const groupUpperBound = (group: Slice, groupCount: number): number => intervalOf(group, TAIL / groupCount)[1];

export function scorecardOf(marks: Mark[], design: Design): Scorecard {
  const groups = groupsOf(marks);
  const ranked = Array.from(groups, ([name, members]) => sliceOf(name, members))
    .map((group) => ({
      group,
      reach: groupUpperBound({ ...atWorst(group), designEffect: 1, clusters: null }, groups.size),
    }))
    .sort((one, other) => one.reach - other.reach || byCodeUnit(one.group.name, other.group.name));
  const ties = fractionOf(marks, ({ trusted }) => trusted === "tie") ?? 0;
  return {
    overall: sliceOf("units", marks),
    coin: design.kind === "pairwise" ? pairwiseCoin(ties, design.orders) : 0.5,
    sides: sideRulesOf(marks, design).map(({ name, upTo, holds }) => ({ ...sliceOf(name, marks.filter(holds)), upTo })),
    groups: ranked.slice(0, MOST_GROUPS).map(({ group }) => group),
    groupCount: groups.size,
    ownOutput: design.ownOutput,
    isRater: design.isRater,
  };
}

/**
 * What a judge would score that answers every unit, and agrees on all but `losses`, none of them on a side or a group.
 */
export function bestCase(card: Scorecard, losses = 0): Scorecard {
  const withLosses = <S extends Slice>(slice: S, lost = 0): S => ({
    ...slice,
    ...(slice.labelled > 0 && share(slice.labelled - lost, slice.labelled)),
    designEffect: slice.leastEffect,
  });
  return {
    ...card,
    overall: withLosses(card.overall, losses),
    sides: card.sides.map((side) => withLosses(side)),
    groups: [],
  };
}

export function markOf(unit: Unit, trusted: Decision, hit: number | null): Mark {
  const { cluster, copies, group } = unit;
  return {
    cluster,
    copies,
    group,
    trusted,
    longer: unit.responses.length > 1 ? sideWithMore(unit, length) : "tie",
    hit,
  };
}

export function designOf(judge: ScoredJudge): Design {
  const { kind, raters } = judge.run.dataset;
  const columns = singlesIn(judge).flatMap((single) => (single.kind === "recorded" ? single.columns : []));
  const isRater = columns.some((column) => raters.map(nameKey).includes(nameKey(column)));
  return { kind, orders: judge.orders.length, ownOutput: judge.leftOut["own-output"], isRater };
}

export const marksIn = ({ labelled }: AxisResult): Mark[] =>
  labelled.map(({ unit, trusted, judged, agrees }) => markOf(unit, trusted, judged === null ? null : Number(agrees)));
