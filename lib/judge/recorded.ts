import { entry } from "../base/json.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import { spellingsOf } from "../dataset/label-reader.ts";
import { labelKey } from "../dataset/label-spellings.ts";
import type { Order, Unit } from "../dataset/unit.ts";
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
  const readLabel =
    judge.holds === "verdicts" &&
    labelCellReader(
      cells.map(({ reply }) => reply),
      dataset,
      axis,
    );
  return cells.map(({ unit, order, reply }) => {
    const outcome = readLabel ? readLabel(reply, order) : judge.readReply(reply, false);
    return { unit: unit.id, order, outcome, reply, ...NO_CALL };
  });
}

/** The cells are spelt as the trusted labels are, so they name a side of the dataset and not a slot. */
function labelCellReader(
  cells: string[],
  dataset: DatasetSummary,
  axis: string,
): (cell: string, order: Order) => Outcome {
  const { kind, scale, columns, spellings } = dataset;
  const keys = new Map(Array.from(new Set(cells), (cell) => [cell, labelKey(cell)]));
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
