import type { Report } from "../../analysis/schema/report.ts";
import { againstBar, bounds, decimal, percent, pValue, UNKNOWN } from "../../base/wording.ts";
import { statusCell } from "./bias.ts";
import type { Cell } from "./blocks.ts";
import { type Block, charts, type MaybeBlock, note, present, type Section, section, table, text } from "./blocks.ts";
import type { Chart } from "./chart.ts";
import { rateRow } from "./chart.ts";
import { type JudgeRow, judgeRowsOf } from "./judge-rows.ts";
import { barOf } from "./names.ts";
import { agreementCounts, agreementEstimate, judgeCount, type Result, whose } from "./unit-filter.ts";

function yardsticks({ purpose, bar, barOfCeiling, ceiling, baselines }: Report): Block {
  const tile = (label: string, value: number | null | undefined, words: string) => ({
    label,
    value: percent(value) ?? UNKNOWN,
    note: words,
  });
  const basis = ceiling?.unlabelled ? "the raters' agreement on the labelled units" : "the ceiling";
  const barNote = barOfCeiling === null ? "the agreement to reach" : `${percent(barOfCeiling)} of ${basis}`;
  const ceilingNote = ceiling?.source === "raters" ? "each rater against the others" : "the labels' author, run again";
  const tiles = [
    purpose.kind === "qualification" ? tile("Bar", bar, bar === null ? "not set: it needs a ceiling" : barNote) : null,
    tile("Ceiling", ceiling?.agreement?.rate, ceiling?.agreement ? ceilingNote : "not measured"),
    baselines.coin === null ? null : tile("Coin", baselines.coin, "a judge that picks at random"),
    baselines.majority === null ? null : tile("Majority", baselines.majority, "always the commonest label"),
  ];
  return { kind: "tiles", tiles: present(tiles) };
}

function agreementChart(report: Report, judges: JudgeRow[]): Chart | null {
  if (!judges.some(({ agreement }) => agreement)) return null;
  const marks = { bar: report.bar, ceiling: report.ceiling?.agreement?.rate ?? null, coin: report.baselines.coin };
  const rows = judges.map(({ name, agreement, badge }) =>
    rateRow(badge.tone === "void" ? `${name} (${badge.text})` : name, agreement, badge.tone, marks),
  );
  return { type: "intervals", title: "Agreement with the trusted labels, with 95% intervals", scale: "rate", rows };
}

const agreementTable = (judges: JudgeRow[]): MaybeBlock =>
  table("Agreement with the trusted labels", judges, {
    Judge: (judge) => judge.name,
    Verdict: (judge) => judge.badge,
    Agreement: (judge) => percent(againstBar(judge.agreement, barOf(judge))?.rate),
    "95% interval": (judge) => bounds(againstBar(judge.agreement, barOf(judge))?.interval),
    Units: (judge) => agreementCounts(judge.agreement, whose(judge)),
    "p vs coin": (judge) => pValue(judge.pVersusCoinAdjusted),
    "Of ceiling": (judge) => percent(judge.againstCeiling?.fraction),
  });

const sideCell = (judge: JudgeRow, side: JudgeRow["passSide"], direction: Result): Cell | null =>
  agreementEstimate(side, barOf(judge), { ...whose(judge), direction });

const diagnosticsTable = (judges: JudgeRow[]): MaybeBlock =>
  table("What agreement alone would hide", judges, {
    Judge: (judge) => judge.name,
    "Slot A": (judge) => percent(judge.slotA?.rate),
    "Trusted slot A": (judge) => percent(judge.slotA?.trustedRate),
    Ties: (judge) => percent(judge.ties?.rate),
    "Ties if blind": (judge) => percent(judge.ties?.contentBlindRate),
    "Pass side": (judge) => sideCell(judge, judge.passSide, "pass-fail"),
    "Fail side": (judge) => sideCell(judge, judge.failSide, "fail-pass"),
    Kappa: (judge) => (judge.confusion ? decimal(judge.kappa) : null),
    "Transport misses": (judge) => judgeCount(judge, judge.calls.transportMisses, "transport"),
    "Parse misses": (judge) => judgeCount(judge, judge.calls.parseMisses, "parse"),
    "Family bias": ({ favouritism }) => favouritism && statusCell(favouritism.status),
  });

const PAIR_KEY =
  "Slot A is how often a judge picked the response shown first. A pair is a tie when its two orders disagree; " +
  "“ties if blind” is what that slot habit alone would produce.";
const SIDE_KEY = "Pass side and fail side are agreement on the trusted passes and on the trusted fails.";
const SHARED_KEY =
  "A transport miss got no answer, and a parse miss held no verdict. " +
  "Family bias is favour shown to responses from the judge's own maker. " +
  "The p-values are adjusted for the number of judges. A dash is a figure unknown or withheld.";

/** The minimal qualification report of Sharma, Sharma and Tiwari (2026), section 5, rule 2. */
export function eightNumbersSection(report: Report): Section | null {
  const judges = judgeRowsOf(report);
  return section("The eight numbers", [
    yardsticks(report),
    charts([agreementChart(report, judges)]),
    agreementTable(judges),
    diagnosticsTable(judges),
    note(`${report.kind === "pairwise" ? PAIR_KEY : SIDE_KEY} ${SHARED_KEY}`),
    // A ceiling that was lost, or that is of other units than the judges', needs explaining in a terminal too.
    report.ceiling?.agreement === null || report.ceiling?.unlabelled
      ? text(report.ceilingNote)
      : note(report.ceilingNote),
  ]);
}
