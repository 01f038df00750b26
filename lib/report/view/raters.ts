import { FEWEST_SHARED_UNITS } from "../../analysis/comparison/alt-test.ts";
import type { AltTest } from "../../analysis/schema/judge.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { counted, percent, pValue, whole } from "../../base/wording.ts";
import { count } from "../../stats/share.ts";
import { fold, list, note, present, type Section, section, table, text } from "./blocks.ts";
import { measuredOf } from "./judge-rows.ts";
import { AMONG, unitCount } from "./unit-filter.ts";

const TITLE = "Can a judge stand in for a rater?";

/** The test's result, as sentences about a judge that has just been named. */
export function standInFinding({ canStandIn, raters, margin, advantage, unanswered }: AltTest): string {
  const matched = count(raters, ({ isMatched }) => isMatched);
  return present([
    canStandIn ? "It can stand in for a rater." : "It is not shown to be able to stand in for a rater.",
    `It is shown to do nearly as well as ${matched} of ${counted(raters.length, "rater")}, and it takes half of them.`,
    `“Nearly” lets it trail on ${percent(margin)} of the units.`,
    `On ${percent(advantage)} of a rater's units, it matches the other raters at least as well as that rater does.`,
    unanswered > 0 ? `That leaves out ${counted(unanswered, "unit")} on which it gave no verdict.` : null,
  ]).join(" ");
}

export function ratersSection(report: Report): Section | null {
  const judges = measuredOf(report);
  if (report.dataset.raters.length < 2 || judges.length === 0) return null;
  const tests = judges.flatMap(({ name, altTest }) => (altTest ? { name, ...altTest } : []));
  const [first] = tests;
  if (!first) {
    const needs = `${FEWEST_SHARED_UNITS} units in this run that a rater shares with another, and a judge that is not one of them`;
    return section(TITLE, [text(`This was not tested. It takes ${needs}.`)]);
  }
  const rows = tests.flatMap(({ name, axis, raters }) => raters.map((rater) => ({ name, axis, ...rater })));
  return section(TITLE, [
    text(report.axes.length > 1 ? `The raters labelled ${first.axis}.` : null),
    list(tests.map((test) => ({ lead: test.name, text: standInFinding(test) }))),
    note(
      "This is the alternative annotator test. Each rater in turn is set aside, and competes with the judge to match " +
        "the remaining raters on each unit. Both win a draw. The judge may trail by the spec's `raterMargin`, " +
        "since it costs less than a person. On a unit with no label, such as an even split, the judge is taken to give its worst answer. " +
        "The result is no part of a PASS.",
    ),
    fold("Each judge against each rater", [
      table("Units won by the judge and by the rater", rows, {
        Judge: (row) => row.name,
        Rater: (row) => row.rater,
        Units: ({ units, unlabelled = 0, name, axis, rater }) =>
          unitCount(units - unlabelled, { judge: name, axis, among: AMONG.rater(rater, axis), direction: "scored" }),
        "Others, with no label": (row) => whole(row.unlabelled),
        "Judge wins": (row) => percent(row.judgeWins),
        "Rater wins": (row) => percent(row.raterWins),
        "Adjusted p": (row) => pValue(row.p),
        "Within the margin": (row) => (row.isMatched ? "yes" : "not shown"),
      }),
    ]),
  ]);
}
