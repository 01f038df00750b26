// Looks among a run's stored answers for a vote or cascade that would pass, or would pass more cheaply.

import { stringify } from "yaml";
import { counted, percent, whole } from "../../base/wording.ts";
import type { Unit } from "../../dataset/unit.ts";
import type { Judge, JudgeSpec } from "../../judge/judge.ts";
import { judgeFrom } from "../../judge/judge.ts";
import { singlesIn } from "../../judge/panel.ts";
import { briefOf, decidingAxes, judgeSpecsOf } from "../../spec/spec.ts";
import { intervalOf, rateOf } from "../../stats/rate.ts";
import { combinations } from "../../stats/search.ts";
import type { Share } from "../../stats/share.ts";
import { count, groupBy, shareOf, total } from "../../stats/share.ts";
import type { RunEvidence } from "../evidence.ts";
import { panelFigures, verdictOf } from "../judge-report.ts";
import type { PanelSearch, Suggestion } from "../schema/comparison.ts";
import type { JudgeReport } from "../schema/judge.ts";
import { trustedDecision } from "../scoring/decisions.ts";
import type { JudgmentsOf } from "../scoring/panels.ts";
import { consult, decisionFrom } from "../scoring/panels.ts";
import { sample } from "../scoring/samples.ts";
import type { ScoredJudge } from "../scoring/score-judge.ts";
import { agrees, byId, scoreJudge } from "../scoring/score-judge.ts";
import type { Study } from "../scoring/study.ts";
import { tailFor } from "../verdict/decide.ts";
import { agreementRate, thousandUnitCost } from "../verdict/ranking.ts";
import { bestOf, reachesBar } from "../verdict/summary.ts";

/** Every panel that is looked at counts as a try, so few judges are drawn on. */
const MOST_MEMBERS = 6;
const MOST_SCREENED_UNITS = 2000;
/** Scoring a panel on every unit takes as long as scoring a judge. */
const MOST_SCORED = 4;
/** A smaller saving is not worth a second deployment. */
const WORTHWHILE_COST = 0.9;

/** The lines that a panel adds to a spec. The panel itself is the last. */
type Lines = JudgeSpec[];

interface Screened {
  lines: Lines;
  /** Its lowest agreement on a deciding axis, with a miss as a disagreement. */
  rate: number;
  moneyPerThousandUnits: number | null;
}

/** The judges that agree most, and the cheapest, with the cheaper first. Without prices, the weaker is first. */
function membersFrom(results: JudgeReport[]): JudgeReport[] {
  const usable = results.filter(
    ({ agreement, members, counterbalanced }) => agreement && !members && counterbalanced !== false,
  );
  const best = usable.toSorted((one, other) => agreementRate(other) - agreementRate(one));
  const cheapest = best.toSorted((one, other) => thousandUnitCost(one) - thousandUnitCost(other));
  const chosen = new Set([...best.slice(0, MOST_MEMBERS / 2), ...cheapest]);
  return [...chosen]
    .slice(0, MOST_MEMBERS)
    .sort((one, other) => thousandUnitCost(one) - thousandUnitCost(other) || agreementRate(one) - agreementRate(other));
}

function panelsOf(names: string[], { spec, dataset }: RunEvidence): Lines[] {
  const freeName = (wanted: string, number = 1): string => {
    const name = number === 1 ? wanted : `${wanted}-${number}`;
    return judgeSpecsOf(spec).some((judge) => judge.name === name) ? freeName(wanted, number + 1) : name;
  };
  const [vote, cascade] = [freeName("vote"), freeName("cascade")];
  const votes = [3, 5].flatMap((size) => combinations(names, size)).map((members) => [{ name: vote, vote: members }]);
  // One judge is always sure of a pass or a fail, so there a first stage takes two that must agree.
  const isPairwise = dataset.kind === "pairwise";
  const twoStages = isPairwise ? combinations(names, 2).map((stages) => [{ name: cascade, cascade: stages }]) : [];
  const votingFirst = combinations(names, 3).map(([first = "", second = "", last = ""]) => [
    { name: vote, vote: [first, second] },
    { name: cascade, cascade: [vote, last] },
  ]);
  return [...twoStages, ...votes, ...votingFirst];
}

