import { byCodeUnit } from "../../base/digest.ts";
import { entry } from "../../base/json.ts";
import { withClusters } from "../../dataset/clusters.ts";
import type { Label, LabelledUnit } from "../../dataset/label.ts";
import type { Unit } from "../../dataset/unit.ts";
import type { Judge, SingleJudge } from "../../judge/judge.ts";
import { isCalled } from "../../judge/judge.ts";
import type { Answer, Judgment } from "../../judge/judgment.ts";
import type { ReasonLeftOut } from "../../judge/left-out.ts";
import { leftOutFor } from "../../judge/left-out.ts";
import { joinedSetup, singlesIn } from "../../judge/panel.ts";
import { recordedJudgments } from "../../judge/recorded.ts";
import { decidingAxes, judgesOf, mainAxis } from "../../spec/spec.ts";
import { count, groupBy } from "../../stats/share.ts";
import type { JudgeEvidence, RunEvidence } from "../evidence.ts";
import type { Calls, Conclusion } from "../schema/judge.ts";
import { type Decision, isLabelledFor, judgedDecision, pickOf, trustedDecision } from "./decisions.ts";
import { consult } from "./panels.ts";
import { whyInvalid, whyWithheld } from "./validity.ts";
import type { Work } from "./work.ts";
import { addWork, emptyWorks, faultOfAny } from "./work.ts";

export interface AskedUnit {
  unit: LabelledUnit;
  cluster: string | undefined;
  copies: number | undefined;
  trusted: Decision;
  /** Null when an order was missed, or never asked. */
  judged: Decision | null;
  agrees: boolean;
  /** The orders that were answered: as the judge put it, and in the dataset's terms. */
  answers: Answer[];
  picks: Label[];
  judgments: Judgment[];
}

export interface ScoredUnit extends AskedUnit {
  judged: Decision;
}

/** One judge on one axis. Units are in the order of their ids, so nothing depends on the order of the rows. */
export interface AxisResult {
  axis: string;
  calls: Calls;
  /** How many units were answered in every order, whether or not they may be scored. */
  answered: number;
  /** Why there is no agreement figure. Both lists are then empty, so none can be derived. */
  withheld: Conclusion | null;
  /** The units that the judge was asked about, and that have a label on this axis. */
  labelled: AskedUnit[];
  scored: ScoredUnit[];
}

/** A judge with what it said in one run. */
export type JudgeInRun = Judge & {
  run: RunEvidence;
  evidence: JudgeEvidence;
  judgments: Judgment[];
  /** For a panel: what it needed of each single judge in it, and how many units went past its first stage. */
  panel?: { works: Work[]; escalated: number } | undefined;
  /** The labelled units that it was not asked about. */
  leftOut: Record<ReasonLeftOut, number>;
};

export type ScoredJudge = JudgeInRun & {
  main: AxisResult;
  /** The main axis first. */
  axes: AxisResult[];
};

export const agrees = (unit: ScoredUnit): boolean => unit.agrees;

export const isScored = (unit: AskedUnit): unit is ScoredUnit => unit.judged !== null;

export const isValid = (judge: ScoredJudge): boolean => judge.main.withheld === null;

export function resultOn({ axes }: ScoredJudge, axis: string): AxisResult | undefined {
  return axes.find((result) => result.axis === axis);
}

/** The reference judge, if there is one, and then the candidates. */
export const scoreJudges = (run: RunEvidence): ScoredJudge[] =>
  judgesOf(run.spec, run.dataset).map((judge) => scoreJudge(run, judge));

const clustered = new WeakMap<LabelledUnit[], LabelledUnit[]>();

/** The units with their clusters. Evidence that was put together by hand, or by an earlier release, may lack them. */
export function unitsOf({ units, dataset }: Pick<RunEvidence, "units" | "dataset">): LabelledUnit[] {
  if (dataset.clustersFound) return units;
  const found = clustered.get(units) ?? withClusters(units, dataset.columns.cluster);
  clustered.set(units, found);
  return found;
}

/** A judge that was never called, such as a recorded one, has empty evidence. */
export function evidenceOn(run: RunEvidence, { name }: Pick<Judge, "name">): JudgeEvidence {
  return run.judges.find((held) => held.name === name) ?? { name, setup: null, halt: null, judgments: [] };
}

/** A single judge's judgments on each unit, by order. */
function judgmentsBy(run: RunEvidence, single: SingleJudge, units: LabelledUnit[]): (unit: Unit) => Judgment[] {
  const all = isCalled(single)
    ? evidenceOn(run, single).judgments
    : recordedJudgments(single, run.dataset, mainAxis(run.spec), units);
  const byUnit = groupBy(all, ({ unit }) => unit);
  return ({ id }) => oncePerOrder(byUnit.get(id) ?? [], single.orders.length);
}

type Asked = { unit: LabelledUnit; judgments: Judgment[] }[];

