import { stringify } from "csv-stringify/sync";
import type { Evidence } from "../analysis/evidence.ts";
import type { GradedRow } from "../analysis/schema/grading.ts";
import type { Report } from "../analysis/schema/report.ts";
import { pickOf } from "../analysis/scoring/decisions.ts";
import type { AskedUnit } from "../analysis/scoring/score-judge.ts";
import { entry } from "../base/json.ts";
import { type Kind, ordersOf } from "../dataset/unit.ts";
import type { Judgment } from "../judge/judgment.ts";
import { rationaleOf } from "../judge/judgment.ts";
import { shownJudges } from "./view/disagreements.ts";

type Field = string | number | null | undefined;

/** Excel holds 32,767 characters in a cell, and spills the rest into the next row. */
const LONGEST_CELL = 32_000;

export const FOR_SPREADSHEETS = {
  // Without the byte order mark, Excel reads UTF-8 as a legacy code page.
  bom: true,
  escape_formulas: true,
  record_delimiter: "windows",
  quote_record_delimiter: true,
  // Excel splits on semicolons in much of Europe, which would start a new cell with whatever follows.
  quoted_match: /[;\t]/,
} as const;

const UNIT_COLUMNS = ["judge", "unit", "row", "cluster", "group", "axis", "label", "trusted", "judged", "agrees"];
const ORDER_COLUMNS = ["answer", "miss", "rationale"];

function orderFields(judgment: Judgment | undefined, axis: string): Field[] {
  if (!judgment) return ORDER_COLUMNS.map(() => undefined);
  const { outcome, order } = judgment;
  if (outcome.kind !== "verdict") return [undefined, outcome.cause, undefined];
  const answer = entry(outcome.answers, axis);
  const rationale = rationaleOf(judgment)?.slice(0, LONGEST_CELL);
  return answer === undefined ? [undefined, "no-verdict", rationale] : [pickOf(answer, order), undefined, rationale];
}

function rowOf(judge: string, axis: string, labelled: AskedUnit, kind: Kind): Field[] {
  const { unit, trusted, judged, agrees, judgments } = labelled;
  const verdicts = [entry(unit.labels, axis), trusted, judged, judged && (agrees ? "yes" : "no")];
  const asked = ordersOf(kind).map((order) => judgments.find((judgment) => judgment.order === order));
  const orders = asked.flatMap((judgment) => orderFields(judgment, axis));
  return [judge, unit.id, unit.row + 1, unit.cluster, unit.group, axis, ...verdicts, ...orders];
}

/** A row per judge, unit and axis. A judge whose figures are withheld has none. */
export function renderCsv(report: Report, evidence: Evidence): string {
  const swapped = report.kind === "pairwise" ? ORDER_COLUMNS.map((column) => `${column}_swapped`) : [];
  const rows = shownJudges(report, evidence).flatMap(({ name, axes }) =>
    axes.flatMap(({ axis, labelled }) =>
      labelled
        .toSorted((one, other) => one.unit.row - other.unit.row)
        .map((unit) => [...rowOf(name, axis, unit, report.kind), report.purpose.kind]),
    ),
  );
  return stringify([[...UNIT_COLUMNS, ...ORDER_COLUMNS, ...swapped, "purpose"], ...rows], FOR_SPREADSHEETS);
}

export const renderGradedRows = (rows: Iterable<GradedRow>): string =>
  stringify(
    Array.from(rows, (row) => ({ ...row, rationale: row.rationale?.slice(0, LONGEST_CELL) })),
    { ...FOR_SPREADSHEETS, header: true },
  );