/** The run as it would be with these lines in its spec, and the panel that they make. */
function withPanel(run: RunEvidence, lines: Lines, tries = 1): { run: RunEvidence; panel: Judge } {
  const spec = { ...run.spec, judges: [...run.spec.judges, ...lines] };
  const panel = judgeFrom(lines.at(-1) as JudgeSpec, briefOf(spec, run.dataset));
  return { run: { ...run, spec, tries: [{ judge: panel.name, count: tries }] }, panel };
}

/** Units on which every member decided alike, and that have the same labels, are the same to every panel. */
function screener(run: RunEvidence, members: ScoredJudge[], results: JudgeReport[]): (lines: Lines) => Screened {
  const { spec } = run;
  const axes = decidingAxes(spec);
  const byUnit = new Map(members.map(({ name, judgments }) => [name, groupBy(judgments, ({ unit }) => unit)]));
  const judgmentsOn =
    ({ id }: Unit): JudgmentsOf =>
    ({ name }) =>
      byUnit.get(name)?.get(id) ?? [];
  const units = run.units.filter(({ id }) => members.every(({ name }) => byUnit.get(name)?.has(id))).sort(byId);
  const patterns = groupBy(sample(units, MOST_SCREENED_UNITS), (unit) =>
    axes
      .map((axis) => [
        trustedDecision(unit, axis, spec),
        members.map((member) => decisionFrom(member, byUnit.get(member.name)?.get(unit.id) ?? [], axis, spec)),
      ])
      .join(),
  );

  return (lines) => {
    const { panel } = withPanel(run, lines);
    const answers = [...patterns.values()].flatMap(({ 0: unit, length: weight }) =>
      unit ? { unit, weight, ...consult(panel, spec, judgmentsOn(unit)) } : [],
    );
    const weightOf = (some: typeof answers): number => total(some, ({ weight }) => weight);
    const shareWhere = (some: typeof answers, holds: (answer: (typeof answers)[number]) => boolean): number =>
      weightOf(some.filter(holds)) / Math.max(1, weightOf(some));
    const rates = axes.map((axis) =>
      shareWhere(
        answers.filter(({ unit }) => trustedDecision(unit, axis, spec)),
        ({ unit, judgments }) => decisionFrom(panel, judgments, axis, spec) === trustedDecision(unit, axis, spec),
      ),
    );
    const costs = singlesIn(panel).map(({ name }) => {
      const price = results.find((result) => result.name === name)?.cost.moneyPerThousandUnits ?? null;
      return (
        price && price * shareWhere(answers, ({ consulted }) => consulted.some(({ single }) => single.name === name))
      );
    });
    const moneyPerThousandUnits = costs.includes(null) ? null : total(costs, (cost) => cost ?? 0);
    return { lines, rate: Math.min(...rates), moneyPerThousandUnits };
  };
}

function suggestionOf(evidence: RunEvidence, study: Study, lines: Lines, tries: number): Suggestion {
  const { run, panel } = withPanel(evidence, lines, tries);
  const scored = scoreJudge(run, panel);
  const { escalated = null, cost } = panelFigures(scored);
  return {
    name: panel.name,
    lines: lines.map((line) => `- ${stringify(line, { collectionStyle: "flow", lineWidth: 0 }).trim()}`),
    ids: lines.map((line) => judgeFrom(line, briefOf(run.spec, run.dataset)).id),
    verdict: verdictOf(scored, study),
    agreement: scored.main.scored.length > 0 ? rateOf(scored.main.scored, agrees) : null,
    moneyPerThousandUnits: cost?.moneyPerThousandUnits ?? null,
    escalated,
  };
}

/** Of the best judge's errors, the share that most of the others make too. */
function sharedErrors(best: ScoredJudge, members: ScoredJudge[]): Share {
  const others = members
    .filter((member) => member !== best)
    .map(({ main }) => new Set(main.scored.flatMap(({ unit, agrees }) => (agrees ? [] : unit.id))));
  const errors = best.main.scored.filter(({ agrees }) => !agrees);
  return shareOf(errors, ({ unit }) => 2 * count(others, (wrong) => wrong.has(unit.id)) > others.length);
}

