import type { Graded, Grading, GradingComparison } from "../../analysis/schema/grading.ts";
import {
  againstBar,
  counted,
  estimate,
  hundredths,
  listed,
  moment,
  money,
  percent,
  points,
  shift,
  whole,
} from "../../base/wording.ts";
import { total } from "../../stats/share.ts";
import type { MaybeBlock, Section, Table, Tone } from "./blocks.ts";
import { charts, code, list, note, present, section, table, text } from "./blocks.ts";
import { describeMiss } from "./calls.ts";
import { rateRow } from "./chart.ts";
import type { View } from "./verdict.ts";

type Named = Graded & { name: string };

const MOST_CHARTED = 12;

const METHODS = {
  sample:
    "The estimate comes from a random sample of trusted labels, and from the judge's verdicts on all the rows. It holds " +
    "however the judge errs.",
  qualification:
    "The estimate corrects the judge's rate by the errors that it made in its qualification. It assumes that the judge " +
    "errs as often on these rows as it did on those. Random labels would remove that assumption.",
};

const rateName = ({ kind }: Pick<Grading, "kind">): string => (kind === "pairwise" ? "Win rate of b" : "Pass rate");

/** Green says that a threshold was met. Without one, a low rate is as valid a result as a high one. */
function toneFor({ outcome, check, pass, estimate }: Grading): Tone {
  if (outcome === "no-result") return "void";
  if (check && !check.passed) return "bad";
  if (!pass.holds || !estimate) return "unsure";
  return check ? "good" : "void";
}

function ratesTable(heading: string, rows: Named[], { check }: Grading): Table | null {
  return table(`Rates by ${heading.toLowerCase()}`, rows, {
    [heading]: ({ name }) => name,
    Rows: ({ n }) => whole(n),
    "No verdict": ({ missed }) => (rows.some((row) => row.missed > 0) ? whole(missed) : null),
    "Judge's own": ({ judged }) => percent(judged?.rate),
    "Estimate (95% interval)": (row) => estimate(againstBar(row.estimate, check?.threshold ?? null)) ?? "none",
    From: (row) => row.estimate && (row.estimate.method === "sample" ? counted(row.labelled, "label") : "error rates"),
  });
}

/** Each estimate stands under the judge's own rate, which shows how far the correction moved it. */
function ratesChart(title: string, rows: Named[], { kind, check }: Grading): MaybeBlock {
  const threshold = check?.threshold ?? null;
  const marks = { threshold, zero: kind === "pairwise" && !check ? 0.5 : null };
  const chartRows = rows.slice(0, MOST_CHARTED).flatMap(({ name, judged, estimate }) => {
    const label = (figure: string): string => (name ? `${name}: ${figure.toLowerCase()}` : figure);
    const isShort = estimate !== null && estimate.interval[0] < (threshold ?? 0);
    return [
      rateRow(label("Judge's own"), judged, "void", marks),
      ...(estimate ? [rateRow(label("Estimate"), estimate, isShort ? "bad" : "good", marks)] : []),
    ];
  });
  return charts([{ type: "intervals", title, scale: "rate", rows: chartRows }]);
}

function rateSection(grading: Grading): Section | null {
  const { axes, estimate, outcome } = grading;
  if (outcome === "no-result") return null;
  const rows = axes.map((axis) => ({ ...axis, name: axis.axis }));
  const charted = rows.map((row) => ({ ...row, name: axes.length > 1 ? row.name : "" }));
  return section(rateName(grading), [
    ratesChart(`${rateName(grading)}, with 95% intervals`, charted, grading),
    ratesTable("Axis", rows, grading),
    text(estimate && METHODS[estimate.method]),
    note("The interval of the judge's own rate allows for chance alone, and not for the judge's errors."),
  ]);
}

function slicesSection(grading: Grading, heading: "Group" | "Model"): Section | null {
  const slices = heading === "Group" ? grading.groups : grading.models;
  const rows = Object.entries(slices).map(([name, graded]) => ({ ...graded, name }));
  if (rows.length < 2) return null;
  const title = `By ${heading.toLowerCase()}`;
  const unlisted = grading.n - total(rows, ({ n }) => n);
  const isByErrors = rows.some(({ estimate }) => estimate?.method === "qualification");
  return section(title, [
    ratesChart(`${rateName(grading)} ${title.toLowerCase()}`, rows, grading),
    ratesTable(heading, rows, grading),
    text(unlisted > 0 ? `These are the largest. Smaller ones hold ${counted(unlisted, "more row")}.` : null),
    isByErrors ? note("An estimate from error rates takes the judge to err equally often in each of these.") : null,
  ]);
}

