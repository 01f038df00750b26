import { commandWord, counted, whole } from "../../base/wording.ts";
import type { HoldoutSeen, RunEvidence } from "../evidence.ts";
import type { Conclusion, JudgeReport } from "../schema/judge.ts";

/** A rubric may have been fitted to the open units, so no result on them is a PASS. */
export function unlessOpen(conclusion: Conclusion, { dataset }: RunEvidence): Conclusion {
  if (conclusion.verdict !== "PASS" || dataset.part?.name !== "open") return conclusion;
  const reason = `${conclusion.reason} These are the open units, and only the holdout can give a PASS.`;
  return { ...conclusion, verdict: "UNCONFIRMED", reason };
}

export function describeSeen({ units, runs, first }: HoldoutSeen, heldOut: number): string {
  const who = runs === 1 ? `run ${first}` : `${whole(runs)} earlier runs, starting with ${first},`;
  const what = units >= heldOut ? "all" : whole(units);
  return `The holdout was seen before: ${who} showed ${what} of its ${counted(heldOut, "unit")}.`;
}

/** For a headline, after "passes the bar". */
export function whichUnits({ dataset: { part }, holdoutSeen }: RunEvidence): string {
  if (!part) return "";
  if (part.name === "open") return " on the open units";
  return holdoutSeen ? " on a holdout that was seen before" : " on the holdout";
}

/** How to work on the rubric of a judge that fell short, without fitting it to the units that decide. */
export function rubricAdvice({ name, deployment }: JudgeReport, { id, dataset: { part } }: RunEvidence): string[] {
  const edit = `Read ${name}'s disagreements, put what they show into the rubric, and compare the runs.`;
  if (!part) return [`${edit} A rubric that is edited so flatters these units: confirm it on a \`holdout\`.`];
  if (part.name === "holdout") {
    return [
      "Go back to the open units to work on the rubric. One that is fitted to the holdout cannot be tested on it.",
    ];
  }
  const improve = `Or have a model do that: judgeproof improve ${id} ${commandWord(name)} --with DEPLOYMENT`;
  return deployment === null ? [edit] : [edit, improve];
}
