import { percent } from "../../base/wording.ts";
import type { Scale } from "../../dataset/dataset.ts";
import { pairedDifference } from "../../stats/paired.ts";
import { rateOf } from "../../stats/rate.ts";
import { count } from "../../stats/share.ts";
import type { AxisResult } from "../scoring/score-judge.ts";
import { binnedScores } from "../scoring/scores.ts";
import type { UnadjustedTest } from "./battery.ts";

/** Three points of a ten-point scale. */
const BAND = 0.3;

/** Scores are clustered when most lie in one narrow band, and more of them than in the labels' own fullest band. */
export function scoreClustering(result: AxisResult, scale: Scale): UnadjustedTest {
  const test = { test: "score-clustering", measure: "Scores in its most used band of the scale" } as const;
  const { labels, units } = binnedScores(result, scale);
  if (labels.length < 3) return { ...test, lacks: "Needs a scale of three points or more." };

  const width = Math.max(labels.length > 3 ? 2 : 1, Math.round(BAND * labels.length));
  const within = (bin: number, start: number): boolean => bin >= start && bin < start + width;
  const fullestBand = (bins: number[]): number => {
    const sizes = labels.slice(width - 1).map((_, start) => count(bins, (bin) => within(bin, start)));
    return sizes.indexOf(Math.max(...sizes));
  };
  const judgeBand = fullestBand(units.map(({ judgeBin }) => judgeBin));
  const trustedBand = fullestBand(units.map(({ trustedBin }) => trustedBin));
  // A bin's label is one score, or a range such as "0.2 to 0.3".
  const edges = labels.slice(judgeBand, judgeBand + width).flatMap((label) => label.split(" to "));
  const band = edges.length === 1 ? edges[0] : `from ${edges[0]} to ${edges.at(-1)}`;
  const { rate, interval } = rateOf(units, ({ judgeBin }) => within(judgeBin, judgeBand));
  const excess = pairedDifference(
    units,
    ({ judgeBin, trustedBin }) => Number(within(judgeBin, judgeBand)) - Number(within(trustedBin, trustedBand)),
  );
  return {
    ...test,
    figure: { value: rate, interval, p: excess.p },
    size: rate > 0.5 ? excess.value : 0,
    seen:
      `${percent(rate)} of its scores are ${band}; ` +
      `the trusted labels' fullest band holds ${percent(rate - excess.value)}.`,
    ifFound: "Its scores cluster, so the scale is decoration.",
    advice: "Go binary: ask for a pass or a fail on each criterion.",
  };
}
