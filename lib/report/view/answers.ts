// The four questions that someone who reads only the top of a report needs answered.

import type { JudgeReport } from "../../analysis/schema/judge.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { canBeCalled, rankedPassing } from "../../analysis/verdict/ranking.ts";
import { bestOf } from "../../analysis/verdict/summary.ts";
import { againstBar, counted, listed, moment, money, percent, range, whole } from "../../base/wording.ts";
import { present, type Tile, toneOf } from "./blocks.ts";
import { barOf } from "./names.ts";

export interface GateState {
  judge: string;
  open: boolean;
  reason: string;
  monitors: { name: string; status: string }[];
}

/**
 * What the gate said of the passing judges when the page was made. It changes with time, so no stored report has it.
 */
export interface PresentState {
  at: string;
  gates: GateState[];
}

type Answer = Omit<Tile, "label">;

function namesOf(judges: JudgeReport[]): string {
  const names = judges.map(({ name }) => name);
  return listed(names, 3);
}

function whyChosen(judge: JudgeReport, usable: JudgeReport[], { judges }: Report): string {
  if (judges.length === 1) return "It passes, and was the only judge in this run.";
  const passing = rankedPassing(judges);
  if (passing.length === 1) return `It is the only one of ${counted(judges.length, "judge")} that passes.`;
  const merit = judge.cost.moneyPerThousandUnits === null ? "the highest agreement" : "the lowest known cost";
  const others = usable.filter((other) => other !== judge);
  const lapsed = passing.filter((other) => !usable.includes(other));
  return present([
    others.length > 0 ? `Of the judges that pass, it has ${merit}. ${namesOf(others)} passed too.` : "It passes.",
    lapsed.length > 0 ? `${namesOf(lapsed)} passed too, but cannot be relied on today.` : null,
  ]).join(" ");
}

function whichJudge(judge: JudgeReport | undefined, usable: JudgeReport[], report: Report): Answer {
  if (!judge) return { value: "None", note: "No judge has a valid result. The verdicts below say why.", tone: "void" };
  if (usable.includes(judge)) return { value: judge.name, note: whyChosen(judge, usable, report), tone: "good" };
  if (judge.verdict === "PASS") {
    return {
      value: "None now",
      note: `${judge.name} passed in this run, but cannot be relied on today.`,
      tone: "bad",
    };
  }
  if (judge.verdict === "UNCONFIRMED") {
    const note = `${judge.name} looks good enough, but has still to be tested on the units that were held out.`;
    return { value: "None yet", note, tone: "unsure" };
  }
  const isUnsettled = report.judges.some(({ verdict }) => verdict === "UNDERPOWERED");
  return {
    value: isUnsettled ? "None yet" : "None",
    note: `No judge is shown to be good enough. ${judge.name} has the highest agreement.`,
    tone: isUnsettled ? "unsure" : "bad",
  };
}

function howSure(judge: JudgeReport, report: Report): Answer | null {
  const agreement = againstBar(judge.agreement, barOf(judge));
  if (!agreement) return null;
  const value = `${percent(agreement.rate)} agreement`;
  if (judge.verdict !== "PASS") return { value, note: `${judge.name}: ${judge.reason}`, tone: toneOf(judge.verdict) };
  const [main, ...others] = report.decides;
  const note =
    `${judge.name} gave the trusted label on ${whole(agreement.hits)} of ${counted(agreement.n, "unit")}. ` +
    `On others like them, expect ${range(agreement.interval)} (a 95% interval). The bar is ${percent(barOf(judge))}.`;
  return {
    value,
    note: others.length > 0 ? `${note} That is on ${main}. It also passes on ${listed(others, 3)}.` : note,
  };
}

function whatItCosts(judge: JudgeReport): Answer {
  const { name, cost } = judge;
  if (cost.moneyPerThousandUnits !== null) {
    return {
      value: `${money(cost.moneyPerThousandUnits)} per 1,000 units`,
      note: `That is for ${name}, in the currency of the spec's prices. Its judgments in this run cost ${money(cost.money)}.`,
    };
  }
  const why = "It takes a `price` in the spec, and a count of tokens in every reply.";
  return { value: "Not known", note: canBeCalled(judge) ? why : `${name}'s answers were recorded elsewhere.` };
}

function stillHolding({ name, verdict }: JudgeReport, state: PresentState): Answer {
  if (verdict !== "PASS") return { value: "Nothing to hold", note: "No judge passed in this run." };
  const gate = state.gates.find(({ judge }) => judge === name);
  if (!gate) return { value: "Not known", note: `${name} cannot be called from here, so nothing can check it again.` };
  const monitors = gate.monitors.map(({ name, status }) => ` Monitor ${name}: ${status.replace("-", " ")}.`);
  const asOf = `On ${moment(state.at)}, the gate that clears it for use was ${gate.open ? "open" : "closed"}`;
  const note = `${asOf}: ${gate.reason}${monitors.join("")}`;
  if (!gate.open) return { value: "No", note, tone: "bad" };
  if (monitors.length === 0) return { value: "Yes, but unwatched", note, tone: "unsure" };
  if (gate.monitors.every(({ status }) => status === "stable")) return { value: "Yes", note, tone: "good" };
  return { value: "In doubt", note, tone: "unsure" };
}

/** The judges that passed, and that the gate has not since closed on. The best choice is first. */
export const usableJudges = ({ judges }: Report, { gates }: PresentState): JudgeReport[] =>
  rankedPassing(judges).filter(({ name }) => !gates.some(({ judge, open }) => judge === name && !open));

/** Empty unless the run is a qualification, since no other run can recommend a judge. */
export function leadTilesOf(report: Report, state: PresentState): Tile[] {
  if (report.purpose.kind !== "qualification") return [];
  const usable = usableJudges(report, state);
  const judge = usable[0] ?? rankedPassing(report.judges)[0] ?? bestOf(report.judges);
  const answers = {
    "Which judge should we use?": whichJudge(judge, usable, report),
    "How sure is that?": judge && howSure(judge, report),
    "What does it cost?": judge && whatItCosts(judge),
    "Is it still holding?": judge && stillHolding(judge, state),
  };
  return present(Object.entries(answers).map(([label, answer]) => answer && { label, ...answer }));
}
