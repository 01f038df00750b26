import { counted, percent, whole } from "../../base/wording.ts";
import type { Guard } from "../../judge/guards.ts";
import { trippedGuard } from "../../judge/guards.ts";
import type { RecordedJudge } from "../../judge/judge.ts";
import { mainAxis } from "../../spec/spec.ts";
import type { RunEvidence } from "../evidence.ts";
import type { Verdict } from "../schema/figures.ts";
import type { Calls, Conclusion } from "../schema/judge.ts";
import type { AxisResult, JudgeInRun } from "./score-judge.ts";

type AxisCounts = Pick<AxisResult, "axis" | "calls" | "answered">;

export function withhold(verdict: Verdict, reason: string, guard: Guard | null = null): Conclusion {
  return { verdict, guard, reason, moreLabels: null };
}

/** Why a judge may have no agreement figure on an axis; null when its judgments can be scored. */
export function whyWithheld(judge: JudgeInRun, { axis, calls, answered }: AxisCounts): Conclusion | null {
  const { run, evidence } = judge;
  if (judge.kind === "recorded" && readsTheLabels(judge, run)) {
    return withhold(
      "INVALID",
      "Its column is the trusted labels' own. Name the column that holds the judge's verdicts.",
    );
  }
  if (axis !== mainAxis(run.spec)) {
    if (calls.planned === 0) return withhold("INCOMPLETE", "No unit has a trusted label on this axis.");
    if ((judge.kind === "recorded" && judge.holds === "verdicts") || judge.patterns) {
      return withhold("INCOMPLETE", "Patterns and recorded verdicts give the main axis only.");
    }
  }
  if (calls.planned === 0) {
    return withhold("INVALID", "It has no unit to judge: each is unlabelled, or holds the judge's own output.");
  }

  const halt = calls.called < calls.planned ? evidence.halt : null;
  if (halt?.reason === "unreachable") {
    return withhold("INVALID", `Its deployment could not be reached (${halt.cause}).`, "transport");
  }
  const guard = trippedGuard(calls, calls.planned, run.spec.guards) ?? (halt?.reason === "guard" ? halt.guard : null);
  if (guard) return withhold("INVALID", guardReason(guard, calls, run), guard);

  const progress = `${whole(calls.called)} of ${counted(calls.planned, "call")}`;
  if (halt?.reason === "cannot-pass") {
    return withhold("CANNOT_PASS", `Stopped after ${progress}: even agreeing on all the rest could not pass.`);
  }
  if (halt?.reason === "budget") return withhold("INCOMPLETE", `Paused at the budget after ${progress}.`);
  if (calls.called === 0) return withhold("INCOMPLETE", "It was never started.");
  if (calls.called < calls.planned) return withhold("INCOMPLETE", `Only ${progress} were made.`);
  if (answered > 0) return null;
  const cause = calls.transportMisses > calls.parseMisses ? "transport" : "parse";
  return withhold("INVALID", "Every unit has a miss, so none could be scored.", cause);
}

function guardReason(guard: Guard, calls: Calls, run: RunEvidence): string {
  const [misses, fault] =
    guard === "transport" ? [calls.transportMisses, "got no usable answer"] : [calls.parseMisses, "held no verdict"];
  return (
    `${whole(misses)} of ${counted(calls.called, "call")} ${fault}, and the limit is ` +
    `${percent(run.spec.guards[guard])}. Agreement on the rest would describe only the units that got through.`
  );
}

/** Whether the judge's column is one that the trusted labels were read from. */
function readsTheLabels({ columns }: RecordedJudge, { dataset }: RunEvidence): boolean {
  const plain = (column: string): string => column.trim().toLowerCase();
  return Object.entries(dataset.columns).some(
    ([field, column]) => /^(winner|label)/.test(field) && columns.map(plain).includes(plain(column)),
  );
}
