import { counted, listed, percent, range } from "../../base/wording.ts";
import { isLabel, type Label, trustedLabel } from "../../dataset/label.ts";
import { ratingsOn } from "../../dataset/ratings.ts";
import { decidingAxes, isReference, judgesOf, mainAxis } from "../../spec/spec.ts";
import { fullRateOf } from "../../stats/rate.ts";
import { kappa, krippendorffAlpha } from "../../stats/reliability.ts";
import { count, fractionOf } from "../../stats/share.ts";
import type { RunEvidence } from "../evidence.ts";
import type { JudgeReport } from "../schema/judge.ts";
import type { Ceiling } from "../schema/report.ts";
import { type Decision, decisionOf } from "./decisions.ts";
import { type RaterComparison, raterComparisons } from "./raters.ts";
import { agrees, byId, scoreJudge, unitsOf } from "./score-judge.ts";

export interface RatedTwice {
  cluster: string | undefined;
  verdicts: [Decision, Decision];
}

const ratersAgree = ({ verdicts: [first, second] }: RatedTwice): boolean => first === second;

/** Each rater's label on one unit. No judge is scored on a unit that has no trusted label, such as an even split. */
export interface RatedUnit {
  cluster: string | undefined;
  raters: (Label | null)[];
  isLabelled: boolean;
}

/** The units that two or more raters labelled on an axis. Their agreement there says nothing about any other axis. */
export function ratedOn(run: RunEvidence, axis: string): RatedUnit[] {
  const { dataset } = run;
  if (dataset.raters.length < 2) return [];
  const inRun = unitsOf(run)
    .toSorted(byId)
    .map((unit) => ({
      cluster: unit.cluster,
      raters: ratingsOn(unit, axis, dataset),
      isLabelled: trustedLabel(unit, axis) !== undefined,
    }));
  const others = (dataset.unlabelledRatings ?? [])
    .filter((tally) => tally.axis === axis)
    .flatMap(({ ratings, units }) =>
      Array<RatedUnit>(units).fill({ cluster: undefined, raters: ratings, isLabelled: false }),
    );
  return [...inRun, ...others].filter(({ raters }) => count(raters, isLabel) > 1);
}

function comparisonsAmong(units: RatedUnit[], { spec }: RunEvidence): RaterComparison[] {
  const rated = units.map(({ cluster, raters }) => ({ cluster, ratings: raters.filter(isLabel) }));
  return raterComparisons(rated, (label) => decisionOf(label, spec));
}

const agreementAmong = (units: RatedUnit[], run: RunEvidence): number | null =>
  fractionOf(comparisonsAmong(units, run), ({ agrees }) => agrees);

/** Each rater against the majority of the others. Null when no unit was rated twice on this axis. */
export const ratersCeiling = (run: RunEvidence, axis: string): number | null => agreementAmong(ratedOn(run, axis), run);

/**
 * What a bar is a fraction of. Judges are spared the units on which the raters split, which are the hard ones, so
 * those must not lower the bar.
 */
export function ratersCeilingOnLabelled(run: RunEvidence, axis: string): number | null {
  const labelled = ratedOn(run, axis).filter(({ isLabelled }) => isLabelled);
  return agreementAmong(labelled, run);
}

/** Nothing, unless the raters' ceiling takes in units that have no label. */
export function unlabelledIn(run: RunEvidence, axis: string): Pick<Ceiling, "unlabelled"> {
  const units = count(ratedOn(run, axis), ({ isLabelled }) => !isLabelled);
  return units > 0 ? { unlabelled: { units, ceilingWithout: ratersCeilingOnLabelled(run, axis) } } : {};
}

export const ratersCoverDecidingAxes = (run: RunEvidence): boolean =>
  decidingAxes(run.spec).every((axis) => ratersCeilingOnLabelled(run, axis));

/** What release 0.1.0 took for the raters' ceiling. */
export const raterPairRate = (run: RunEvidence): number | null => fractionOf(raterPair(run)?.units ?? [], ratersAgree);

