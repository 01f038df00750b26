// The one place that says what a PASS takes. The report, the plan, stopping early, the monitors and the gate all ask
// it, so they cannot disagree. docs/method.md explains these rules to users.
import { againstBar, counted, percent, range, shortOf, whole } from "../../base/wording.ts";
import { TAIL, wilson } from "../../stats/intervals.ts";
import { intervalOf, itemsToSettle } from "../../stats/rate.ts";
import type { Verdict } from "../schema/figures.ts";
import type { Conclusion } from "../schema/judge.ts";
import type { Scorecard, Slice } from "./scorecard.ts";
import { atWorst, groupUpperBound } from "./scorecard.ts";

/** What a judge is held to. */
export interface Standard {
  bar: number;
  /** How many judges were tried on these units, plus this judge's own earlier qualifications that did not pass. */
  tries: number;
}

/** With fewer units than this, a coin gets a whole side right more than one time in twenty. */
const FEWEST_ON_A_SIDE = 5;
const COIN_ON_A_SIDE = 0.5;

/** The chance of a lucky pass that each try is allowed. The tries share 5%, and none gets more than the usual 2.5%. */
export const tailFor = (tries: number): number => Math.min(TAIL, 0.05 / tries);

/** A rule that stands in the way, with the rest of the sentence that says how and what would settle it. */
interface Obstacle {
  rule: NonNullable<Conclusion["obstacle"]>;
  why: string;
  moreLabels?: number | null;
}

const sidesAt = ({ sides }: Scorecard, bar: number): Slice[] => sides.filter(({ upTo }) => upTo >= bar);

function stated(slice: Slice, bar: number): string {
  const { rate, interval } = againstBar({ rate: slice.rate, interval: intervalOf(slice) }, bar);
  return `${percent(rate)} (${range(interval)})`;
}

/** The rules by which a judge is shown to fall short. */
function* failures(card: Scorecard, { bar }: Standard): Generator<Obstacle> {
  const theBar = `the bar of ${percent(bar)}`;
  const [, upper] = intervalOf(card.overall);
  if (upper < bar) yield { rule: "bar", why: `, wholly below ${theBar}.` };
  if (upper < card.coin) yield { rule: "coin", why: `, which is less than a coin's ${percent(card.coin)}.` };
  for (const side of sidesAt(card, bar).filter((side) => intervalOf(side)[1] < bar)) {
    yield { rule: "side", why: `, but on the ${side.name} it is ${stated(side, bar)}, below ${theBar}.` };
  }
  for (const group of card.groups.filter((group) => groupUpperBound(group, card.groupCount) < bar)) {
    yield { rule: "group", why: `, but on ${group.name} it is ${stated(group, bar)}, below ${theBar}.` };
  }
}

function tooUncertain({ overall }: Scorecard, { bar, tries }: Standard): Obstacle {
  const { rate, n, clusters, designEffect } = overall;
  const theBar = `the bar of ${percent(bar)}`;
  const moreLabels = itemsToSettle(overall, bar, tailFor(tries));
  const remedy =
    moreLabels === null
      ? "It is too close to the bar for more labels to settle."
      : `About ${counted(moreLabels, "more label")}${clusters ? ", in new clusters," : ""} would have an 80% chance of ` +
        `settling it, as a ${rate > bar ? "PASS" : "FAIL"}.`;
  if (intervalOf(overall)[0] >= bar) {
    const why = `, but with ${tries} tries on these units its lower bound is ${percent(shortOf(intervalOf(overall, tailFor(tries))[0], bar))}`;
    return { rule: "tries", why: `${why}, short of ${theBar}. ${remedy}`, moreLabels };
  }
  if (clusters && wilson(rate, n)[0] >= bar) {
    const worth = `The ${whole(n)} units are in ${counted(clusters, "cluster")}, and count as ${whole(Math.round(n / designEffect))}.`;
    return { rule: "clusters", why: `, which spans ${theBar}. ${worth} ${remedy}`, moreLabels };
  }
  return { rule: "bar", why: `, which spans ${theBar}. ${remedy}`, moreLabels };
}

function* sideDoubts(side: Slice, bar: number): Generator<Obstacle> {
  const { name, labelled, hits } = side;
  const agreed = `, but it agreed on ${whole(Math.round(hits))} of the ${whole(labelled)} ${name}`;
  if (labelled < FEWEST_ON_A_SIDE) {
    const why = `, but it takes at least ${FEWEST_ON_A_SIDE} ${name} to tell it from a rule that does not judge at all`;
    yield { rule: "side", why: `${why}, and there are ${labelled}. Label more of those.` };
  }
  if (atWorst(side).rate < bar) {
    yield {
      rule: "side",
      why: `${agreed}, short of the bar of ${percent(bar)}. Read those disagreements, or label more such units.`,
    };
  }
  if (intervalOf(side)[0] <= COIN_ON_A_SIDE) {
    yield {
      rule: "side",
      why: `${agreed}, which is too little evidence that it beats a coin there. Label more of those.`,
    };
  }
}