function whyNoneHelps(best: JudgeReport, members: ScoredJudge[]): string {
  const scored = members.find(({ name }) => name === best.name);
  const shared = scored && sharedErrors(scored, members);
  if (!shared || !(shared.rate >= 0.5))
    return "No panel of these judges would reach the bar and do better than the best of them.";
  return (
    `No panel helps, because the judges make the same mistakes: most of the others are also wrong on ` +
    `${whole(shared.hits)} of ${best.name}'s ${counted(shared.n, "error")}. Look at the rubric, and at those units' labels.`
  );
}

function describe({ verdict, agreement, moneyPerThousandUnits: money }: Suggestion, rival: JudgeReport): string {
  const agreeing = `with ${percent(agreement?.rate)} agreement against ${rival.name}'s ${percent(rival.agreement?.rate)}`;
  const share = money !== null && rival.cost.moneyPerThousandUnits ? money / rival.cost.moneyPerThousandUnits : null;
  const cost = share === null ? "" : `, at ${percent(share)} of its cost`;
  return reachesBar(verdict)
    ? `A panel would reach the bar, ${agreeing}${cost}.`
    : `A panel comes nearer to a pass, ${agreeing}${cost}. It would take more labels to show it.`;
}

/** Null where there is nothing to look for: no bar, too few judges, or a pass whose cost is unknown. */
export function searchPanels(evidence: RunEvidence, study: Study, results: JudgeReport[]): PanelSearch | null {
  const { bar } = study;
  const chosen = membersFrom(results);
  const members = chosen.flatMap(({ name }) => study.judges.filter((judge) => judge.name === name));
  const known = new Set(study.judges.map(({ id }) => id));
  const names = chosen.map(({ name }) => name);
  const panels = panelsOf(names, evidence).filter((lines) => !known.has(withPanel(evidence, lines).panel.id));
  const [passing] = results
    .filter(({ verdict }) => reachesBar(verdict))
    .sort((one, other) => thousandUnitCost(one) - thousandUnitCost(other));
  const rival = passing ?? bestOf(results);
  // A panel that is picked on the holdout would need another holdout.
  if (bar === null || !rival || panels.length === 0 || evidence.dataset.part?.name === "holdout") return null;
  if (passing && passing.cost.moneyPerThousandUnits === null) return null;

  const searched = panels.length;
  const tries = Math.max(...results.map((result) => result.tries)) + searched;
  const panelCost = ({ moneyPerThousandUnits: money }: Screened): number => money ?? Number.MAX_VALUE;
  const promising = panels
    .map(screener(evidence, members, results))
    .filter(
      (panel) =>
        panel.rate > bar &&
        (passing ? panelCost(panel) < WORTHWHILE_COST * thousandUnitCost(passing) : panel.rate > agreementRate(rival)),
    )
    .sort((one, other) => other.rate - one.rate);
  const overall = rival.axes[0]?.scorecard?.overall;
  const clears = ({ rate }: Screened): boolean =>
    overall !== undefined && intervalOf({ ...overall, rate }, tailFor(tries))[0] >= bar;
  const cheapestFirst = promising.filter(clears).sort((one, other) => panelCost(one) - panelCost(other));

  for (const panel of new Set([...cheapestFirst.slice(0, MOST_SCORED - 1), ...promising.slice(0, 1)])) {
    const suggestion = suggestionOf(evidence, study, panel.lines, tries + panel.lines.length);
    const isNearest = !passing && panel === promising[0] && suggestion.verdict === "UNDERPOWERED";
    if (reachesBar(suggestion.verdict) || isNearest)
      return { searched, finding: describe(suggestion, rival), suggestion };
  }
  const finding = passing
    ? `No panel of these judges is shown to pass more cheaply than ${passing.name}.`
    : whyNoneHelps(rival, members);
  return { searched, finding, suggestion: null };
}
