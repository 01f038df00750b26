import { entry } from "../base/json.ts";
import { usualLabel } from "../dataset/label-spellings.ts";
import type { Order, Unit } from "../dataset/unit.ts";
import type { RecordedJudge } from "./judge.ts";
import type { Answer, Judgment, Outcome } from "./judgment.ts";
import { parseMiss } from "./reply/menu.ts";
import type { Brief } from "./request.ts";

const NO_CALL = { servedModel: null, promptVersion: null, tokens: null, latencyMs: null, at: null };

/** The judgments that a recorded judge's cells stand for. */
export function recordedJudgments(judge: RecordedJudge, brief: Brief, units: Unit[]): Judgment[] {
  const { holds, columns, readReply } = judge;
  // Beside a 0, a 1 may mean either side, so no number is read as one.
  const countsFromZero =
    brief.kind === "pairwise" &&
    units.some((unit) => columns.some((column) => /^\s*0(\.0)?\s*$/.test(entry(unit.kept, column) ?? "")));
  const readCell = (cell: string, order: Order): Outcome =>
    countsFromZero && /\d/.test(cell) ? parseMiss("off-menu") : readLabel(cell, order, brief);
  return judge.orders.flatMap((order) =>
    units.map((unit): Judgment => {
      const reply = entry(unit.kept, columns[order] ?? "") ?? "";
      const outcome = holds === "replies" ? readReply(reply, false) : readCell(reply, order);
      return { unit: unit.id, order, outcome, reply, ...NO_CALL };
    }),
  );
}

/** The cell is spelt as a label is, so it names a side of the dataset and not a slot. */
function readLabel(cell: string, order: Order, { kind, scale, axes: [axis = "overall"] }: Brief): Outcome {
  if (cell.trim() === "") return parseMiss("empty");
  const label = usualLabel(cell, kind) ?? null;
  const { min, max } = scale ?? { min: -Infinity, max: Infinity };
  if (label === null || (typeof label === "number" && (label < min || label > max))) return parseMiss("off-menu");
  const answer: Answer = label === "a" || label === "b" ? ((label === "a") === (order === 0) ? "A" : "B") : label;
  return { kind: "verdict", answers: { [axis]: answer }, rationale: null };
}