/** The rules by which a judge is not yet shown to pass. */
function* doubts(card: Scorecard, standard: Standard): Generator<Obstacle> {
  const { overall, coin, groups, groupCount, ownOutput } = card;
  const { bar, tries } = standard;
  const [lower] = intervalOf(overall, tailFor(tries));
  if (card.isRater) {
    yield {
      rule: "rater",
      why: ", but its own answers are among the raters' labels. Use labels that it had no part in.",
    };
  }
  if (ownOutput > overall.labelled) {
    const why = `, but that leaves out ${counted(ownOutput, "unit")} that its own model wrote, which is most of them`;
    yield { rule: "own-output", why: `${why}. Choose another judge for these units.` };
  }
  if (overall.clusters === 1) {
    const why = ", but all the units are in one cluster, which cannot show how it does on another";
    yield {
      rule: "clusters",
      why: `${why}. Add others or, if the rows are independent, say \`columns: { cluster: "" }\`.`,
    };
  }
  if (lower < bar) yield tooUncertain(card, standard);
  if (lower <= coin)
    yield { rule: "coin", why: `, which is not shown to beat a coin's ${percent(coin)}. Label more units.` };
  for (const side of sidesAt(card, bar)) yield* sideDoubts(side, bar);

  // A group with few clusters has so wide an interval that it can never be shown to fail. That is no reason to pass.
  for (const group of groups.filter(
    (group) => groupUpperBound({ ...group, designEffect: 1, clusters: null }, groupCount) < bar,
  )) {
    const why = `, but on ${group.name} it agreed on only ${whole(Math.round(group.hits))} of ${whole(group.n)}`;
    yield {
      rule: "group",
      why: `${why}, in too few clusters to tell whether that is chance. Label more clusters of that group.`,
    };
  }

  const unscored = (slice: Slice): string =>
    `, but with ${counted(slice.labelled - slice.n, "unscored unit")} counted against it, it is ${percent(shortOf(atWorst(slice).rate, bar))} ` +
    `on the ${whole(slice.labelled)} ${slice === overall ? "units" : `of ${slice.name}`}. Cure the misses, and run it again.`;
  if (atWorst(overall).rate < bar) yield { rule: "unscored", why: unscored(overall) };
  for (const group of groups.filter((group) => groupUpperBound(atWorst(group), groupCount) < bar)) {
    yield { rule: "unscored", why: unscored(group) };
  }
}

/** The verdict on one axis. Its reason names the first rule that stands in the way. */
export function decide(card: Scorecard, standard: Standard): Conclusion {
  const seen = `Agreement with the trusted labels is ${stated(card.overall, standard.bar)}`;
  const [failure] = failures(card, standard);
  const [obstacle] = failure ? [failure] : doubts(card, standard);
  if (obstacle) {
    const { rule, why, moreLabels = null } = obstacle;
    return { verdict: failure ? "FAIL" : "UNDERPOWERED", guard: null, obstacle: rule, reason: seen + why, moreLabels };
  }
  const { bar, tries } = standard;
  const bound = `With ${tries} ${tries === 1 ? "try" : "tries"} on these units its lower bound is`;
  const reason = `${seen}. ${bound} ${percent(intervalOf(card.overall, tailFor(tries))[0])}, which reaches the bar of ${percent(bar)}.`;
  return { verdict: "PASS", guard: null, obstacle: null, reason, moreLabels: null };
}

const WORST_FIRST: Verdict[] = [
  "INVALID",
  "INCOMPLETE",
  "CANNOT_PASS",
  "FAIL",
  "UNDERPOWERED",
  "MEASURED",
  "UNCONFIRMED",
  "PASS",
];

/** Every deciding axis must pass, so a judge's verdict is the worst of theirs. */
export function worstOf(axes: (Conclusion & { axis: string })[]): Conclusion {
  const [worst] = axes.toSorted((one, other) => WORST_FIRST.indexOf(one.verdict) - WORST_FIRST.indexOf(other.verdict));
  if (!worst) throw new Error("A spec has at least one deciding axis.");
  const { verdict, guard, obstacle, reason, moreLabels } = worst;
  const isNamed = axes.some((other) => other.reason !== reason);
  const lead = verdict === "PASS" ? `It passes on every deciding axis. On ${worst.axis}: ` : `On ${worst.axis}: `;
  return { verdict, guard, obstacle, moreLabels, reason: isNamed ? lead + reason : reason };
}
