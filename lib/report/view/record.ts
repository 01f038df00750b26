import type { Report } from "../../analysis/schema/report.ts";
import { againstBar, bounds, decimal, estimate, moment, percent, pValue, signed, whole } from "../../base/wording.ts";
import { facts, fold, list, type MaybeBlock, note, type Section, section, table } from "./blocks.ts";
import { type JudgeRow, judgeRowsOf, measuredOf } from "./judge-rows.ts";
import { barOf, joinedEntries } from "./names.ts";
import { AMONG, countAmong, inParts, judgeCount, type UnitCount } from "./unit-filter.ts";

function registrationBlocks({ registration, earlierAttempts }: Report): MaybeBlock[] {
  return [
    facts({
      Bar: registration && `${percent(registration.bar)}, registered at ${moment(registration.at)}`,
      "Dataset hash": registration?.datasetHash,
      "Prompt hash": registration?.promptHash,
    }),
    table("Earlier attempts on the same data", earlierAttempts, {
      Run: (attempt) => attempt.run,
      Registered: (attempt) => moment(attempt.at),
      Bar: (attempt) => percent(attempt.bar),
      Judges: (attempt) => attempt.judges.join(", "),
      Prompt: ({ promptHash }) => registration && (promptHash === registration.promptHash ? "the same" : "different"),
      "Results known": (attempt) => (attempt.resultsKnown ? "yes" : "no"),
    }),
  ];
}

const intervalBlocks = (judges: JudgeRow[]): MaybeBlock[] => [
  note("Only the gate interval decides. It is Wilson's, widened when units come in clusters."),
  table("Three 95% intervals", judges, {
    Judge: (judge) => judge.name,
    Gate: (judge) => bounds(againstBar(judge.agreement, barOf(judge))?.interval),
    Wilson: (judge) => bounds(judge.agreement?.wilson),
    Bootstrap: (judge) => bounds(judge.agreement?.bootstrap),
    "Tries on these units": (judge) => whole(judge.tries),
    Clusters: (judge) => whole(judge.agreement?.clusters),
    "Against the ceiling (points)": (judge) => signed(judge.againstCeiling?.difference),
    "More labels needed": (judge) => whole(judge.moreLabels),
  }),
  table("Exact tests", judges, {
    Judge: (judge) => judge.name,
    "Coin, on its units": (judge) => percent(judge.coin),
    "p against the coin": (judge) => pValue(judge.pVersusCoin),
    "Holm-adjusted": (judge) => pValue(judge.pVersusCoinAdjusted),
    "p for slot A against half": (judge) => pValue(judge.slotA?.p),
    Kappa: (judge) => decimal(judge.kappa),
  }),
];

const baselineBlocks = ({ baselines, ceiling }: Report): MaybeBlock[] => [
  note("What a judge that reads nothing would score on these labels, and how far the labels agree with themselves."),
  facts({
    "A coin": percent(baselines.coin),
    "Always slot A": percent(baselines.slotA),
    "Always the commonest label": percent(baselines.majority),
    "Always the longer response": percent(baselines.longer),
    "Always the shorter response": percent(baselines.shorter),
    Ceiling: estimate(ceiling?.agreement),
    Raters: ceiling?.raters?.names.join(", "),
    "The two who share most units": ceiling?.raters?.pair.join(" and "),
    "Their agreement": estimate(ceiling?.raters?.agreement),
    "Their kappa": decimal(ceiling?.raters?.kappa),
    "Krippendorff's alpha, over all raters": decimal(ceiling?.raters?.alpha),
  }),
];

function balanceCell(axis: string, labels: Record<string, number>): UnitCount {
  const pieces = Object.entries(labels).flatMap(([label, units], place) => [
    `${place > 0 ? ", " : ""}${label}: `,
    countAmong(units, AMONG.label(label, axis)),
  ]);
  return inParts(...pieces);
}

const datasetBlocks = ({ dataset }: Report): MaybeBlock[] => [
  facts({
    Layout: dataset.shape,
    Columns: joinedEntries(dataset.columns, " ← "),
    Units: whole(dataset.units),
    Clusters: whole(dataset.clusters),
    Groups: whole(dataset.groups),
    Duplicates: whole(dataset.duplicates),
    Unlabelled: whole(dataset.unlabelled),
    Scale: dataset.scale && `${dataset.scale.min} to ${dataset.scale.max}`,
    "The longer response wins": percent(dataset.longerWins),
  }),
  table("Labels on each axis", Object.entries(dataset.balance), {
    Axis: ([axis]) => axis,
    Labels: ([axis, labels]) => balanceCell(axis, labels),
  }),
  ...dataset.notes.map(note),
];

function deploymentBlocks(judges: JudgeRow[]): MaybeBlock[] {
  const served = judges.flatMap(({ name, servedModels }) => servedModels.map((model) => ({ name, ...model })));
  return [
    table("Calls and units", judges, {
      Judge: (judge) => judge.name,
      Deployment: (judge) => judge.deployment ?? (judge.members ? "a panel" : "recorded"),
      Calls: ({ calls }) => `${whole(calls.called)} of ${whole(calls.planned)}`,
      "Units answered": (judge) =>
        inParts(
          judgeCount(judge, judge.units.scored, "scored"),
          " of ",
          judgeCount(judge, judge.units.eligible, "asked"),
        ),
      "Own output, left out": ({ name, units }) => countAmong(units.ownOutput, AMONG.ownOutput(name)),
      "Conflicted replies": ({ calls }) => whole(calls.conflicted),
      "Reasoning tokens": ({ cost }) => whole(cost.tokens?.reasoning),
      "Both orders": ({ counterbalanced }) => (counterbalanced === null ? null : counterbalanced ? "yes" : "no"),
    }),
    table("Models served", served, {
      Judge: (row) => row.name,
      Model: (row) => row.model,
      Calls: (row) => whole(row.calls),
      First: (row) => moment(row.firstAt),
      Last: (row) => moment(row.lastAt),
    }),
    list(
      judges.map(
        ({ name, parameters, quirks }) =>
          parameters && { lead: name, text: [`${joinedEntries(parameters, " ")}.`, ...quirks].join(" ") },
      ),
    ),
  ];
}

export const recordSection = (report: Report): Section | null =>
  section("For the record", [
    ...registrationBlocks(report),
    fold("Intervals and exact tests", intervalBlocks(measuredOf(report))),
    fold("Baselines and ceiling", baselineBlocks(report)),
    fold("The dataset", datasetBlocks(report)),
    fold("Deployments, parameters and quirks", deploymentBlocks(judgeRowsOf(report))),
  ]);
