import type { Report } from "../../analysis/schema/report.ts";
import type { Decision } from "../../analysis/scoring/decisions.ts";
import { decimal, estimate, percent, signed } from "../../base/wording.ts";
import type { Tone } from "./blocks.ts";
import { charts, fold, list, type MaybeBlock, note, present, type Section, section, table, text } from "./blocks.ts";
import type { Chart, TiePoint } from "./chart.ts";
import { rateRow } from "./chart.ts";
import { type JudgeRow, measuredOf } from "./judge-rows.ts";
import { whose } from "./unit-filter.ts";

export function positionSection(report: Report): Section | null {
  const judged = measuredOf(report).map(({ name, badge, slotA, ties }): TiePoint | null => {
    if (!slotA || !ties) return null;
    const { rate: tieRate, contentBlindRate } = ties;
    return { label: name, slotARate: slotA.rate, tieRate, contentBlindRate, tone: badge.tone };
  });
  const shown = present(judged);
  if (shown.length === 0) return null;
  if (report.trusted) shown.push({ label: "The trusted labels", ...report.trusted, tone: "void" });
  return section("Position", [
    note(
      "A judge that ignores the responses and picks slot A at a fixed rate lands on the curve. " +
        "The further below the curve, the more its verdicts depend on what the responses say.",
    ),
    charts([{ type: "ties", title: "Tie rate against the content-blind curve", points: shown }]),
  ]);
}

function matrixChart<Label extends Decision>(
  judge: JudgeRow,
  labels: Label[],
  counts: Record<Label, Record<Label, number>>,
): Chart {
  const cells = labels.map((trusted) =>
    labels.map((judged) => {
      const count = counts[trusted][judged];
      if (count === 0) return { count };
      return { count, units: { ...whose(judge), direction: `${trusted}-${judged}` as const } };
    }),
  );
  return { type: "matrix", title: judge.name, labels, counts: cells };
}

function matrixOf(judge: JudgeRow): Chart | null {
  const { confusion, picks } = judge;
  if (!confusion) return picks && matrixChart(judge, ["a", "b", "tie"], picks);
  const { tp, fn, fp, tn } = confusion;
  return matrixChart(judge, ["pass", "fail"], { pass: { pass: tp, fail: fn }, fail: { pass: fp, fail: tn } });
}

/** A side has its own colour, whatever the judge's verdict, so that the chart shows which one is at fault. */
function sideTone(side: JudgeRow["passSide"], bar: number | null): Tone {
  if (!side || bar === null) return "void";
  if (side.rate >= bar) return "good";
  return side.interval[1] < bar ? "bad" : "unsure";
}

function sidesChart(report: Report, judges: JudgeRow[]): Chart {
  const marks = { bar: report.bar };
  const rows = judges.flatMap(({ name, passSide, failSide }) => [
    rateRow(`${name}, pass side`, passSide, sideTone(passSide, report.bar), marks),
    rateRow(`${name}, fail side`, failSide, sideTone(failSide, report.bar), marks),
  ]);
  return { type: "intervals", title: "Agreement on each side, with 95% intervals", scale: "rate", rows };
}

export function sidesSection(report: Report): Section | null {
  const judges = measuredOf(report).filter(({ confusion }) => confusion);
  if (judges.length === 0) return null;
  return section("Passes and fails", [
    report.bar === null
      ? null
      : note("Each side has to reach the bar, so a judge cannot qualify by passing everything."),
    charts([sidesChart(report, judges)]),
    charts(judges.map(matrixOf)),
  ]);
}

export function scoresSection(report: Report): Section | null {
  const judges = present(measuredOf(report).map(({ name, score }) => score && { name, ...score }));
  const [first] = judges;
  if (!first) return null;
  const highest = Math.max(...judges.flatMap(({ histogram }) => histogram.flatMap((bin) => [bin.judge, bin.trusted])));
  return section("Scores", [
    text(`A score of ${first.passMark} or ${first.lowerIsBetter ? "less" : "more"} counts as a pass.`),
    table("Scores against the trusted ones", judges, {
      Judge: (judge) => judge.name,
      Mean: (judge) => decimal(judge.judgeMean),
      "Trusted mean": (judge) => decimal(judge.trustedMean),
      "Mean abs. error": (judge) => decimal(judge.meanAbsoluteError),
      "RMS error": (judge) => decimal(judge.rootMeanSquareError),
      Exact: (judge) => percent(judge.exact.rate),
      "Within one": (judge) => percent(judge.withinOne.rate),
      Spearman: (judge) => decimal(judge.spearman),
      Pearson: (judge) => decimal(judge.pearson),
    }),
    charts(judges.map(({ name, histogram }) => ({ type: "histogram", title: name, bins: histogram, highest }))),
    note("In a chart with a bar for each point of the scale, a score between two points counts toward the nearer."),
  ]);
}

function leaningsTable(report: Report, judges: JudgeRow[]): MaybeBlock {
  const paired = report.kind === "pairwise";
  return table("Which way each judge leans", judges, {
    Judge: (judge) => judge.name,
    "Agreement on decisive units": (judge) => estimate(judge.decisive),
    [`Toward ${paired ? "response b" : "a pass"} (points)`]: (judge) => signed(judge.elevation),
    "Picks the longer": (judge) => percent(judge.direction?.longer?.judge.rate),
    "Trusted: the longer": (judge) => percent(judge.direction?.longer?.trusted.rate),
    "Picks more questions": (judge) => percent(judge.direction?.moreQuestions?.judge.rate),
    "Trusted: more questions": (judge) => percent(judge.direction?.moreQuestions?.trusted.rate),
  });
}

export function directionSection(report: Report): Section | null {
  const judges = measuredOf(report);
  const findings = judges.map(({ name, direction }) => {
    const leanings = present([direction?.longer, direction?.moreQuestions]).filter(({ found }) => found);
    return direction && { lead: name, text: [direction, ...leanings].map(({ finding }) => finding).join(" ") };
  });
  return section("Direction of error", [
    list(findings),
    leaningsTable(report, judges),
    fold("Trusted against judged verdicts", [charts(judges.filter(({ picks }) => picks).map(matrixOf))]),
  ]);
}
