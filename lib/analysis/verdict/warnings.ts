import { counted, listed, percent, range } from "../../base/wording.ts";
import { clusterCount } from "../../dataset/clusters.ts";
import { majorityLabel } from "../../dataset/label.ts";
import type { Unit } from "../../dataset/unit.ts";
import { decidingAxes } from "../../spec/spec.ts";
import { wilson } from "../../stats/intervals.ts";
import { count, groupBy } from "../../stats/share.ts";
import type { RunEvidence } from "../evidence.ts";
import type { JudgeReport } from "../schema/judge.ts";
import type { Report, Warning } from "../schema/report.ts";
import { ratedOn } from "../scoring/ceiling.ts";
import { unitsOf } from "../scoring/score-judge.ts";
import { describeSeen } from "./holdout.ts";
import { canBeCalled, resultsIn } from "./ranking.ts";

/** Below this many clusters, or with most units in one, a cluster-robust variance is itself unreliable. */
const FEW_CLUSTERS = 10;
const SMALL_SIDE = 20;
/** Fewer units than this are too easily matched in full by a good judge for that to be suspicious. */
const SUSPICIOUS_MATCH = 30;

type Facts = Pick<Report, "bar" | "baselines" | "ceiling" | "judges">;
type Raised = [code: Warning["code"], message: string | false];

/** What a reader should know beside the verdicts. Anything that should stop a PASS is a rule in `decide`, not a warning. */
export function warningsOf(run: RunEvidence, facts: Facts): Warning[] {
  const raised = (judge: string | null, checks: Raised[]): Warning[] =>
    checks.flatMap(([code, message]) => (message ? [{ code, judge, message }] : []));
  return [
    ...raised(null, [
      aboutTheHoldout(run),
      ...aboutTheBar(run, facts),
      aboutClusters(unitsOf(run)),
      aboutTies(run, facts),
      ...decidingAxes(run.spec).map((axis) => aboutSplits(run, axis)),
    ]),
    ...resultsIn(facts).flatMap((judge) => raised(judge.name, aboutAJudge(judge))),
  ];
}

function aboutSplits(run: RunEvidence, axis: string): Raised {
  const splits = count(
    ratedOn(run, axis),
    ({ isLabelled, raters }) => !isLabelled && majorityLabel(raters) === undefined,
  );
  const where = run.spec.axes.length > 1 ? ` for ${axis}` : "";
  const advice = "Such units are the hard ones, so every judge looks better without them. Settle them, and run again.";
  return [
    "unsettled-splits",
    splits > 0 &&
      `The raters split evenly on ${counted(splits, "unit")}${where}, on which no judge is scored. ${advice}`,
  ];
}

function aboutTheHoldout({ holdoutSeen: seen, dataset }: RunEvidence): Raised {
  const caution = "Their tries are counted, but a rubric that was edited since may have been fitted to those units.";
  return ["holdout-seen", seen !== undefined && `${describeSeen(seen, dataset.units)} ${caution}`];
}

function aboutTheBar({ earlierAttempts }: RunEvidence, { bar, ceiling }: Facts): Raised[] {
  if (bar === null) return [];
  const higher = earlierAttempts.filter((attempt) => attempt.resultsKnown && attempt.bar > bar);
  const highest = higher.reduce((most, attempt) => Math.max(most, attempt.bar), 0);
  const ceilingRate = ceiling?.unlabelled?.ceilingWithout ?? ceiling?.agreement?.rate ?? Infinity;
  return [
    [
      "bar-lowered",
      higher.length > 0 &&
        `The bar was lowered from ${percent(highest)} to ${percent(bar)} after results on this dataset were known.`,
    ],
    [
      "bar-above-ceiling",
      bar > ceilingRate &&
        `The bar of ${percent(bar)} is above the ceiling of ${percent(ceilingRate)}: the labels' own source misses it.`,
    ],
  ];
}

function aboutClusters(units: Unit[]): Raised {
  const clusters = [...groupBy(units, (unit) => unit.cluster).values()];
  const largest = clusters.reduce((most, { length }) => Math.max(most, length), 0);
  const total = clusterCount(units);
  return [
    "few-clusters",
    clusters.length > 0 &&
      (total < FEW_CLUSTERS || largest > units.length / 2) &&
      `The units fall into ${counted(total, "cluster")}, the largest holding ${percent(largest / units.length)}. ` +
        "That says little about other kinds of unit, and the intervals may be too narrow.",
  ];
}

/** Always picking slot A ties every pair, so the rate of that blind rule is the share of labels that are ties. */
function aboutTies({ units }: RunEvidence, { bar, baselines: { slotA: ties } }: Facts): Raised {
  const blocksPass = bar !== null && ties !== null && ties > 0 && wilson(1 - ties, units.length)[0] < bar;
  return [
    "many-ties",
    blocksPass &&
      `${percent(ties)} of the trusted labels are ties, and a judge ties only when its two orders differ. One that ` +
        "never wavers cannot pass. To leave the ties out, give the dataset `labels: { tie: null }`.",
  ];
}

function aboutAJudge(judge: JudgeReport): Raised[] {
  const { name, verdict, servedModels, agreement, units, calls, passSide, failSide } = judge;
  const served = servedModels.map(({ model, calls }) => `${model} (${counted(calls, "call")})`);
  const [label, side] = (failSide?.n ?? 0) <= (passSide?.n ?? 0) ? ["fail", failSide] : ["pass", passSide];
  return [
    [
      "router",
      agreement !== null &&
        servedModels.length > 1 &&
        `${name} is a router: its figures are those of its mix of ${listed(served)}.`,
    ],
    [
      "matches-labels",
      !canBeCalled(judge) &&
        agreement?.rate === 1 &&
        agreement.n >= SUSPICIOUS_MATCH &&
        `${name} matches every label. Check that the labels were not copied from its column, nor it from them.`,
    ],
    [
      "small-side",
      verdict === "PASS" &&
        side !== null &&
        side.n < SMALL_SIDE &&
        `${name}'s ${label}-side rate rests on ${counted(side.n, "unit")}, and could be ${range(side.interval)}.`,
    ],
    [
      "not-counterbalanced",
      judge.counterbalanced === false &&
        `${name} was not counterbalanced: it saw one order only, so its position bias is unknown.`,
    ],
    [
      "own-output",
      units.ownOutput > 0 && `${name} was not scored on ${counted(units.ownOutput, "unit")} that its own model wrote.`,
    ],
    [
      "in-instructions",
      units.inInstructions > 0 &&
        `${name} was not scored on ${counted(units.inInstructions, "unit")} that its own instructions quote.`,
    ],
    [
      "conflicted-replies",
      calls.conflicted > 0 &&
        `Patterns for two verdicts matched in ${calls.conflicted} of ${name}'s replies. The last match was taken.`,
    ],
  ];
}
