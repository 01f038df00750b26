import { counted, listed, percent, whole } from "../../base/wording.ts";
import type { LabelledUnit } from "../../dataset/label.ts";
import type { Guard, Guards, Halt } from "../../judge/guards.ts";
import { trippedGuard } from "../../judge/guards.ts";
import type { RecordedJudge, SingleJudge } from "../../judge/judge.ts";
import { isCalled } from "../../judge/judge.ts";
import { singlesIn } from "../../judge/panel.ts";
import { mainAxis } from "../../spec/spec.ts";
import type { JudgeEvidence, RunEvidence } from "../evidence.ts";
import type { Verdict } from "../schema/figures.ts";
import type { Calls, Conclusion } from "../schema/judge.ts";
import { giveawayIn } from "./giveaway.ts";
import type { AxisResult, JudgeInRun } from "./score-judge.ts";
import { modelsThatGaveWay } from "./served-models.ts";

type AxisCounts = Pick<AxisResult, "axis" | "calls" | "answered">;

export function withoutDeciding(verdict: Verdict, reason: string, guard: Guard | null = null): Conclusion {
  return { verdict, guard, obstacle: null, reason, moreLabels: null };
}

/** Why a single judge cannot be tested on these units at all; null when it can. */
function whyUnfair(judge: SingleJudge, run: RunEvidence, units: LabelledUnit[]): Conclusion | null {
  const copied = "Its column is the trusted labels' own. Name the column that holds the judge's verdicts.";
  const reason = isCalled(judge) ? giveawayIn(judge, units, run.spec) : readsTheLabels(judge, run) && copied;
  return reason ? withoutDeciding("INVALID", reason) : null;
}

/** Null when one model gave all the judgments, or one router did. */
export function whyMixed({ halt, judgments }: Pick<JudgeEvidence, "halt" | "judgments">): Conclusion | null {
  const models = halt?.reason === "model-changed" ? [halt.before, halt.now] : modelsThatGaveWay(judgments);
  if (!models) return null;
  const remedy = "Pin the deployment to one model version, and start a new run without reusing this one.";
  return withoutDeciding(
    "INVALID",
    `Its served model changed between ${listed(models)}, so its answers are not one judge's. ${remedy}`,
  );
}

/** Why none of a judge's answers can be scored, on any axis; null when they can. */
export function whyInvalid(judge: JudgeInRun, units: LabelledUnit[]): Conclusion | null {
  const [unfair] = singlesIn(judge).flatMap((single) => whyUnfair(single, judge.run, units) ?? []);
  return unfair ?? whyMixed({ halt: judge.evidence.halt, judgments: judge.judgments });
}

/** Why the calls that were made do not stand for all that were planned; null when they do. */
export function whyUnfinished(calls: Calls, stop: Halt | null, guards: Guards): Conclusion | null {
  const halt = calls.called < calls.planned ? stop : null;
  if (halt?.reason === "unreachable") {
    return withoutDeciding("INVALID", `Its deployment could not be reached (${halt.cause}).`, "transport");
  }
  const guard = trippedGuard(calls, calls.planned, guards) ?? (halt?.reason === "guard" ? halt.guard : null);
  if (guard) return withoutDeciding("INVALID", guardReason(guard, calls, guards), guard);

  const progress = `${whole(calls.called)} of ${counted(calls.planned, "call")}`;
  if (halt?.reason === "cannot-pass") {
    return withoutDeciding("CANNOT_PASS", `Stopped after ${progress}: even agreeing on all the rest could not pass.`);
  }
  if (halt?.reason === "budget") return withoutDeciding("INCOMPLETE", `Paused at the budget after ${progress}.`);
  if (calls.called === 0) return withoutDeciding("INCOMPLETE", "It was never started.");
  return calls.called < calls.planned ? withoutDeciding("INCOMPLETE", `Only ${progress} were made.`) : null;
}

/** Why a judge may have no agreement figure on an axis; null when its judgments can be scored. */
export function whyWithheld(judge: JudgeInRun, { axis, calls, answered }: AxisCounts): Conclusion | null {
  const { run, evidence } = judge;
  if (axis !== mainAxis(run.spec)) {
    if (calls.planned === 0) return withoutDeciding("INCOMPLETE", "No unit has a trusted label on this axis.");
    if ((judge.kind === "recorded" && judge.holds === "verdicts") || judge.patterns) {
      return withoutDeciding("INCOMPLETE", "Patterns and recorded verdicts give the main axis only.");
    }
  }
  if (calls.planned === 0) {
    return withoutDeciding(
      "INVALID",
      "It has no unit to judge: each is unlabelled, holds the judge's own output, or is quoted in its instructions.",
    );
  }

  const unfinished = whyUnfinished(calls, evidence.halt, run.spec.guards);
  // Units that were never asked about on a further axis count as unscored there.
  const isExcused =
    unfinished?.verdict === "INCOMPLETE" &&
    axis !== mainAxis(run.spec) &&
    calls.called > 0 &&
    evidence.halt?.reason !== "budget";
  if (unfinished && !isExcused) return unfinished;
  if (answered > 0) return null;
  const cause = calls.transportMisses > calls.parseMisses ? "transport" : "parse";
  return withoutDeciding("INVALID", "Every unit has a miss, so none could be scored.", cause);
}

function guardReason(guard: Guard, calls: Calls, guards: Guards): string {
  const [misses, fault] =
    guard === "transport" ? [calls.transportMisses, "got no usable answer"] : [calls.parseMisses, "held no verdict"];
  return (
    `${whole(misses)} of ${counted(calls.called, "call")} ${fault}, and the limit is ` +
    `${percent(guards[guard])}. Agreement on the rest would describe only the units that got through.`
  );
}

/** Whether the judge's column is one that the trusted labels were read from. */
function readsTheLabels({ columns }: RecordedJudge, { dataset }: RunEvidence): boolean {
  const plain = (column: string): string => column.trim().toLowerCase();
  return Object.entries(dataset.columns).some(
    ([field, column]) => /^(winner|label)/.test(field) && columns.map(plain).includes(plain(column)),
  );
}
