import { counted, listed, percent, range } from "../../base/wording.ts";
import { ratingsOn } from "../../dataset/ratings.ts";
import { isLabel } from "../../labels/labels.ts";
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

/** The raters' agreement on one axis says nothing about any other. */
function comparisonsOn(run: RunEvidence, axis: string): RaterComparison[] {
  if (run.dataset.raters.length < 2) return [];
  const rated = unitsOf(run)
    .toSorted(byId)
    .map((unit) => ({ cluster: unit.cluster, ratings: ratingsOn(unit, axis, run.dataset).filter(isLabel) }));
  return raterComparisons(rated, (label) => decisionOf(label, run.spec));
}

/** Each rater against the majority of the others. Null when no unit was rated twice on this axis. */
export const ratersCeiling = (run: RunEvidence, axis: string): number | null =>
  fractionOf(comparisonsOn(run, axis), ({ agrees }) => agrees);

export const ratersCoverDecidingAxes = (run: RunEvidence): boolean =>
  decidingAxes(run.spec).every((axis) => ratersCeiling(run, axis));

/** What release 0.1.0 took for the raters' ceiling. */
export const raterPairRate = (run: RunEvidence): number | null => fractionOf(raterPair(run)?.units ?? [], ratersAgree);

/** The reference's agreement or, with no reference, the raters'. Null when there is neither, or it is not valid. */
export function ceilingRate(run: RunEvidence): number | null {
  const reference = judgesOf(run.spec, run.dataset).find((judge) => isReference(judge, run.spec));
  if (reference) return fractionOf(scoreJudge(run, reference).main.scored, agrees);
  return ratersCoverDecidingAxes(run) ? ratersCeiling(run, mainAxis(run.spec)) : null;
}

/** The two raters who share the most units (the earliest two, among equals), and what they said of those units. */
function raterPair(run: RunEvidence): { names: string[]; units: RatedTwice[] } | null {
  const { dataset, spec } = run;
  if (dataset.raters.length < 2) return null;
  const units = unitsOf(run).map((unit) => ({
    cluster: unit.cluster,
    raters: ratingsOn(unit, mainAxis(spec), dataset),
  }));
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
  const comparisons = comparisonsOn(run, mainAxis(run.spec));
  if (comparisons.length === 0) return null;
  return { source: "raters", agreement: fullRateOf(comparisons, ({ agrees }) => agrees), reference, raters };
}

function ratersOf(run: RunEvidence): Ceiling["raters"] {
  const pair = raterPair(run);
  if (!pair) return null;
  return {
    names: run.dataset.raters,
    pair: pair.names,
    agreement: fullRateOf(pair.units, ratersAgree),
    kappa: kappa(pair.units.map(({ verdicts }) => verdicts)),
    alpha: krippendorffAlpha(
      run.units.toSorted(byId).map((unit) => ratingsOn(unit, mainAxis(run.spec), run.dataset).filter(isLabel)),
    ),
  };
}

export function ceilingNote(ceiling: Ceiling | null, { unlabelled }: RunEvidence["dataset"]): string {
  if (!ceiling) {
    return (
      "No ceiling was measured, so it is not known whether the labels' own author could reach the bar. " +
      "Name that model as `reference`, or give two or more raters' columns as the dataset's `raters`."
    );
  }
  const { agreement, reference, raters } = ceiling;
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
  const unsettled =
    !reference && unlabelled > 0
      ? " Like the judges' figures, this leaves out any unit on which the raters split evenly and nobody settled."
      : "";
  return `${who} on ${percent(agreement.rate)} of units (${range(agreement.interval)}).${alpha}${unsettled}`;
}
