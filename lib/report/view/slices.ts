import type { Figures, JudgeReport } from "../../analysis/schema/judge.ts";
import type { PooledAxis, Report } from "../../analysis/schema/report.ts";
import { againstBar, decimal, estimate, listed, percent, signed, whole } from "../../base/wording.ts";
import {
  type Columns,
  charts,
  fold,
  foldedIfLong,
  LONG_TABLE_ROWS,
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
import { measuredOf } from "./judge-rows.ts";
import { axisTitle, barOf, decidingFirst, groupTitle } from "./names.ts";
import type { Scope } from "./unit-filter.ts";
import { agreementCounts, agreementEstimate, whose } from "./unit-filter.ts";

/** A judge's figures on some of its units. */
type Slice = Figures & { bar: number | null; filter: Scope };

const FIGURES: Columns<Slice> = {
  "Agreement (95% interval)": (row) => estimate(againstBar(row.agreement, row.bar)),
  Units: (row) => agreementCounts(row.agreement, row.filter),
  "Slot A": (row) => percent(row.slotA?.rate),
  Ties: (row) => percent(row.ties?.rate),
  "Pass side": (row) => percent(againstBar(row.passSide, row.bar)?.rate),
  "Fail side": (row) => percent(againstBar(row.failSide, row.bar)?.rate),
};

function passedBy({ axis }: PooledAxis, judges: JudgeReport[]): string {
  const passing = judges.filter(({ axes }) => axes.some((row) => row.axis === axis && row.verdict === "PASS"));
  return passing.map(({ name }) => name).join(", ") || "none";
}

export function axesSection(report: Report): Section | null {
  const { decides, judges, bar } = report;
  const axes = decidingFirst(report).flatMap((name) => report.axes.filter(({ axis }) => axis === name));
  if (axes.length < 2) return null;
  const pooled = axes.map(({ axis, pooled, ceiling, baselines }) =>
    rateRow(axisTitle(axis, report), pooled, "void", { bar, ceiling, coin: baselines.coin }),
  );
  const rows = axes.flatMap(({ axis }) =>
    judges.flatMap(({ name, axes: own }) =>
      own.filter((row) => row.axis === axis).map((row) => ({ ...row, name, filter: { judge: name, axis } })),
    ),
  );
  return section("Axes", [
    text(bar === null ? null : `A judge must pass on ${listed(decides)}.`),
    note("Pooled figures take together the candidates with a valid result."),
    charts([
      { type: "intervals", title: "Pooled agreement on each axis, with 95% intervals", scale: "rate", rows: pooled },
    ]),
    table("Each axis, pooled over judges", axes, {
      Axis: (row) => axisTitle(row.axis, report),
      "Pooled agreement": (row) => estimate(row.pooled),
      Coin: (row) => percent(row.baselines.coin),
      Ceiling: (row) => percent(row.ceiling),
      "Passed by": (row) => (bar === null ? null : passedBy(row, judges)),
    }),
    foldedIfLong(
      table("Each judge on each axis", rows, {
        Axis: (row) => axisTitle(row.axis, report),
        Judge: (row) => row.name,
        Verdict: (row) => verdictCell(row.verdict),
        Agreement: (row) => agreementEstimate(row.agreement, row.bar, row.filter),
      }),
    ),
    fold("Reasons and further figures on each axis", [
      list(rows.map(({ name, axis, reason }) => ({ lead: `${name}, ${axis}`, text: reason }))),
      table("Further figures on each axis", rows, {
        Axis: (row) => axisTitle(row.axis, report),
        Judge: (row) => row.name,
        ...FIGURES,
        Kappa: (row) => decimal(row.kappa),
        "Mean abs. error": (row) => decimal(row.score?.meanAbsoluteError),
        Spearman: (row) => decimal(row.score?.spearman),
      }),
    ]),
  ]);
}

type GroupRow = Slice & { name: string; group: string | null };

function groupRows(judge: JudgeReport): GroupRow[] {
  const groups: [string | null, Figures][] = Object.entries(judge.groups);
  if (judge.ungrouped) groups.push([null, judge.ungrouped]);
  const { name } = judge;
  return groups.map(([group, figures]) => ({
    ...figures,
    name,
    group,
    bar: barOf(judge),
    filter: { ...whose(judge), group },
  }));
}

const WEAKEST_SHOWN = 6;

/** Every judge gets as many rows, so that a bad judge cannot fill the table. */
function weakestOf(byJudge: GroupRow[][]): GroupRow[] {
  const reach = ({ agreement }: GroupRow): number => agreement?.interval[1] ?? 1;
  return byJudge.flatMap((rows) =>
    rows
      .filter(({ agreement }) => agreement && agreement.rate < 1)
      .sort((one, other) => reach(one) - reach(other))
      .slice(0, Math.ceil(WEAKEST_SHOWN / byJudge.length)),
  );
}

export function groupsSection(report: Report): Section | null {
  const byJudge = measuredOf(report).map(groupRows);
  const rows = byJudge
    .flat()
    .sort((one, other) => groupTitle(one.group).localeCompare(groupTitle(other.group), "en", { numeric: true }));
  const columns: Columns<GroupRow> = {
    Group: (row) => groupTitle(row.group),
    Judge: (row) => row.name,
    ...FIGURES,
    "On decisive units": (row) => percent(row.decisive?.rate),
    [`Toward ${report.kind === "pairwise" ? "b" : "a pass"} (points)`]: (row) => signed(row.elevation),
  };
  const shown = new Set(present(rows.map(({ group }) => group))).size;
  const { groups } = report.dataset;
  return section("Groups", [
    report.axes.length > 1 ? note(`These figures are for ${report.decides[0]}.`) : null,
    rows.length > LONG_TABLE_ROWS ? table("Where each judge is weakest", weakestOf(byJudge), columns) : null,
    foldedIfLong(table("Each judge on each group", rows, columns)),
    shown < groups ? note(`These are ${shown} of the ${whole(groups)} groups: the largest, and the weakest.`) : null,
  ]);
}
