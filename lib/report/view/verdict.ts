import type { ChangedLabels } from "../../analysis/schema/comparison.ts";
import type { JudgeReport } from "../../analysis/schema/judge.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { rankedPassing } from "../../analysis/verdict/ranking.ts";
import { counted, estimate, moment, money, percent, whole } from "../../base/wording.ts";
import { total } from "../../stats/share.ts";
import {
  type Item,
  list,
  type MaybeBlock,
  note,
  type Section,
  section,
  type Tone,
  table,
  text,
  verdictCell,
} from "./blocks.ts";
import { judgeRowsOf } from "./judge-rows.ts";
import { AMONG, countAmong, inParts, unitCount } from "./unit-filter.ts";

export interface Opening {
  title: string;
  /** A line each. */
  details: string[];
  headline: string;
  tone: Tone;
}

/** A result as every format shows it. */
export interface View {
  opening: Opening;
  sections: Section[];
}

const UNIT_NOUNS = { pairwise: "pair", passfail: "pass/fail label", score: "score" };
const OUTCOME_TONES = { pass: "good", "no-pass": "bad", measured: "void", "no-result": "void" } as const;

export function openingOf(report: Report): Opening {
  const units = counted(report.dataset.units, UNIT_NOUNS[report.kind]);
  const reused = total(judgeRowsOf(report), ({ calls }) => calls.reused);
  const undecided = report.outcome === "no-pass" && report.judges.some(({ verdict }) => verdict === "UNDERPOWERED");
  return {
    title: report.name,
    details: [
      `${counted(report.judges.length, "judge")} on ${units} · ${moment(report.createdAt)} · ${report.id}`,
      `Trusted labels: ${report.labelledBy ?? "source not stated (set labelledBy in the spec)"}`,
      ...(reused > 0 ? [`${whole(reused)} of the judgments were taken from an earlier run, at no further cost.`] : []),
    ],
    headline: report.headline,
    tone: undecided ? "unsure" : OUTCOME_TONES[report.outcome],
  };
}

function rankingTable(judges: JudgeReport[]): MaybeBlock {
  const ranked = rankedPassing(judges);
  if (ranked.length < 2) return null;
  return table("The judges that pass, by cost and then by agreement", ranked, {
    "Best choice first": (judge) => `${ranked.indexOf(judge) + 1}. ${judge.name}`,
    Agreement: (judge) => estimate(judge.agreement),
    "Cost per 1,000 units": ({ cost }) => money(cost.moneyPerThousandUnits),
  });
}

export const verdictItems = (judges: JudgeReport[]): Item[] =>
  judges.map(({ name, verdict, reason }) => ({ badge: verdictCell(verdict), lead: name, text: reason }));

export const reasonsSection = ({ judges }: Report): Section | null =>
  section("Verdicts", [list(verdictItems(judges)), rankingTable(judges)]);

export const warningsSection = ({ warnings }: Report): Section | null =>
  section("Warnings", [list(warnings.map(({ message }) => message))]);

export const nextStepsSection = ({ nextSteps }: Report): Section | null =>
  section("What to try next", [list(nextSteps, true)]);

const CHANGES_SHOWN = 12;

export function changedLabelsTable({ count, labels }: ChangedLabels): MaybeBlock[] {
  return [
    table("Labels that changed", labels.slice(0, CHANGES_SHOWN), {
      Unit: ({ unit }) => unit,
      Row: ({ row }) => whole(row),
      Axis: ({ axis }) => axis,
      Was: ({ before }) => String(before),
      Now: ({ after }) => String(after),
    }),
    text(count > CHANGES_SHOWN ? `${whole(count - CHANGES_SHOWN)} more changed.` : null),
  ];
}

export function labelChangesSection({ labelChanges: changes, decides: [axis] }: Report): Section | null {
  if (!changes) return null;
  const { since, count, dropped, judges } = changes;
  const gone = dropped > 0 ? ` This run lacks ${whole(dropped)} of that run's units.` : "";
  return section("Changed labels", [
    text(`${counted(count, "label")} changed since run ${since}.${gone}`),
    note("Correcting or dropping only the labels that a judge disputed can only raise its score."),
    table("What the changes did for each judge", judges, {
      Judge: ({ judge }) => judge,
      "Moved toward it": ({ judge, toward }) => countAmong(toward, AMONG.moved("toward", judge)),
      "Moved away": ({ judge, away }) => countAmong(away, AMONG.moved("away from", judge)),
      "On the earlier labels": ({ judge, before: { rate, hits, n } }) =>
        inParts(
          `${percent(rate)} (`,
          countAmong(hits, AMONG.agreedEarlier(judge)),
          "/",
          unitCount(n, { judge, axis, direction: "scored" }),
          ")",
        ),
      "Verdict on them": ({ verdictBefore }) => verdictCell(verdictBefore),
    }),
    ...changedLabelsTable(changes),
  ]);
}