function answersOf(
  run: RunEvidence,
  judge: Judge,
  units: LabelledUnit[],
): { asked: Asked } & Pick<JudgeInRun, "panel"> {
  if (judge.kind !== "panel") {
    const judgmentsOn = judgmentsBy(run, judge, units);
    return { asked: units.map((unit) => ({ unit, judgments: judgmentsOn(unit) })) };
  }
  const sources = new Map(singlesIn(judge).map((single) => [single.name, judgmentsBy(run, single, units)]));
  const works = emptyWorks(judge, (single) => evidenceOn(run, single).halt);
  let escalated = 0;
  const asked = units.map((unit) => {
    const answer = consult(judge, run.spec, ({ name }) => sources.get(name)?.(unit) ?? []);
    addWork(works, answer);
    escalated += Number(answer.isEscalated);
    return { unit, judgments: answer.judgments };
  });
  return { asked, panel: { works: [...works.values()], escalated } };
}

export function scoreJudge(run: RunEvidence, given: Judge): ScoredJudge {
  const setup = joinedSetup(given, (single) => evidenceOn(run, single).setup);
  const evidence = { ...evidenceOn(run, given), setup };
  const reasonToLeaveOut = leftOutFor(given, (single) => evidenceOn(run, single).setup?.servedModel ?? null);
  const axis = mainAxis(run.spec);
  const labelled = unitsOf(run).filter((unit) => isLabelledFor(run.spec, unit));
  const byReason = groupBy(labelled, (unit) => reasonToLeaveOut(unit) ?? "none");
  const units = (byReason.get("none") ?? []).sort(byId);
  const leftOut = {
    "own-output": byReason.get("own-output")?.length ?? 0,
    "in-instructions": byReason.get("in-instructions")?.length ?? 0,
  };

  const { asked, panel } = answersOf(run, given, units);
  const judge = { ...given, run, evidence, panel, leftOut, judgments: asked.flatMap(({ judgments }) => judgments) };

  const names = [axis, ...run.spec.axes.filter((other) => other !== axis)];
  const results = names.map((name) => scoreAxis(judge, asked, name));
  // A judge with no valid result on one deciding axis has none at all.
  const withheld =
    whyInvalid(judge, units) ??
    faultOfAny(given, panel?.works ?? [], run.spec.guards) ??
    results.find((result) => result.withheld && decidingAxes(run.spec).includes(result.axis))?.withheld;
  return withAxes(judge, results, withheld ?? null);
}

/** With `withheld`, every figure goes, so that none can be derived. */
export function withAxes(judge: JudgeInRun, results: AxisResult[], withheld: Conclusion | null): ScoredJudge {
  const axes = results.map((result) => {
    const why = withheld ?? result.withheld;
    return why ? { ...result, withheld: why, labelled: [], scored: [] } : result;
  });
  return { ...judge, axes, main: axes[0] as AxisResult };
}

function oncePerOrder(judgments: Judgment[], orders: number): Judgment[] {
  const latest = (order: number): Judgment | undefined => judgments.findLast((judgment) => judgment.order === order);
  return [latest(0), orders > 1 ? latest(1) : undefined].filter((judgment) => judgment !== undefined);
}

export const byId = (left: Unit, right: Unit): number => byCodeUnit(left.id, right.id);

function scoreAxis(judge: JudgeInRun, asked: Asked, axis: string): AxisResult {
  const calls = { planned: 0, called: 0, reused: 0, transportMisses: 0, parseMisses: 0, conflicted: 0 };
  const labelled: AskedUnit[] = [];
  for (const { unit, judgments } of asked) {
    const trusted = trustedDecision(unit, axis, judge.run.spec);
    if (trusted === undefined) continue;
    calls.planned += judge.orders.length;
    calls.called += judgments.length;
    calls.reused += count(judgments, ({ reusedFrom }) => reusedFrom !== undefined);
    const answers: Answer[] = [];
    const picks: Label[] = [];
    for (const { outcome, order } of judgments) {
      const answer = outcome.kind === "verdict" ? entry(outcome.answers, axis) : undefined;
      if (outcome.kind === "verdict" && outcome.conflicted) calls.conflicted += 1;
      if (answer === undefined) calls[outcome.kind === "transport-miss" ? "transportMisses" : "parseMisses"] += 1;
      else {
        answers.push(answer);
        picks.push(pickOf(answer, order));
      }
    }
    const judged = answers.length === judge.orders.length ? judgedDecision(answers, judge.run.spec) : null;
    labelled.push({
      unit,
      cluster: unit.cluster,
      copies: unit.copies,
      trusted,
      judged,
      agrees: judged === trusted,
      answers,
      picks,
      judgments,
    });
  }
  const scored = labelled.filter(isScored);
  const counts = { axis, calls, answered: scored.length };
  return { ...counts, withheld: whyWithheld(judge, counts), labelled, scored };
}
