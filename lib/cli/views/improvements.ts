import type { Report } from "../../analysis/schema/report.ts";
import { commandWord, counted, moment, printable } from "../../base/wording.ts";
import type { ImprovementStatus, ImprovementSummary } from "../../qualify/improve/status.ts";
import { listing, renderBlocks, type TerminalOptions } from "../../report/terminal/terminal.ts";
import { type Item, list, type MaybeBlock, text } from "../../report/view/blocks.ts";
import { verdictItems } from "../../report/view/verdict.ts";

export const renderImprovements = listing<ImprovementSummary>("There are no improvements yet.", {
  Improvement: ({ id }) => id,
  Judge: ({ judge }) => judge,
  Status: ({ status }) => status,
  Improved: ({ improved }) => (improved === null ? null : improved ? "yes" : "no"),
  Started: ({ createdAt }) => moment(createdAt),
});

function headlineOf({ status, judge, rounds, improved, finding, confirmation }: ImprovementStatus): string {
  if (status !== "completed") return `The improvement of ${judge} is ${status}, and has no result yet.`;
  if (improved) return `With its new rubric: ${confirmation?.headline ?? "the confirmation has been deleted."}`;
  const against = rounds.some(({ kept }) => kept) ? "The best draft against the original: " : "";
  return `Nothing improved in ${counted(rounds.length, "round")}, so the holdout was not used. ${against}${finding}`;
}

function roundItem({ run, kept, finding }: ImprovementStatus["rounds"][number]): Item {
  if (finding === null) return { lead: "Unfinished", text: `Run ${run}` };
  if (run === null) return { lead: "Not tried", text: finding };
  return { lead: kept ? "Kept" : "Dropped", text: `${finding} Run ${run}` };
}

function confirmationBlocks(
  { id, judges, warnings }: Report,
  { finding, difference }: ImprovementStatus,
): MaybeBlock[] {
  return [
    text(`On the open units, which flatter a rubric that was written from them: ${finding}`),
    text(`On the holdout, in run ${id}:`),
    list([...verdictItems(judges), ...warnings.map(({ message }) => ({ lead: "Warning", text: message }))]),
    text("What changed in the rubric:"),
    list([
      ...difference.removed.map((sentence) => ({ lead: "Removed", text: sentence })),
      ...difference.added.map((sentence) => ({ lead: "Added", text: sentence })),
    ]),
  ];
}

/** The lines are not wrapped and keep their tabs, since the gate opens only for the exact text. */
function howToAdopt({ id, outcome }: Report, { judge, specLines }: ImprovementStatus): string[] {
  const name = printable(commandWord(judge));
  const lines = (specLines ?? "").trimEnd().replace(/[^\n\t]+/g, printable);
  if (outcome !== "pass")
    return ["The gate stays closed. To go on from this rubric, edit your spec to match these lines:", lines];
  return [
    `To open the gate, edit your spec so that its holdout and its entry for ${name} read exactly as follows:`,
    lines,
    `Then: judgeproof gate SPEC ${name}\nTo watch it: judgeproof freeze ${id} ${name} --name NAME`,
  ];
}

export function renderImprovement(improvement: ImprovementStatus, terminal: TerminalOptions): string {
  const { rounds, confirmation } = improvement;
  const parts = [
    text(headlineOf(improvement)),
    text(rounds.length > 0 ? "Each round's draft against the best rubric before it:" : null),
    list(rounds.map(roundItem), true),
    ...(confirmation ? confirmationBlocks(confirmation, improvement) : []),
  ];
  return [renderBlocks(parts, terminal), ...(confirmation ? howToAdopt(confirmation, improvement) : [])].join("\n\n");
}
