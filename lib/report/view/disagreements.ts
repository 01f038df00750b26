import type { Evidence } from "../../analysis/evidence.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { type AskedUnit, type AxisResult, scoreJudges, unitsOf } from "../../analysis/scoring/score-judge.ts";
import { entry } from "../../base/json.ts";
import { type LabelledUnit, trustedLabel } from "../../dataset/label.ts";
import { type Column, withTwins } from "../../judge/columns.ts";
import { rationaleOf } from "../../judge/judgment.ts";
import { columnsShownTo, passagesIn, transcriptOf, type UnitTranscript } from "../../judge/shown.ts";
import { groupBy, total } from "../../stats/share.ts";
import { type Cell, type Columns, present, type Table, table } from "./blocks.ts";
import { axisTitle, decidingFirst } from "./names.ts";
import { previewsOf } from "./previews.ts";
import { type Subset, subsetsOf } from "./subsets.ts";
import type { Result } from "./unit-filter.ts";

export interface ShownJudge {
  name: string;
  /** Its name, and for the reference judge what it is. */
  title: string;
  axes: AxisResult[];
  /** What it saw besides the prompt and the responses. */
  columns: Column[];
}

/** Agreement can be counted from verdicts on units, so they are shown only where the report shows agreement. */
export function shownJudges(report: Report, evidence: Evidence, scored = scoreJudges(evidence)): ShownJudge[] {
  const reference = report.ceiling?.reference;
  const reports = present([reference, ...report.judges]);
  const judges = scored.map((judge) => ({
    name: judge.name,
    title: judge.name === reference?.name ? `${judge.name} (reference judge)` : judge.name,
    axes: judge.axes.filter((_, index) => reports.find(({ name }) => name === judge.name)?.axes[index]?.agreement),
    columns: columnsShownTo([judge]),
  }));
  return judges.filter(({ axes }) => axes.length > 0);
}

/** What one judge made of one unit. */
export interface Opinion {
  judge: ShownJudge;
  /** One for each axis that has a label. They share the same judgments. There are none if the judge was not asked. */
  results: (AskedUnit & { axis: string })[];
}

export interface ListedUnit {
  unit: LabelledUnit;
  preview: string;
  /** Every judge's, whether or not it agreed. */
  opinions: Opinion[];
}

/** A unit on which some judge disagreed with the trusted label, or gave no verdict. */
export interface Disagreement extends ListedUnit {
  transcript: UnitTranscript;
}

/** A pair's two orders can be missed in different ways. */
export function resultsIn({ trusted, judged, judgments, axis }: Opinion["results"][number]): Result[] {
  if (judged !== null) return [`${trusted}-${judged}`];
  return judgments.flatMap(({ outcome }): Result[] => {
    if (outcome.kind === "transport-miss") return ["transport"];
    return outcome.kind === "verdict" && entry(outcome.answers, axis) !== undefined ? [] : ["parse"];
  });
}

interface Dispute {
  unit: LabelledUnit;
  /** The judges that disagreed or gave no verdict, those that disagreed, and those that did so on a deciding axis. */
  atFault: Set<string>;
  dissenting: Set<string>;
  deciding: Set<string>;
}

/** Deciding axes first, and then the most widely disputed: those are the likeliest to hold a wrong label. */
function disputesAmong(judges: ShownJudge[], decides: string[]): Dispute[] {
  const disputes = new Map<LabelledUnit, Dispute>();
  for (const { name, axes } of judges) {
    for (const { axis, labelled } of axes) {
      for (const { unit, judged } of labelled.filter(({ agrees }) => !agrees)) {
        const dispute = disputes.get(unit) ?? { unit, atFault: new Set(), dissenting: new Set(), deciding: new Set() };
        disputes.set(unit, dispute);
        dispute.atFault.add(name);
        if (judged !== null) dispute.dissenting.add(name);
        if (judged !== null && decides.includes(axis)) dispute.deciding.add(name);
      }
    }
  }
  return [...disputes.values()].sort(
    (one, other) =>
      other.deciding.size - one.deciding.size ||
      other.dissenting.size - one.dissenting.size ||
      one.unit.row - other.unit.row,
  );
}

/** The judges take turns to name a unit, so that a bad judge's many errors cannot crowd out a good judge's few. */
function inTurns(disputes: Dispute[]): LabelledUnit[] {
  const turnsTaken = new Map<string, number>();
  const turns = disputes.map(({ unit, atFault }) => {
    for (const judge of atFault) turnsTaken.set(judge, (turnsTaken.get(judge) ?? 0) + 1);
    return { unit, turn: Math.min(...Array.from(atFault, (judge) => turnsTaken.get(judge) ?? 0)) };
  });
  return turns.sort((one, other) => one.turn - other.turn).map(({ unit }) => unit);
}

function withOpinions(units: LabelledUnit[], judges: ShownJudge[]): ListedUnit[] {
  const wanted = new Set(units);
  const byJudge = judges.map((judge) => {
    const results = judge.axes.flatMap(({ axis, labelled }) =>
      labelled.filter(({ unit }) => wanted.has(unit)).map((result) => ({ ...result, axis })),
    );
    return { judge, byUnit: groupBy(results, ({ unit }) => unit) };
  });
  const previews = previewsOf(units);
  return units.map((unit, place) => ({
    unit,
    preview: previews[place] ?? "",
    opinions: byJudge.map(({ judge, byUnit }) => ({ judge, results: byUnit.get(unit) ?? [] })),
  }));
}