function moreLabelsSection({ id, estimate, moreLabels }: Grading): Section | null {
  if (moreLabels.length === 0) return null;
  const now = estimate && (estimate.interval[1] - estimate.interval[0]) / 2;
  return section("What random labels would give", [
    text(now === null ? "There is no estimate yet." : `The interval now reaches about ${points(now)} either way.`),
    table("Expected interval after more labels", moreLabels, {
      "Further labels": ({ labels }) => whole(labels),
      "Points either way": ({ halfWidth }) => hundredths(halfWidth),
    }),
    text(
      estimate?.method === "qualification" && now !== null && (moreLabels[0]?.halfWidth ?? 0) > now
        ? "An estimate from labels assumes nothing about the judge's errors, so with few labels its interval is the wider one."
        : null,
    ),
    text("To have people label a random sample:"),
    code([`judgeproof audit ${id} --raters NAME`]),
  ]);
}

function callsSection({ members, cost, escalated, n }: Grading): Section | null {
  const misses = members.flatMap(({ name, calls, misses }) =>
    misses.map((miss) => ({ lead: name, text: `${describeMiss(miss, calls.called)} ${miss.advice}` })),
  );
  const perThousand =
    cost.moneyPerThousandUnits === null ? "" : `, or ${money(cost.moneyPerThousandUnits)} for 1,000 rows`;
  return section("Calls and cost", [
    table("Calls and cost of each judge", members, {
      Judge: ({ name }) => name,
      Model: ({ servedModels }) =>
        listed(
          servedModels.map(({ model }) => model),
          3,
        ) || null,
      Calls: ({ calls }) => whole(calls.called),
      "Tokens in": ({ cost }) => whole(cost.tokens?.input),
      "Tokens out": ({ cost }) => whole(cost.tokens?.output),
      Cost: ({ cost }) => money(cost.money),
    }),
    text(
      escalated === null
        ? null
        : `${whole(escalated)} of the ${counted(n, "row")} went past the cascade's first stage.`,
    ),
    text(cost.money === null ? null : `The grading cost ${money(cost.money)}${perThousand}.`),
    list(misses),
  ]);
}

export function gradingView(grading: Grading): View {
  const { id, name, createdAt, purpose, headline, pass, check, warnings, n } = grading;
  const checked = check && {
    badge: { text: check.passed ? "MET" : "NOT MET", tone: check.passed ? "good" : "bad" } as const,
    text: check.reason,
  };
  const judge = section("The judge, when this grading started", [text(pass.reason)]);
  return {
    opening: {
      title: name,
      details: [`${counted(n, "row")} graded by ${purpose.judge} · ${moment(createdAt)} · ${id}`],
      headline,
      tone: toneFor(grading),
    },
    sections: present([
      pass.holds ? null : judge,
      section("Threshold", [list([checked])]),
      section("Warnings", [list(warnings)]),
      rateSection(grading),
      slicesSection(grading, "Group"),
      slicesSection(grading, "Model"),
      moreLabelsSection(grading),
      callsSection(grading),
      pass.holds ? judge : null,
    ]),
  };
}

export function gradingComparisonView({ before, after, headline, paired, axes, warnings }: GradingComparison): View {
  const about = (side: string, { id, judge, n, createdAt }: GradingComparison["before"]): string =>
    `${side}: ${counted(n, "row")} graded by ${judge} · ${moment(createdAt)} · ${id}`;
  const rows = axes.flatMap(({ axis, judged, estimate }) => [
    { axis, rate: "Judge's own", ...judged },
    ...(estimate ? [{ axis, rate: "Estimate", ...estimate }] : []),
  ]);
  const pairing = `Rows with the same prompt are compared in pairs. The gradings have ${counted(paired, "such row")}.`;
  return {
    opening: {
      title: "Two gradings",
      details: [about("Before", before), about("After", after)],
      headline,
      tone: axes[0]?.outcome === "no-difference" ? "void" : "unsure",
    },
    sections: present([
      section("Change", [
        table("Change in each rate", rows, {
          Axis: ({ axis }) => axis,
          Rate: ({ rate }) => rate,
          Before: (row) => percent(row.before),
          After: (row) => percent(row.after),
          "Points (95% interval)": ({ difference, interval }) => shift(difference, interval),
        }),
        text(paired > 0 ? pairing : null),
      ]),
      section("Warnings", [list(warnings)]),
    ]),
  };
}
