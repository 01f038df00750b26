import { commandWord, counted, listed, percent, shortOf } from "../../base/wording.ts";
import type { Part } from "../../dataset/dataset.ts";
import type { Purpose, RunEvidence } from "../evidence.ts";
import type { Verdict } from "../schema/figures.ts";
import type { JudgeReport } from "../schema/judge.ts";
import type { Report } from "../schema/report.ts";
import { rubricAdvice, whichUnits } from "./holdout.ts";
import { agreementRate, canBeCalled, rankedPassing, resultsIn } from "./ranking.ts";

type Facts = Pick<
  Report,
  "purpose" | "bar" | "judges" | "ceiling" | "cheapestPassing" | "labelChanges" | "panelSearch" | "warnings"
>;
type Summary = Pick<Report, "outcome" | "headline" | "nextSteps">;

export const reachesBar = (verdict: Verdict | undefined): boolean => verdict === "PASS" || verdict === "UNCONFIRMED";

/** The candidate with the highest agreement; a passing one, if any passes. */
export function bestOf(judges: JudgeReport[]): JudgeReport | undefined {
  const merit = (judge: JudgeReport): number => Number(reachesBar(judge.verdict)) + agreementRate(judge);
  return judges.filter(({ agreement }) => agreement).sort((left, right) => merit(right) - merit(left))[0];
}

const namesWith = (judges: JudgeReport[], verdict: Verdict): string[] =>
  judges.filter((judge) => judge.verdict === verdict).map(({ name }) => name);

function changedVerdicts({ judges }: Facts, formerly: RunEvidence["formerly"]): string {
  const changes = (formerly?.verdicts ?? []).flatMap(({ judge, verdict }) => {
    const now = judges.find(({ name }) => name === judge)?.verdict;
    return now === verdict ? [] : `${judge} from ${verdict} to ${now}`;
  });
  return changes.length > 0
    ? ` The rules have changed since release ${formerly?.release} made this run, which moves ${listed(changes)}.`
    : "";
}

export function summaryOf(facts: Facts, run: RunEvidence): Summary {
  if (facts.purpose.kind !== "qualification") return measurementSummary(facts);
  const verdicts = facts.judges.map(({ verdict }) => verdict);
  const decided = verdicts.some((verdict) => verdict !== "INVALID" && verdict !== "INCOMPLETE");
  let outcome: Report["outcome"] = decided ? "no-pass" : "no-result";
  if (verdicts.includes("UNCONFIRMED")) outcome = "measured";
  if (verdicts.includes("PASS")) outcome = "pass";
  return {
    outcome,
    headline: headline(facts, outcome, whichUnits(run)) + changedVerdicts(facts, run.formerly),
    nextSteps: nextSteps(facts, run),
  };
}

function headline(
  { bar, judges, cheapestPassing, labelChanges }: Facts,
  outcome: Report["outcome"],
  where: string,
): string {
  if (bar === null) return "No valid result: the bar depends on a ceiling that has not been measured.";
  const unfinished = namesWith(judges, "INCOMPLETE").length;
  if (outcome === "no-result") {
    return `No valid result: ${unfinished > 0 ? "the run did not finish" : "every judge's run was invalid"}.`;
  }
  const passing = namesWith(judges, "PASS");
  const missing = unfinished + namesWith(judges, "INVALID").length;
  const caveat = missing > 0 ? ` ${counted(missing, "judge")} gave no valid result.` : "";
  if (outcome === "measured") {
    const reaching = namesWith(judges, "UNCONFIRMED");
    const reached = `${listed(reaching)} ${reaching.length > 1 ? "reach" : "reaches"} the bar of ${percent(bar)}${where}`;
    return `No judge is qualified yet. ${reached}, and must be confirmed on the holdout.${caveat}`;
  }
  if (outcome === "pass") {
    const cheapest =
      passing.length > 1 && cheapestPassing ? ` The cheapest with a known cost is ${cheapestPassing}.` : "";
    const verb = passing.length > 1 ? "pass" : "passes";
    return `${listed(passing)} ${verb} the bar of ${percent(bar)}${where}.${dependence(labelChanges, passing)}${cheapest}${caveat}`;
  }
  const best = bestOf(judges);
  const nearest = best?.agreement
    ? ` The highest agreement is ${best.name}'s, ${percent(shortOf(best.agreement.rate, bar))}.`
    : "";
  const shown = namesWith(judges, "UNDERPOWERED").length > 0 ? "is shown to pass" : "passes";
  return `No judge ${shown} the bar of ${percent(bar)}${where}.${nearest}${caveat}`;
}

