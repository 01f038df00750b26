import type { Evidence } from "../../analysis/evidence.ts";
import type { Report } from "../../analysis/schema/report.ts";
import type { ScoredUnit } from "../../analysis/scoring/score-judge.ts";
import { type AxisResult, scoreJudges } from "../../analysis/scoring/score-judge.ts";
import type { LabelledUnit } from "../../dataset/label.ts";
import { type Column, withTwins } from "../../judge/columns.ts";
import type { Judgment } from "../../judge/judgment.ts";
import { columnsShownTo, passagesIn, transcriptOf, type UnitTranscript } from "../../judge/shown.ts";
import { present } from "./blocks.ts";

export interface ShownJudge {
  name: string;
  axes: AxisResult[];
  /** What it saw besides the prompt and the responses. */
  columns: Column[];
}

/** Agreement can be counted from verdicts on units, so they are shown only where the report shows agreement. */
export function shownJudges(report: Report, evidence: Evidence): ShownJudge[] {
  const reports = present([report.ceiling?.reference, ...report.judges]);
  return scoreJudges(evidence).map((judge) => ({
    name: judge.name,
    axes: judge.axes.filter((_, index) => reports.find(({ name }) => name === judge.name)?.axes[index]?.agreement),
    columns: columnsShownTo([judge]),
  }));
}

/** A reply that was read with patterns has no separate rationale: it is its own. */
export const rationaleOf = ({ outcome, reply }: Judgment): string | null =>
  outcome.kind === "verdict" ? (outcome.rationale ?? reply) : null;

export interface Dissent {
  judge: string;
  /** Only the axes on which it disagrees. They share the same judgments. */
  axes: (ScoredUnit & { axis: string })[];
}

export interface Disagreement {
  unit: LabelledUnit;
  transcript: UnitTranscript;
  dissents: Dissent[];
}

/** Past either of these a page is slow to open, and too large to send. */
const MOST_SHOWN = { units: 10_000, characters: 40_000_000 };

/** A unit each, the most widely disputed first: those are the likeliest to hold a wrong label or an unclear rubric. */
export function disagreementsOf(judges: ShownJudge[]): Disagreement[] {
  const byUnit = new Map<LabelledUnit, Dissent[]>();
  for (const { name, axes } of judges) {
    for (const { axis, scored } of axes) {
      for (const result of scored.filter(({ agrees }) => !agrees)) {
        const dissents = byUnit.get(result.unit) ?? [];
        if (dissents.at(-1)?.judge !== name) dissents.push({ judge: name, axes: [] });
        dissents.at(-1)?.axes.push({ ...result, axis });
        byUnit.set(result.unit, dissents);
      }
    }
  }
  const columns = withTwins(judges.flatMap((judge) => judge.columns));
  return Array.from(byUnit, ([unit, dissents]) => ({ unit, transcript: transcriptOf(unit, columns), dissents })).sort(
    (one, other) => other.dissents.length - one.dissents.length || one.unit.row - other.unit.row,
  );
}

function charactersOf({ transcript, dissents }: Disagreement): number {
  const rationales = dissents.flatMap(({ axes }) => axes[0]?.judgments.map(rationaleOf));
  const texts = [...passagesIn(transcript).map(({ text }) => text), ...rationales];
  return texts.reduce((sum, text) => sum + (text ?? "").length, 0);
}

export function thoseThatFit(disagreements: Disagreement[]): Disagreement[] {
  let characters = 0;
  return disagreements.slice(0, MOST_SHOWN.units).filter((disagreement) => {
    characters += charactersOf(disagreement);
    return characters <= MOST_SHOWN.characters;
  });
}