/** The reference's agreement or, with no reference, the raters'. Null when there is neither, or it is not valid. */
export function ceilingRate(run: RunEvidence): number | null {
  const reference = judgesOf(run.spec, run.dataset).find((judge) => isReference(judge, run.spec));
  if (reference) return fractionOf(scoreJudge(run, reference).main.scored, agrees);
  return ratersCoverDecidingAxes(run) ? ratersCeilingOnLabelled(run, mainAxis(run.spec)) : null;
}

/** The two raters who share the most units (the earliest two, among equals), and what they said of those units. */
function raterPair(run: RunEvidence): { names: string[]; units: RatedTwice[] } | null {
  const { dataset, spec } = run;
  const units = ratedOn(run, mainAxis(spec));
  let best: { first: number; second: number; shared: number } | null = null;
  for (let first = 0; first < dataset.raters.length; first++) {
    const rated = units.filter((unit) => isLabel(unit.raters[first]));
    for (let second = first + 1; second < dataset.raters.length; second++) {
      const shared = count(rated, (unit) => isLabel(unit.raters[second]));
      if (shared > (best?.shared ?? 0)) best = { first, second, shared };
    }
  }
  if (!best) return null;
  const { first, second } = best;
  return {
    names: dataset.raters.filter((_, place) => place === first || place === second),
    units: units.flatMap(({ cluster, raters }): RatedTwice[] => {
      const [one, other] = [raters[first], raters[second]];
      return isLabel(one) && isLabel(other)
        ? [{ cluster, verdicts: [decisionOf(one, spec), decisionOf(other, spec)] }]
        : [];
    }),
  };
}

export function ceilingOf(run: RunEvidence, reference: JudgeReport | null): Ceiling | null {
  const raters = ratersOf(run);
  if (reference) return { source: "reference", agreement: reference.agreement, reference, raters };
  const axis = mainAxis(run.spec);
  const comparisons = comparisonsAmong(ratedOn(run, axis), run);
  if (comparisons.length === 0) return null;
  return {
    source: "raters",
    agreement: fullRateOf(comparisons, ({ agrees }) => agrees),
    reference,
    raters,
    ...unlabelledIn(run, axis),
  };
}

function ratersOf(run: RunEvidence): Ceiling["raters"] {
  const pair = raterPair(run);
  if (!pair) return null;
  return {
    names: run.dataset.raters,
    pair: pair.names,
    agreement: fullRateOf(pair.units, ratersAgree),
    kappa: kappa(pair.units.map(({ verdicts }) => verdicts)),
    alpha: krippendorffAlpha(ratedOn(run, mainAxis(run.spec)).map(({ raters }) => raters.filter(isLabel))),
  };
}

export function ceilingNote(ceiling: Ceiling | null): string {
  if (!ceiling) {
    return (
      "No ceiling was measured, so it is not known whether the labels' own author could reach the bar. " +
      "Name that model as `reference`, or give two or more raters' columns as the dataset's `raters`."
    );
  }
  const { agreement, reference, raters, unlabelled } = ceiling;
  if (!agreement) return `There is no ceiling: ${reference?.name} is ${reference?.verdict}. ${reference?.reason}`;
  const names = raters?.names ?? [];
  let who =
    names.length > 2
      ? "A rater agrees with the majority of the others"
      : `The raters ${listed(names)} agree with each other`;
  if (reference) who = `Run again, ${reference.name} agrees with the trusted labels`;
  const alpha =
    raters && raters.alpha !== null
      ? ` Krippendorff's alpha over ${counted(raters.names.length, "rater")} is ${raters.alpha.toFixed(2)}.`
      : "";
  const unsettled = unlabelled
    ? ` The ceiling includes ${counted(unlabelled.units, "unit")} with no label, on which no judge is scored. Until those are ` +
      `settled, a bar is set against the raters' agreement on the rest, which is ${percent(unlabelled.ceilingWithout) ?? "not known"}.`
    : "";
  return `${who} on ${percent(agreement.rate)} of units (${range(agreement.interval)}).${alpha}${unsettled}`;
}