/** Correcting only the labels that a judge disputed can only raise its score, so a pass that needs them says so. */
function dependence(changes: Report["labelChanges"], passing: string[]): string {
  const helped = changes?.judges.filter(
    ({ judge, verdictBefore }) => passing.includes(judge) && verdictBefore !== "PASS",
  );
  const lacks = changes?.dropped
    ? ` This run lacks ${counted(changes.dropped, "unit")} that run ${changes.since} had.`
    : "";
  if (!changes || !helped?.length) return lacks;
  const names = listed(helped.map(({ judge }) => judge));
  return ` That depends on ${counted(changes.count, "changed label")}: on the earlier labels, ${names} would not pass.${lacks}`;
}

function nextSteps({ panelSearch, judges, ceiling, warnings }: Facts, run: RunEvidence): string[] {
  const passing = judges.filter(({ verdict }) => reachesBar(verdict));
  const unfinished = namesWith(judges, "INCOMPLETE");
  const best = bestOf(judges);
  const warned = (code: string): boolean => warnings.some((warning) => warning.code === code);
  const chosen = rankedPassing(judges).find(canBeCalled)?.name;
  const steps = [
    chosen && `Freeze ${chosen} as a monitor, to hear when it drifts.`,
    best?.verdict === "UNCONFIRMED" &&
      `Judge the holdout, once: judgeproof confirm ${run.id} ${commandWord(best.name)}`,
    ...resultsIn({ judges, ceiling }).map(remedy),
    panelSearch?.suggestion && "Add the panel that is suggested under Panels to the spec, and run again with --reuse.",
    unfinished.length > 0 && `Resume the run to finish ${listed(unfinished)}.`,
    ...judges.map(
      ({ name, moreLabels }) =>
        passing.length === 0 &&
        moreLabels !== null &&
        `Label about ${counted(moreLabels, "more unit")} to settle ${name}, and run again with --reuse.`,
    ),
    ...(passing.length === 0 && best ? rubricAdvice(best, run) : []),
    ...(best?.battery?.tests ?? []).map(({ test, advice }) => advice && `For ${best?.name}'s ${test} bias: ${advice}`),
    passing.length === 0 &&
      namesWith(judges, "CANNOT_PASS").length > 0 &&
      "Run without stopping early to see why they fail.",
    warned("bar-above-ceiling") && "Make the labels more consistent, or register the next bar as `{ ofCeiling: 0.9 }`.",
    warned("small-side") && "Add units with the rarer label.",
    warned("few-clusters") && "Add units in new clusters.",
    !ceiling && "Measure the ceiling, with a `reference` judge or a second rater.",
  ];
  return steps.filter((step) => typeof step === "string");
}

function remedy({ name, verdict, guard, misses, reason }: JudgeReport): string | false {
  return verdict === "INVALID" && `${name}: ${misses.find(({ kind }) => kind === guard)?.advice ?? reason}`;
}

/** Such as "a repeat of run X". */
export function describePurpose(purpose: Purpose, part?: Part): string {
  if (purpose.kind === "qualification" && part) {
    return part.name === "open" ? "a run on the open units" : "a confirmation on the holdout";
  }
  if (purpose.kind === "qualification") return "a qualification";
  if (purpose.kind === "monitor") return `part of a check by monitor ${purpose.monitor}`;
  if (purpose.kind === "grading") return `a grading by ${purpose.judge}`;
  const nouns = { repeat: "a repeat", translation: "a translation", "no-reference": "a no-reference control" };
  return `${nouns[purpose.control.kind]} of run ${purpose.of}`;
}

/** A control, or a monitor's run, has figures but no bar. */
function measurementSummary({ purpose, judges }: Facts): Summary {
  const rates = judges.flatMap(({ name, agreement }) => (agreement ? `${name} ${percent(agreement.rate)}` : []));
  const seen = rates.length > 0 ? `Agreement: ${listed(rates)}.` : "It has no valid result.";
  const readOn =
    purpose.kind === "control"
      ? `See how it compares with its run: judgeproof report ${purpose.of}`
      : purpose.kind === "monitor" && `See what the monitor made of it: judgeproof monitors ${purpose.monitor}`;
  return {
    outcome: rates.length > 0 ? "measured" : "no-result",
    headline: `This run is ${describePurpose(purpose)}, and qualifies no judge. ${seen}`,
    nextSteps: [...judges.map(remedy), readOn].filter((step) => step !== false),
  };
}
