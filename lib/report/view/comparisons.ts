import type { AxisComparison, Comparison, Paired } from "../../analysis/schema/comparison.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { counted, percent, pValue, shift, whole } from "../../base/wording.ts";
import { biasFigure, statusCell, TEST_NAMES } from "./bias.ts";
import type { Cell, Tone } from "./blocks.ts";
import {
  charts,
  fold,
  type Item,
  list,
  type MaybeBlock,
  note,
  present,
  type Section,
  section,
  table,
  text,
} from "./blocks.ts";
import { AMONG, countAmong, unitCount } from "./unit-filter.ts";
import type { View } from "./verdict.ts";
import { changedLabelsTable } from "./verdict.ts";

type Row = AxisComparison & { label: string; sides?: Paired["sides"] };

const OUTCOMES: Record<AxisComparison["outcome"], { text: string; tone: Tone }> = {
  better: { text: "better", tone: "good" },
  worse: { text: "worse", tone: "bad" },
  "no-difference": { text: "none detected", tone: "void" },
};

/** A count links to its units only in a run's own report, whose rows have `sides`. A second run there is a control. */
function changeCell({ sides, axis, ...row }: Row, change: "fixed" | "broken"): Cell | string {
  const { count } = row[change];
  if (!sides) return whole(count);
  const { before, after } = sides;
  if (before.run !== after.run) return countAmong(count, AMONG.control(change, before.judge, after.run));
  const [wrong, right] = change === "fixed" ? [before, after] : [after, before];
  return unitCount(count, { judge: wrong.judge, agreeing: right.judge, axis, direction: "disagrees" });
}

function changesTable(title: string, heading: string, rows: Row[]): MaybeBlock {
  return table(title, rows, {
    [heading]: (row) => row.label,
    Before: (row) => percent(row.before.rate),
    After: (row) => percent(row.after.rate),
    "Points (95% interval)": (row) => shift(row.difference, row.interval),
    Difference: (row) => OUTCOMES[row.outcome],
    Fixed: (row) => changeCell(row, "fixed"),
    Broken: (row) => changeCell(row, "broken"),
    p: (row) => pValue(row.p),
    "Noise floor": (row) => percent(row.noiseFloor),
  });
}

function changedUnits({ fixed, broken }: AxisComparison, most: number): string[] {
  return Object.entries({ Fixed: fixed, Broken: broken })
    .filter(([, { units }]) => units.length > 0)
    .map(([change, { count: total, units }]) => {
      const shown = units.slice(0, most);
      return `${change}: ${shown.join(", ")}${total > shown.length ? ` and ${whole(total - shown.length)} more` : ""}`;
    });
}

const detailOf = ({ sides, axes }: Paired): Item[] =>
  axes.map((axis) => ({
    lead: `${sides.after.judge}, ${axis.axis}`,
    text: `${axis.finding} McNemar's exact p, before any adjustment: ${pValue(axis.mcNemarP)}.`,
    quotes: changedUnits(axis, axis.n),
  }));

/** A chart and a table with a row for each comparison's `after` judge. */
export function pairedBlocks(title: string, comparisons: Paired[]): MaybeBlock[] {
  if (comparisons.length === 0) return [];
  const labelled = comparisons.map((paired) => ({ ...paired, label: paired.sides.after.judge }));
  const rows = labelled.map(({ label, difference, interval, outcome }) => ({
    label,
    figure: shift(difference, interval),
    estimate: { value: difference, interval },
    tone: OUTCOMES[outcome].tone,
    marks: { zero: 0 },
  }));
  return [
    charts([{ type: "intervals", title: `${title}, in points, with 95% intervals`, scale: "difference", rows }]),
    changesTable(title, "Judge", labelled),
    note("A difference counts only if its adjusted p is small and it lies outside any noise floor that was measured."),
    fold("Findings on each axis, and the units fixed and broken", [list(comparisons.flatMap(detailOf))]),
  ];
}

export function comparisonsSection({ comparisons }: Report): Section | null {
  const best = comparisons[0]?.sides.before.judge;
  return section("Judges compared", [
    note(
      `Each candidate (after) is set against the best one, ${best} (before), on the units that both scored. ` +
        "A unit is fixed when only the candidate agrees with the trusted label, and broken when only the best does.",
    ),
    ...pairedBlocks(`Agreement against ${best}`, comparisons),
  ]);
}

function batteryChange({ before, after }: Comparison["battery"]): MaybeBlock {
  const rows = before.tests
    .map((earlier) => ({ earlier, later: after.tests.find(({ test }) => test === earlier.test) }))
    .filter(({ earlier, later }) => earlier.figure ?? later?.figure);
  return table("The bias battery before and after", rows, {
    Test: ({ earlier }) => TEST_NAMES[earlier.test],
    Before: ({ earlier }) => statusCell(earlier.status),
    "Per cent before": ({ earlier }) => biasFigure(earlier),
    After: ({ later }) => later && statusCell(later.status),
    "Per cent after": ({ later }) => later && biasFigure(later),
  });
}

const IDS_SHOWN = 10;

/** Two judges or two runs, on their own. */
export function comparisonView(comparison: Comparison): View {
  const { sides, axes, finding, outcome, battery, labelChanges } = comparison;
  const sideItem = (lead: string, { judge, run, scored, eligible }: Paired["sides"]["before"]): Item => ({
    lead,
    text: `${judge} in run ${run}, which scored ${whole(scored)} of ${counted(eligible, "unit")}`,
  });
  const rows = axes.map((axis) => ({ ...axis, label: axis.axis }));
  return {
    opening: {
      title: `${sides.before.judge} → ${sides.after.judge}`,
      details: [counted(comparison.n, "shared unit")],
      headline: finding,
      tone: OUTCOMES[outcome].tone,
    },
    sections: present([
      section("Agreement", [
        list([sideItem("Before", sides.before), sideItem("After", sides.after)]),
        changesTable("Agreement on each axis", "Axis", rows),
        list(changedUnits(comparison, IDS_SHOWN)),
      ]),
      section("Changed labels", [
        text(
          labelChanges.count > 0
            ? `${counted(labelChanges.count, "label")} changed. Those units are left out above.`
            : null,
        ),
        ...changedLabelsTable(labelChanges),
      ]),
      section("Biases", [batteryChange(battery)]),
    ]),
  };
}
