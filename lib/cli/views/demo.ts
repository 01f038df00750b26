import type { Grading } from "../../analysis/schema/grading.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { estimate, money, percent, whole } from "../../base/wording.ts";
import { CASCADE } from "../../demo/example.ts";
import type { CheckStatus } from "../../monitor/status.ts";
import type { TerminalOptions } from "../../report/terminal/terminal.ts";
import { renderSection } from "../../report/terminal/terminal.ts";
import { biasesFoundSection } from "../../report/view/bias.ts";
import { facts, list, present, type Section, section, table, text, verdictCell } from "../../report/view/blocks.ts";
import { statusCell } from "./monitors.ts";

const qualificationStep = (report: Report): Section | null =>
  section("1. Find a judge that can be trusted", [
    text(
      `Each judge picks the better of two replies from a shop's assistant, on ${whole(report.dataset.units)} labelled ` +
        `pairs. To pass, it must be shown to agree with at least ${percent(report.bar)} of the labels.`,
    ),
    table("", report.judges, {
      Judge: ({ name }) => name,
      Verdict: ({ verdict }) => verdictCell(verdict),
      "Agreement (95% interval)": ({ agreement }) => estimate(agreement),
      "Cost per 1,000 pairs": ({ cost }) => money(cost.moneyPerThousandUnits),
    }),
    ...(biasesFoundSection(report)?.blocks ?? []),
  ]);

function cascadeStep({ judges, dataset }: Report): Section | null {
  const [cascade, careful] = [CASCADE, "simulated-careful"].map((name) => judges.find((judge) => judge.name === name));
  const share = (cascade?.cost.money ?? 0) / (careful?.cost.money ?? 1);
  return section("2. Pay less with a cascade", [
    text(
      `${CASCADE} asks the small judge first. Only the ${whole(cascade?.escalated)} of ${whole(dataset.units)} pairs ` +
        `on which that one is unsure go to the careful judge, so it costs ${percent(share)} of what that judge costs alone.`,
    ),
  ]);
}

const gradingStep = ({ n, labelled, judged, estimate: corrected }: Grading): Section | null =>
  section("3. Grade new data, and correct for the judge's errors", [
    text(
      `The cascade compares a new, wordier assistant with the present one on ${whole(n)} pairs. ` +
        `A random ${whole(labelled)} of them have labels, which show that it is too kind to the new one.`,
    ),
    facts({
      "The new assistant's win rate, by the judge alone": percent(judged?.rate),
      "Corrected by the labels (95% interval)": estimate(corrected),
    }),
  ]);

const driftStep = ({ status, axes: { overall } }: CheckStatus): Section | null =>
  section("4. Hear when the judge drifts", [
    text(
      "A monitor watches the cascade. Then the model behind its first stage is replaced, and the monitor checks it.",
    ),
    list([
      {
        badge: statusCell(status),
        text: `Its agreement with the labels was ${percent(overall?.baseline)}, and is now ${percent(overall?.current)}.`,
      },
    ]),
  ]);

export function renderDemo(report: Report, grading: Grading, check: CheckStatus, terminal: TerminalOptions): string {
  const steps = present([qualificationStep(report), cascadeStep(report), gradingStep(grading), driftStep(check)]);
  return steps.map((step) => renderSection(step, terminal)).join("\n\n");
}
