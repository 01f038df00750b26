import { counted, listed, moment, money, percent, printable, roughTime, whole } from "../../base/wording.ts";
import type { GradingPlan } from "../../grade/plan.ts";
import type { Plan } from "../../qualify/plan.ts";
import { listing, renderBlocks, type TerminalOptions } from "../../report/terminal/terminal.ts";
import { type Item, list, type MaybeBlock, table, text } from "../../report/view/blocks.ts";
import type { RunStatus, RunSummary } from "../../run/status.ts";

const BAR_CELLS = 24;

function stateOf({ planned, called, transportMisses, parseMisses, halted }: RunStatus["judges"][number]): string {
  if (planned === null) return "waiting";
  const misses = transportMisses + parseMisses;
  const parts = [
    `${whole(called)}/${whole(planned)}`,
    misses > 0 && `${misses} missed`,
    halted && `stopped (${halted})`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function progressBars({ judges }: Pick<RunStatus, "judges">): string {
  const width = Math.max(0, ...judges.map(({ name }) => name.length));
  const bar = (judge: RunStatus["judges"][number]): string => {
    const filled = Math.round((BAR_CELLS * judge.called) / (judge.planned || 1));
    return printable(`${judge.name.padEnd(width)}  ${"█".repeat(filled).padEnd(BAR_CELLS, "░")}  ${stateOf(judge)}`);
  };
  return judges.map(bar).join("\n");
}

export const progressLine = ({ judges }: Pick<RunStatus, "judges">): string =>
  judges.map((judge) => `${judge.name} ${stateOf(judge)}`).join("; ");

function useOf(purpose: RunSummary["purpose"]): string | null {
  if (purpose.kind === "control") return purpose.control.kind;
  if (purpose.kind === "monitor") return purpose.monitor;
  return purpose.kind === "grading" ? "grading" : null;
}

export const renderRuns = listing<RunSummary>("There are no runs yet.", {
  Run: ({ id }) => id,
  Name: ({ name }) => name,
  For: ({ purpose }) => useOf(purpose),
  Units: ({ part }) => part,
  Status: ({ status }) => status,
  Outcome: ({ result }) => result?.outcome,
  Started: ({ createdAt }) => moment(createdAt),
});

function timeSentence({ seconds, unmeasured }: Plan["time"]): string {
  const estimate = `The run should take about ${roughTime(seconds)}.`;
  if (unmeasured.length === 0) return `${estimate} That goes by each deployment's quota and speed in its last run.`;
  return `${estimate} No recent run has shown the quota or speed of ${listed(unmeasured, 3)}, so it may take much longer.`;
}

function needsBlocks({ judges, total, time }: Pick<Plan, "judges" | "total" | "time">): MaybeBlock[] {
  return [
    table("", [...judges, { name: "All", ...total }], {
      Judge: ({ name }) => name,
      Calls: ({ calls }) => whole(calls),
      Reused: ({ reused }) => (total.reused > 0 ? whole(reused) : null),
      "Tokens in": ({ inputTokens }) => whole(inputTokens),
      "Tokens out": ({ outputTokens }) => whole(outputTokens),
      Cost: (needs) => money(needs.money) ?? "no price",
    }),
    text(
      "Tokens are estimates. A reasoning model can cost several times as much, and each judge's probe adds a few calls.",
    ),
    text(total.calls > 0 ? timeSentence(time) : null),
  ];
}

const warningItem = (warning: string): Item => ({ lead: "Warning", text: warning });

export function renderGradingPlan(plan: GradingPlan, terminal: TerminalOptions): string {
  const warnings = list(plan.warnings.map(warningItem));
  return renderBlocks(
    [text(`There are ${counted(plan.rows, "row")} to grade.`), warnings, ...needsBlocks(plan)],
    terminal,
  );
}

export const howToChartGrading = (id: string): string =>
  `\nFor the page with charts: judgeproof report ${id} --out grading.html`;

export const howToReadGrading = (id: string, file = "FILE"): string =>
  `${howToChartGrading(id)}\nFor your rows with their verdicts: judgeproof verdicts ${id} ${file} --out graded.csv`;

export function renderPlan(plan: Plan, terminal: TerminalOptions): string {
  const { units, bar, barIsUpperBound, agreementsNeeded, odds, tries, obstacles, warnings } = plan;
  const against = barIsUpperBound
    ? `The bar awaits the ceiling. At its highest, ${percent(bar)},`
    : `At a bar of ${percent(bar)},`;
  const needed =
    agreementsNeeded === null
      ? `even a perfect judge cannot pass on ${whole(units)} units.`
      : `a pass takes at least ${whole(agreementsNeeded)} agreements of ${whole(units)}.`;
  const parts = [
    text(plan.holdout && `This plan is for the open units. Only the holdout can give a PASS. ${plan.holdout.finding}`),
    text(`${against} ${needed}`),
    text(
      tries > 2 ? `That allows for ${tries} tries on these units, since the best of many judges may be lucky.` : null,
    ),
    list([...obstacles, ...warnings.map(warningItem)]),
    ...needsBlocks(plan),
    table("", odds, {
      "True agreement": ({ quality }) => percent(quality),
      "Chance to pass": ({ passChance }) => percent(passChance),
      "Calls that --stop-early saves": ({ stopEarlySaving }) => percent(stopEarlySaving),
    }),
  ];
  return renderBlocks(parts, terminal);
}