/** Past either of these a page is slow to open, and too large to send. */
const MOST_SHOWN = { units: 10_000, characters: 40_000_000 };

/** What the markup around one judge's answer on one axis, or around one of its rationales, adds to the page. */
const MARKUP_CHARACTERS = 100;

function charactersOf({ transcript, opinions }: Disagreement): number {
  const results = opinions.flatMap((opinion) => opinion.results);
  const rationales = opinions.flatMap(({ results: [first] }) => first?.judgments.map(rationaleOf) ?? []);
  const texts = [...passagesIn(transcript).map(({ text }) => text), ...rationales];
  const markup = MARKUP_CHARACTERS * (results.length + rationales.length);
  return markup + total(texts, (text) => text?.length ?? 0);
}

export interface Disagreements {
  judges: ShownJudge[];
  /** How many units some judge disagreed on, and how many more were only missed. */
  disputed: number;
  missed: number;
  /** Those that fit on a page. */
  shown: Disagreement[];
  /** How many units are neither, and those of them that fit beside the disagreements. They are listed briefly. */
  undisputed: number;
  others: ListedUnit[];
  subsets: Subset[];
}

/** The units of the smallest subsets come first, so that a few changed labels are not crowded out. */
function undisputedAmong(evidence: Evidence, disputes: Dispute[], subsets: Subset[]): LabelledUnit[] {
  const byId = new Map(unitsOf(evidence).map((unit) => [unit.id, unit]));
  for (const { unit } of disputes) byId.delete(unit.id);
  const smallestFirst = subsets.toSorted((one, other) => one.ids.length - other.ids.length).flatMap(({ ids }) => ids);
  return [...new Set([...smallestFirst, ...byId.keys()])].flatMap((id) => byId.get(id) ?? []);
}

export function disagreementsOf(report: Report, evidence: Evidence): Disagreements {
  const scored = scoreJudges(evidence);
  const judges = shownJudges(report, evidence, scored);
  const columns = withTwins(judges.flatMap((judge) => judge.columns));
  const disputes = disputesAmong(judges, report.decides);
  const fitting = new Map<LabelledUnit, Disagreement>();
  let characters = 0;
  for (const listed of withOpinions(inTurns(disputes).slice(0, MOST_SHOWN.units), judges)) {
    const disagreement = { ...listed, transcript: transcriptOf(listed.unit, columns) };
    characters += charactersOf(disagreement);
    if (characters > MOST_SHOWN.characters) break;
    fitting.set(disagreement.unit, disagreement);
  }
  const disputed = disputes.filter(({ dissenting }) => dissenting.size > 0).length;
  const shown = disputes.flatMap(({ unit }) => fitting.get(unit) ?? []);

  const subsets = subsetsOf(report, evidence, scored);
  const undisputed = undisputedAmong(evidence, disputes, subsets);
  const brief = undisputed.slice(0, MOST_SHOWN.units - shown.length).sort((one, other) => one.row - other.row);
  const others = withOpinions(brief, judges);
  return {
    judges,
    disputed,
    missed: disputes.length - disputed,
    shown,
    undisputed: undisputed.length,
    others,
    subsets,
  };
}

const withScore = (decision: string, score: unknown): string =>
  typeof score === "number" ? `${score} (${decision})` : decision;

function answerCell({ judged, agrees, answers: [answer] }: AskedUnit): Cell {
  if (judged === null) return { text: "no verdict", tone: "void" };
  const text = withScore(judged, answer);
  return agrees ? { text } : { text: `${text}, disagrees`, tone: "bad" };
}

/** Such as "Trusted label: pass", with each axis named where there are several. */
export function trustedInWords({ unit }: ListedUnit, report: Report): string {
  const labels = decidingFirst(report).flatMap((axis) => {
    const label = trustedLabel(unit, axis);
    if (label === undefined) return [];
    return report.axes.length > 1 ? `${label} on ${axis}` : label;
  });
  return `Trusted label: ${labels.join(", ") || "none"}`;
}

/** The trusted label, and under it what every judge said, with a column for each axis. */
export function opinionsTable({ unit, opinions }: Disagreement, report: Report): Table | null {
  const results = opinions.flatMap((opinion) => opinion.results);
  const columns: Columns<Opinion | "trusted"> = {
    "Said by": (row) => (row === "trusted" ? "Trusted label" : row.judge.title),
  };
  for (const axis of decidingFirst(report)) {
    const trusted = results.find((result) => result.axis === axis)?.trusted;
    if (!trusted) continue;
    columns[report.axes.length > 1 ? `On ${axisTitle(axis, report)}` : "Verdict"] = (row) => {
      if (row === "trusted") return withScore(trusted, entry(unit.labels, axis));
      if (row.results.length === 0) return "not asked";
      const result = row.results.find((own) => own.axis === axis);
      return result && answerCell(result);
    };
  }
  return table("", ["trusted" as const, ...opinions], columns);
}
