import { columnsShownTo } from "../../judge/shown.ts";
import { holm, SIGNIFICANCE } from "../../stats/holm.ts";
import type { Effect } from "../../stats/paired.ts";
import type { Battery, BiasTest, Favouritism } from "../schema/bias.ts";
import { excerptOf, sample } from "../scoring/samples.ts";
import type { ScoredJudge } from "../scoring/score-judge.ts";
import type { Study } from "../scoring/study.ts";
import { selfEnhancement, testFavouritism } from "./favouritism.ts";
import { leniency } from "./leniency.ts";
import { noReference } from "./no-reference.ts";
import { position } from "./position.ts";
import { scoreClustering } from "./score-clustering.ts";
import { pairVerbosity, singleVerbosity } from "./verbosity.ts";

/** One test of the battery, before its p-value is adjusted for the others. */
export type UnadjustedTest = Pick<BiasTest, "test" | "measure"> & (Measured | { lacks: string });

export interface Measured {
  /** The figure that is shown, with the p-value of the test for the bias. */
  figure: Effect;
  /** The effect in the direction of the bias, as a difference of rates. */
  size: number;
  /** What was seen, whichever way the test goes. */
  seen: string;
  ifFound: string;
  advice: string;
}

const APPROVALS = 20;

/** With enough units any effect is significant. One under three points is not worth a mitigation. */
const SMALLEST_BIAS = 0.03;

/** For a valid judge. */
export function biasesOf(judge: ScoredJudge, study: Study): { battery: Battery; favouritism: Favouritism } {
  const { scored } = judge.main;
  const { kind, scale } = judge.run.dataset;
  const favouritism = testFavouritism(judge, study.judges);
  const single = kind === "pairwise" ? null : singleVerbosity(scored);
  const unadjusted = single
    ? [single.result, leniency(scored), selfEnhancement(favouritism), noReference(judge, study)]
    : [position(judge), pairVerbosity(scored), selfEnhancement(favouritism)];
  if (kind === "score" && scale) unadjusted.push(scoreClustering(judge.main, scale));

  const adjusted = holm(unadjusted.map((result) => ("lacks" in result ? null : result.figure.p)));
  const tests = unadjusted.map((result, place) => conclude(result, adjusted[place] ?? null));
  const own = tests.find(({ test, status }) => test === "self-enhancement" && status !== "lacks-data");
  const approved = scored.filter(({ judged }) => judged === "pass");
  return {
    battery: {
      tests,
      lengthBuckets: single?.buckets ?? [],
      approvals: sample(approved, APPROVALS).map(({ unit }) => excerptOf(unit, columnsShownTo([judge]))),
    },
    favouritism: own
      ? { ...favouritism.report, status: own.status === "found" ? "found" : "not-found", finding: own.finding }
      : favouritism.report,
  };
}

function conclude(result: UnadjustedTest, p: number | null): BiasTest {
  const { test, measure } = result;
  if ("lacks" in result)
    return { test, measure, status: "lacks-data", figure: null, p, finding: result.lacks, advice: null };
  const found = (p ?? 1) < SIGNIFICANCE && result.size >= SMALLEST_BIAS;
  return {
    test,
    measure,
    status: found ? "found" : "not-found",
    figure: { value: result.figure.value, interval: result.figure.interval },
    p,
    finding: `${found ? result.ifFound : "No bias is established."} ${result.seen}`,
    advice: found ? result.advice : null,
  };
}
