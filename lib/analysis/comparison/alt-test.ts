// The alternative annotator test of Calderon, Reichart and Dror (ACL 2025): can a judge stand in for one of the raters?

import padjust from "@stdlib/stats-padjust";
import { mean, rootMeanSquare } from "simple-statistics";
import type { DatasetSummary } from "../../dataset/dataset.ts";
import { decisionsIn, isLabel, type Label } from "../../dataset/label.ts";
import { ratedAxesOf, ratingsOn } from "../../dataset/ratings.ts";
import { SIGNIFICANCE } from "../../stats/holm.ts";
import { meanIsBelow } from "../../stats/mean-test.ts";
import { count, shareOf } from "../../stats/share.ts";
import type { RunEvidence } from "../evidence.ts";
import type { AltTest } from "../schema/judge.ts";
import { ratedOn } from "../scoring/ceiling.ts";
import type { AxisResult, ScoredJudge } from "../scoring/score-judge.ts";
import { designOf } from "../verdict/scorecard.ts";

const DEFAULT_MARGIN = 0.1;
/** With fewer, a t test of wins and losses cannot be trusted. */
export const FEWEST_SHARED_UNITS = 30;

/** One unit, on which a rater and the judge compete to match the other raters. A draw counts as a win for both. */
interface Contest {
  raterWins: boolean;
  judgeWins: boolean;
}

function closeness(label: Label, others: Label[]): number {
  if (typeof label === "number") return -rootMeanSquare(others.map((other) => label - Number(other)));
  return count(others, (other) => other === label) / others.length;
}

/** A unit's ratings, and every answer that the judge may have given. */
interface Entry {
  raters: (Label | null)[];
  answers: Label[];
}

/**
 * The rater at `place` and the judge, each scored against the unit's other ratings. The judge's worst answer counts.
 */
function contestsOf(entries: Entry[], place: number): Contest[] {
  return entries.flatMap(({ raters, answers }) => {
    const own = raters[place];
    const others = raters.filter((_, other) => other !== place).filter(isLabel);
    if (!isLabel(own) || others.length === 0) return [];
    const rater = closeness(own, others);
    const judge = Math.min(...answers.map((answer) => closeness(answer, others)));
    return { raterWins: rater >= judge, judgeWins: judge >= rater };
  });
}

const scoredEntries = ({ axis, scored }: AxisResult, dataset: DatasetSummary): Entry[] =>
  scored.map(({ unit, judged, answers: [answer] }) => ({
    raters: ratingsOn(unit, axis, dataset),
    answers: [typeof answer === "number" ? answer : judged],
  }));

/** A judge has no verdict on a unit with no label. Between two raters who differ, it would win whatever it said. */
function unlabelledEntries(run: RunEvidence, axis: string): Entry[] {
  const { kind, scale } = run.dataset;
  const choices: Label[] = decisionsIn(kind);
  const answers = scale ? [scale.min, scale.max] : choices;
  return ratedOn(run, axis).flatMap(({ raters, isLabelled }) => (isLabelled ? [] : { raters, answers }));
}

/** Undefined when no rater shares enough units with the others, and for a judge that is itself one of the raters. */
export function altTestOf(judge: ScoredJudge): AltTest | undefined {
  const { dataset, spec } = judge.run;
  // The main axis comes first.
  const result = judge.axes.find(({ axis }) => ratedAxesOf(dataset).includes(axis));
  if (!result || result.withheld || designOf(judge).isRater) return undefined;
  const [scored, unlabelled] = [scoredEntries(result, dataset), unlabelledEntries(judge.run, result.axis)];
  const tested = dataset.raters
    .map((rater, place) => {
      const assumed = contestsOf(unlabelled, place);
      return { rater, assumed, contests: [...contestsOf(scored, place), ...assumed] };
    })
    .filter(({ contests }) => contests.length >= FEWEST_SHARED_UNITS);
  if (tested.length === 0) return undefined;

  const margin = spec.raterMargin ?? DEFAULT_MARGIN;
  const pValues = tested.map(({ contests }) =>
    meanIsBelow(
      contests.map(({ raterWins, judgeWins }) => Number(raterWins) - Number(judgeWins)),
      margin,
    ),
  );
  const adjusted = pValues.length > 1 ? padjust(pValues, "by") : pValues;
  const raters = tested.map(({ rater, assumed, contests }, place) => {
    const p = adjusted[place] ?? 1;
    return {
      rater,
      units: contests.length,
      ...(assumed.length > 0 && { unlabelled: assumed.length }),
      judgeWins: shareOf(contests, ({ judgeWins }) => judgeWins).rate,
      raterWins: shareOf(contests, ({ raterWins }) => raterWins).rate,
      p,
      isMatched: p <= SIGNIFICANCE,
    };
  });
  const winningRate = shareOf(raters, ({ isMatched }) => isMatched).rate;
  return {
    axis: result.axis,
    margin,
    winningRate,
    advantage: mean(raters.map(({ judgeWins }) => judgeWins)),
    canStandIn: winningRate >= 0.5,
    unanswered: result.labelled.length - result.scored.length,
    raters,
  };
}
