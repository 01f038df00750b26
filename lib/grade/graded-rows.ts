import type { GradedRow, VerdictColumns } from "../analysis/schema/grading.ts";
import { costOf } from "../analysis/scoring/cost.ts";
import type { Decision } from "../analysis/scoring/decisions.ts";
import { decisionOf } from "../analysis/scoring/decisions.ts";
import type { Consultation } from "../analysis/scoring/panels.ts";
import { labelFrom } from "../analysis/scoring/panels.ts";
import { Refusal } from "../base/refusal.ts";
import { unitPages } from "../dataset/stored.ts";
import type { Judge } from "../judge/judge.ts";
import type { Judgment } from "../judge/judgment.ts";
import { rationaleOf } from "../judge/judgment.ts";
import { sumOfTokens } from "../model/deployment.ts";
import { answersIn, datasetOf } from "../run/answers.ts";
import type { Spec } from "../spec/spec.ts";
import { mainAxis } from "../spec/spec.ts";
import { total } from "../stats/share.ts";
import type { Store } from "../store/store.ts";
import type { GradingRun } from "./tabulate.ts";

/** One unit's answer, in columns. The panel's members are paid at their own prices. */
export function verdictColumnsOf(judge: Judge, spec: Spec, { judgments, consulted }: Consultation): VerdictColumns {
  const main = mainAxis(spec);
  const columns: Record<string, Decision | number | null> = {};
  for (const axis of spec.axes) {
    const label = labelFrom(judge, judgments, axis);
    const ending = axis === main ? "" : `.${axis}`;
    columns[`verdict${ending}`] = label === null ? null : decisionOf(label, spec);
    if (spec.passMark !== undefined) columns[`score${ending}`] = label;
  }
  const verdict = (columns.verdict ?? null) as Decision | null;
  const reasons = judgments.flatMap((judgment) => {
    const reason = rationaleOf(judgment);
    // A pair's reasons name slots, and the second order has response b in slot A.
    return reason === null ? [] : judgments.length > 1 ? `With ${"ab"[judgment.order]} as A: ${reason}` : reason;
  });
  const [cause = "no-verdict"] = judgments.flatMap(({ outcome }) => (outcome.kind === "verdict" ? [] : outcome.cause));
  const costs = consulted.map(({ single, judgments }) => costOf({ ...single, judgments }));
  const tokens = sumOfTokens(costs.map((cost) => cost.tokens));
  return {
    verdict,
    ...columns,
    rationale: reasons.join("\n") || null,
    miss: verdict === null ? cause : null,
    input_tokens: tokens?.input ?? null,
    output_tokens: tokens?.output ?? null,
    cost: costs.every(({ money }) => money !== null) ? total(costs, ({ money }) => money ?? 0) : null,
  };
}

/** A verdict's reply is needed only where no rationale was read from it. */
const withRationale = (judgment: Judgment): Judgment =>
  judgment.outcome.kind === "verdict" && judgment.outcome.rationale !== null
    ? { ...judgment, reply: null, promptVersion: null, servedModel: null, at: null }
    : judgment;

/** A unit is paid for once, however many raters' rows it has. A figure that is unknown stays so. */
const unpaid = (columns: VerdictColumns): VerdictColumns => ({
  ...columns,
  input_tokens: columns.input_tokens && 0,
  output_tokens: columns.output_tokens && 0,
  cost: columns.cost && 0,
});

/** Every row's answer, in the order of the file. A grading with no result gives none. */
export async function gradedRows(store: Store, run: GradingRun): Promise<Iterable<GradedRow>> {
  if (run.result?.outcome !== "measured") {
    throw new Refusal("conflict", `Grading ${run.id} has no valid result, so its verdicts are not given out.`);
  }
  const { judge, answerOn } = await answersIn(store, run, withRationale);
  const places: { id: string; row: number; isPaid: boolean }[] = [];
  for await (const page of unitPages(store, await datasetOf(store, run))) {
    for (const [{ id, row, otherRows = [] }] of page) {
      places.push({ id, row, isPaid: true }, ...otherRows.map((other) => ({ id, row: other, isPaid: false })));
    }
  }
  places.sort((one, other) => one.row - other.row);
  function* rows(): Generator<GradedRow> {
    for (const { id, row, isPaid } of places) {
      const columns = verdictColumnsOf(judge, run.spec, answerOn({ id }));
      yield { row: row + 1, id, ...(isPaid ? columns : unpaid(columns)) };
    }
  }
  return rows();
}
