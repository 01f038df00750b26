import type { Figures, JudgeReport } from "../../analysis/schema/judge.ts";
import type { PooledAxis, Report } from "../../analysis/schema/report.ts";
import { decimal, estimate, listed, outOf, percent, signed } from "../../base/wording.ts";
import {
  type Columns,
  charts,
  fold,
  foldedIfLong,
  list,
  note,
  present,
  type Section,
  section,
  table,
  text,
  verdictCell,
} from "./blocks.ts";
import { rateRow } from "./chart.ts";
import { measuredOf } from "./members.ts";

const FIGURES: Columns<Figures> = {
  "Agreement (95% interval)": (row) => estimate(row.agreement),
  Units: (row) => outOf(row.agreement),
  "Slot A": (row) => percent(row.slotA?.rate),
  Ties: (row) => percent(row.ties?.rate),
  "Pass side": (row) => percent(row.passSide?.rate),
  "Fail side": (row) => percent(row.failSide?.rate),
};

function passedBy({ axis }: PooledAxis, judges: JudgeReport[]): string {
  const passing = judges.filter(({ axes }) => axes.some((row) => row.axis === axis && row.verdict === "PASS"));
  return passing.map(({ name }) => name).join(", ") || "none";
}

export function axesSection({ axes, decides, judges, bar }: Report): Section | null {
  if (axes.length < 2) return null;
  const pooled = axes.map(({ axis, pooled, ceiling, baselines }) =>
    rateRow(axis, pooled, "void", { bar, ceiling, coin: baselines.coin }),
  );
  const rows = axes.flatMap(({ axis }) =>
    present(
      judges.map(({ name, axes: own }) => own.filter((row) => row.axis === axis).map((row) => ({ ...row, name }))),
    ).flat(),
  );
  return section("Axes", [
    text(bar === null ? null : `A judge must pass on ${listed(decides)}.`),
    note("Pooled figures take together the candidates with a valid result."),
    charts([
      { type: "intervals", title: "Pooled agreement on each axis, with 95% intervals", scale: "rate", rows: pooled },
    ]),
    table("Each axis, pooled over judges", axes, {
      Axis: (row) => row.axis,
      "Pooled agreement": (row) => estimate(row.pooled),
      Coin: (row) => percent(row.baselines.coin),
      Ceiling: (row) => percent(row.ceiling),
      "Passed by": (row) => (bar === null ? null : passedBy(row, judges)),
    }),
    foldedIfLong(
      table("Each judge on each axis", rows, {
        Axis: (row) => row.axis,
        Judge: (row) => row.name,
        Verdict: (row) => verdictCell(row.verdict),
        Agreement: (row) => estimate(row.agreement),
      }),
    ),
    fold("Reasons and further figures on each axis", [
      list(rows.map(({ name, axis, reason }) => ({ lead: `${name}, ${axis}`, text: reason }))),
      table("Further figures on each axis", rows, {
        Axis: (row) => row.axis,
        Judge: (row) => row.name,
        ...FIGURES,
        Kappa: (row) => decimal(row.kappa),
        "Mean abs. error": (row) => decimal(row.score?.meanAbsoluteError),
        Spearman: (row) => decimal(row.score?.spearman),
      }),
    ]),
  ]);
}

export function groupsSection(report: Report): Section | null {
  const rows = measuredOf(report)
    .flatMap(({ name, groups }) => Object.entries(groups).map(([group, figures]) => ({ name, group, ...figures })))
    .sort((one, other) => one.group.localeCompare(other.group, "en", { numeric: true }));
  const shown = new Set(rows.map(({ group }) => group)).size;
  return section("Groups", [
    foldedIfLong(
      table("Each judge on each group", rows, {
        Group: (row) => row.group,
        Judge: (row) => row.name,
        ...FIGURES,
        "On decisive units": (row) => percent(row.decisive?.rate),
        [`Toward ${report.kind === "pairwise" ? "b" : "a pass"} (points)`]: (row) => signed(row.elevation),
      }),
    ),
    shown < report.dataset.groups ? note(`These are ${shown} of the ${report.dataset.groups} groups.`) : null,
  ]);
}
