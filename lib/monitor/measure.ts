import type { Miss } from "../analysis/schema/judge.ts";
import { missesOf } from "../analysis/scoring/misses.ts";
import type { AxisResult, ScoredJudge } from "../analysis/scoring/score-judge.ts";
import { scoreJudge } from "../analysis/scoring/score-judge.ts";
import { reportOnWork } from "../analysis/scoring/work.ts";
import type { Design, Mark } from "../analysis/verdict/scorecard.ts";
import { designOf, markOf } from "../analysis/verdict/scorecard.ts";
import type { JudgeSetup } from "../judge/panel.ts";
import { isAboutThePrompt } from "../model/exchange.ts";
import { loadRunEvidence } from "../run/load-evidence.ts";
import { reportOf } from "../run/reports.ts";
import type { Run } from "../run/run.ts";
import { judgesOf } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import type { Observation } from "./drift.ts";
import { BUDGET_TOO_SMALL } from "./next-steps.ts";

/** What one run showed of one judge. */
export interface Measurement {
  /** Why it has no valid result; null when it has one. */
  fault: string | null;
  /** The fault is of a kind that may be over at the next try. */
  isOutage: boolean;
  /** Null when the deployment could not be reached. */
  setup: JudgeSetup | null;
  promptVersion: string | null;
  design: Design;
  /** The scored units of each deciding axis. */
  axes: Map<string, (Observation & Mark)[]>;
}

export async function scoreIn(store: Store, run: Run, name: string): Promise<ScoredJudge> {
  const evidence = await loadRunEvidence(store, run);
  const judge = judgesOf(run.spec, evidence.dataset).find((other) => other.name === name);
  if (!judge) throw new Error(`Run ${run.id} has no judge ${name}.`);
  return scoreJudge(evidence, judge);
}

/** A panel makes no calls of its own, so its misses are those of its members. */
const missesBehind = (judge: ScoredJudge): Miss[] =>
  judge.panel?.works.flatMap((work) => reportOnWork(work, judge.run).misses) ?? missesOf(judge);

function adviceOn({ purpose }: Run, judge: ScoredJudge): string[] {
  if (judge.evidence.halt?.reason !== "budget" || purpose.kind !== "monitor")
    return missesBehind(judge).map(({ advice }) => advice);
  return [BUDGET_TOO_SMALL];
}

export async function measure(store: Store, run: Run, name: string): Promise<Measurement> {
  const judge = await scoreIn(store, run, name);
  const { setup, halt } = judge.evidence;
  const { withheld } = judge.main;
  const lost = missesBehind(judge).find(({ kind }) => kind === "transport");
  const observed = ({ scored }: AxisResult): (Observation & Mark)[] =>
    scored.map(({ unit, trusted, judged, agrees }) => ({
      ...markOf(unit, trusted, Number(agrees)),
      unit: unit.id,
      judged,
    }));
  return {
    fault: withheld && [run.failure ?? withheld.reason, ...adviceOn(run, judge)].join(" "),
    isOutage: run.failure !== null || (withheld?.guard === "transport" && !isAboutThePrompt(lost?.cause ?? "network")),
    setup: halt?.reason === "unreachable" ? null : setup,
    promptVersion: judge.judgments[0]?.promptVersion ?? null,
    design: designOf(judge),
    axes: new Map(judge.axes.map((result) => [result.axis, observed(result)])),
  };
}

/** The bar on each axis, if the judge passed in this qualification. One that never passed is held to none. */
export async function barsOf(store: Store, run: Run, name: string): Promise<Map<string, number>> {
  const judge = (await reportOf(store, run)).judges.find((other) => other.name === name);
  const verdicts = [judge?.verdict, run.result?.verdicts.find((own) => own.judge === name)?.verdict];
  const axes = verdicts.includes("PASS") ? (judge?.axes ?? []) : [];
  return new Map(axes.flatMap(({ axis, bar }): [string, number][] => (bar === null ? [] : [[axis, bar]])));
}
