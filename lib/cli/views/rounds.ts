import { counted, moment, printable, whole } from "../../base/wording.ts";
import { listing, renderBlocks, type TerminalOptions } from "../../report/terminal/terminal.ts";
import { list, text } from "../../report/view/blocks.ts";
import type { RoundLinks } from "../../rounds/manage.ts";
import type { RoundStatus, RoundSummary } from "../../rounds/status.ts";
import {
  agreementTable,
  answerInWords,
  describeRound,
  nextStepsOf,
  progressOf,
  progressTable,
} from "../../rounds/wording.ts";

export const renderRounds = listing<RoundSummary>("There are no rounds yet. Open one with judgeproof label.", {
  Round: ({ id }) => id,
  Name: ({ name }) => name,
  Purpose: describeRound,
  Progress: progressOf,
});

const UNSETTLED_SHOWN = 10;

/** Links and commands each get a line of their own, which is never wrapped, so that they can be copied. */
export function renderRound(round: RoundStatus & { links: RoundLinks }, terminal: TerminalOptions): string {
  const { id, size, overlap, question, axes, unsettled, toSettle, links } = round;
  const first = toSettle.slice(0, UNSETTLED_SHOWN).map(({ item, unit, answers }) => ({
    lead: `Item ${item} (${unit})`,
    text: answers.map((answer) => answerInWords(answer, question)).join("; "),
  }));
  const shared = overlap > 0 ? ` Every rater gets ${overlap === size ? "all" : whole(overlap)} of them.` : "";
  const parts = [
    text(`Round ${id}. ${describeRound(round)}: ${counted(size, "unit")}.${shared}`),
    progressTable(round),
    axes.some(({ compared }) => compared > 0) ? agreementTable(round) : null,
    text(unsettled > 0 ? `${counted(unsettled, "unit")} to settle, on your own page or with --settle.` : null),
    list(first),
  ];
  const lines = [
    `Send each rater their own link. The links work until ${moment(links.owner.expiresAt)}.`,
    ...links.raters.map(({ name, url }) => `  ${name}: ${url}`),
    "Your own page, which shows their labels:",
    `  ${links.owner.url}`,
    "",
    ...nextStepsOf(round).flatMap(([advice, line]) => [advice, `  ${line}`]),
  ];
  return `${renderBlocks(parts, terminal).trimEnd()}\n\n${lines.map(printable).join("\n")}`;
}
