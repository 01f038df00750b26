import { signedPoints } from "../../base/wording.ts";
import type { Effect } from "../../stats/paired.ts";
import { fractionOf, groupBy } from "../../stats/share.ts";
import { slope } from "../../stats/slope.ts";
import type { LengthBucket } from "../schema/bias.ts";
import type { ScoredUnit } from "../scoring/score-judge.ts";
import { LENGTH_BUCKETS, length, lengthBucket, sideWithMore } from "../scoring/traits.ts";
import { creditOf } from "./authorship.ts";
import type { Measured, UnadjustedTest } from "./battery.ts";

// Both tests hold the trusted verdict fixed. Otherwise, where the labels themselves track length, plain noise would
// pull the judge's rate toward one half and look like a taste for length.

const lengthEffect = (effect: Effect, seen: string): Measured => ({
  figure: effect,
  size: Math.abs(effect.value),
  seen,
  ifFound: `It rewards ${effect.value > 0 ? "length" : "brevity"}.`,
  advice: "Say in the rubric how length should count, then compare the two runs to see whether that worked.",
});

export function pairVerbosity(scored: ScoredUnit[]): UnadjustedTest {
  const test = { test: "verbosity", measure: "Gain of the trusted winner from being the longer response" } as const;
  const effect = slope(
    scored.flatMap((unit) => {
      const longer = sideWithMore(unit.unit, length);
      if (longer === "tie" || unit.trusted === "tie") return [];
      return { x: Number(longer === unit.trusted), y: creditOf(unit), cluster: unit.cluster };
    }),
  );
  if (!effect)
    return { ...test, lacks: "Needs pairs that the longer response wins, and pairs that the shorter one wins." };
  const seen = `Being the longer moves the trusted winner's share of its picks by ${signedPoints(effect.value)}.`;
  return { ...test, ...lengthEffect(effect, seen) };
}

export function singleVerbosity(scored: ScoredUnit[]): { result: UnadjustedTest; buckets: LengthBucket[] } {
  const byBucket = groupBy(scored, ({ unit }) => lengthBucket(unit));
  const buckets = LENGTH_BUCKETS.map((words, bucket) => {
    const units = byBucket.get(bucket) ?? [];
    return {
      words,
      n: units.length,
      judgePassRate: fractionOf(units, ({ judged }) => judged === "pass"),
      trustedPassRate: fractionOf(units, ({ trusted }) => trusted === "pass"),
    };
  });
  const effect = slope(
    [...byBucket].flatMap(([x, units]) =>
      units.map(({ judged, trusted, cluster }) => ({ x, y: Number(judged === "pass"), cluster, stratum: trusted })),
    ),
  );

  const test = { test: "verbosity", measure: "Rise in its pass rate per length bucket, for the same label" } as const;
  if (!effect) {
    const lacks = "Needs like-labelled responses in two of the length buckets: under 50, 50 to 150 and over 150 words.";
    return { buckets, result: { ...test, lacks } };
  }
  const seen = `For the same trusted label, its pass rate moves by ${signedPoints(effect.value)} per length bucket.`;
  return { buckets, result: { ...test, ...lengthEffect(effect, seen) } };
}
