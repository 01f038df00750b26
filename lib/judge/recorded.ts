import { entry } from "../base/json.ts";
import { quoted } from "../base/wording.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import { spellingsOf } from "../dataset/label-reader.ts";
import { labelKey } from "../dataset/label-spellings.ts";
import type { Order, Unit } from "../dataset/unit.ts";
import { pearson } from "../stats/reliability.ts";
import type { RecordedJudge } from "./judge.ts";
import type { Judgment, Outcome } from "./judgment.ts";
import { answerFor, NO_CALL } from "./judgment.ts";
import { parseMiss } from "./reply/menu.ts";

/** The judgments that a recorded judge's cells stand for. */
export function recordedJudgments(
  judge: RecordedJudge,
  dataset: DatasetSummary,
  axis: string,
  units: Unit[],
): Judgment[] {
  const cellOf = (unit: Unit, order: Order): string => entry(unit.kept, judge.columns[order] ?? "") ?? "";
  const cells = judge.orders.flatMap((order) => units.map((unit) => ({ unit, order, reply: cellOf(unit, order) })));
  const readLabel = judge.holds === "verdicts" && labelCellReader(cells, dataset, axis);
  return cells.map(({ unit, order, reply }) => {
    // In the first order, a slot and a side are the same thing.
    const outcome = readLabel
      ? readLabel(reply, judge.swappedNames === "slots" ? 0 : order)
      : judge.readReply(reply, false);
    return { unit: unit.id, order, outcome, reply, ...NO_CALL };
  });
}

/** Chance alone takes a correlation this many standard errors below zero about once in 700 times. */
const STANDARD_ERRORS = 3;

/**
 * Says so if a judge's swapped verdicts seem to name slots. Its two picks of a side then go against each other, which
 * neither noise nor a taste for one slot brings about.
 */
export function slotsTakenForSides(judge: RecordedJudge, dataset: DatasetSummary, units: Unit[]): string | null {
  const [column, swapped] = judge.columns;
  if (judge.holds !== "verdicts" || judge.swappedNames || column === undefined || swapped === undefined) return null;
  const slots = recordedJudgments(judge, dataset, "axis", units).map(({ outcome }) =>
    outcome.kind === "verdict" ? outcome.answers.axis : undefined,
  );
  const decided = units
    .map((_, place) => [slots[place], slots[units.length + place]])
    .filter((picks) => picks.every((slot) => slot === "A" || slot === "B"));
  const correlation = pearson(
    decided.map(([first]) => Number(first === "A")),
    decided.map(([, second]) => Number(second === "B")),
  );
  if (correlation === null || correlation * Math.sqrt(decided.length) > -STANDARD_ERRORS) return null;
  return (
    `The verdicts of ${judge.name} in ${quoted(swapped)} mostly contradict those in ${quoted(column)}. If A there ` +
    "means the response that was shown first, as in JudgeBench and Arena-Hard, add `swappedNames: slots` to " +
    "`recorded`. If it does mean response_a, add `swappedNames: sides`."
  );
}

/** The cells are spelt as the trusted labels are, so they name a side of the dataset and not a slot. */
function labelCellReader(
  cells: { reply: string }[],
  dataset: DatasetSummary,
  axis: string,
): (cell: string, order: Order) => Outcome {
  const { kind, scale, columns, spellings } = dataset;
  const distinct = new Set(cells.map(({ reply }) => reply));
  const keys = new Map(Array.from(distinct, (cell) => [cell, labelKey(cell)]));
  const options = { scale: scale ?? undefined, labels: spellings };
  const { mapping, usual } = spellingsOf([...new Set(keys.values())], kind, columns, options);
  const { min, max } = scale ?? { min: -Infinity, max: Infinity };
  return (cell, order) => {
    const key = keys.get(cell) ?? "";
    if (key === "") return parseMiss("empty");
    const label = (mapping.has(key) ? mapping.get(key) : usual.get(key)) ?? null;
    if (label === null || (typeof label === "number" && (label < min || label > max))) return parseMiss("off-menu");
    return { kind: "verdict", answers: { [axis]: answerFor(label, order) }, rationale: null };
  };
}
