import { binomialTest } from "../../stats/binomial.ts";
import { wilson } from "../../stats/intervals.ts";
import { fullRateOf, type Rate, rateOf } from "../../stats/rate.ts";
import { kappa } from "../../stats/reliability.ts";
import { count, fractionOf, groupBy, share, shareOf, total } from "../../stats/share.ts";
import type { Figures, JudgeReport } from "../schema/judge.ts";
import { coinOn, contentBlindTies, trustedSlotARate } from "./blind-rules.ts";
import type { Decision } from "./decisions.ts";
import { type AskedUnit, type AxisResult, agrees, isScored, type ScoredJudge, type ScoredUnit } from "./score-judge.ts";

const LARGEST_GROUPS = 50;
const WEAKEST_GROUPS = 20;

const NO_FIGURES: Figures = {
  agreement: null,
  coin: null,
  pVersusCoin: null,
  slotA: null,
  ties: null,
  decisive: null,
  elevation: null,
  picks: null,
  confusion: null,
  passSide: null,
  failSide: null,
  kappa: null,
};

export function figuresOf(judge: ScoredJudge, result: AxisResult): Figures {
  const { scored } = result;
  if (scored.length === 0) return NO_FIGURES;
  const agreement = fullRateOf(scored, agrees);
  const figures = judge.run.dataset.kind === "pairwise" ? pairFigures(judge, result) : passFigures(scored);
  return {
    ...NO_FIGURES,
    ...figures,
    agreement,
    pVersusCoin: binomialTest(agreement.hits, agreement.n, figures.coin),
    kappa: kappa(scored.map(({ trusted, judged }) => [trusted, judged])),
  };
}

/** The figures on the largest groups and on the weakest, and on the units that have no group when others have one. */
export function groupFigures(judge: ScoredJudge): Pick<JudgeReport, "groups" | "ungrouped"> {
  const { main } = judge;
  const figuresOn = (labelled: AskedUnit[]): Figures =>
    figuresOf(judge, { ...main, labelled, scored: labelled.filter(isScored) });
  const bySize = [...groupBy(main.labelled, ({ unit }) => unit.group)].sort(
    ([, left], [, right]) => right.length - left.length,
  );
  const weakest = bySize
    .slice(LARGEST_GROUPS)
    .map((group) => ({ group, ...shareOf(group[1], (unit) => unit.agrees) }))
    .filter(({ rate }) => rate < 1)
    .sort((left, right) => wilson(left.rate, left.n)[1] - wilson(right.rate, right.n)[1])
    .slice(0, WEAKEST_GROUPS);
  const shown = [...bySize.slice(0, LARGEST_GROUPS), ...weakest.map(({ group }) => group)];
  const ungrouped = main.labelled.filter(({ unit }) => unit.group === undefined);
  return {
    groups: Object.fromEntries(shown.map(([group, labelled]) => [group, figuresOn(labelled)])),
    ...(shown.length > 0 && ungrouped.length > 0 && { ungrouped: figuresOn(ungrouped) }),
  };
}

type KindFigures = Partial<Figures> & { coin: number };

function pairFigures({ orders }: ScoredJudge, result: AxisResult): KindFigures {
  const { labelled, scored } = result;
  const byTrusted = groupBy(scored, ({ trusted }) => trusted);
  const row = (trusted: Decision): { a: number; b: number; tie: number } => {
    const named = (verdict: Decision): number =>
      count(byTrusted.get(trusted) ?? [], ({ judged }) => judged === verdict);
    return { a: named("a"), b: named("b"), tie: named("tie") };
  };
  return {
    coin: coinOn(labelled, orders.length),
    decisive: agreementWhere(scored, (trusted) => trusted !== "tie"),
    elevation: elevation(labelled, () => "b"),
    picks: { a: row("a"), b: row("b"), tie: row("tie") },
    ...(orders.length === 2 && positionFigures(result)),
  };
}

function positionFigures({ axis, labelled, scored }: AxisResult): Partial<Pick<Figures, "slotA" | "ties">> {
  const picked = (slot: "A" | "B"): number =>
    total(labelled, ({ answers }) => count(answers, (answer) => answer === slot));
  const [inA, inB] = [picked("A"), picked("B")];
  if (inA + inB === 0) return {};
  const slotA = share(inA, inA + inB);
  const trustedRate = trustedSlotARate(
    labelled.map(({ unit }) => unit),
    axis,
  );
  return {
    slotA: { ...slotA, trustedRate, p: binomialTest(slotA.hits, slotA.n, 0.5) },
    ties: { ...shareOf(scored, ({ judged }) => judged === "tie"), contentBlindRate: contentBlindTies(slotA.rate) },
  };
}

function passFigures(scored: ScoredUnit[]): KindFigures {
  const passSide = agreementWhere(scored, (trusted) => trusted === "pass");
  const failSide = agreementWhere(scored, (trusted) => trusted === "fail");
  const [tp, tn] = [passSide?.hits ?? 0, failSide?.hits ?? 0];
  return {
    coin: 0.5,
    confusion: { tp, fn: (passSide?.n ?? 0) - tp, fp: (failSide?.n ?? 0) - tn, tn },
    passSide,
    failSide,
    elevation: elevation(scored, () => "pass"),
  };
}

/** The share of the judge's decisive verdicts that go one way, minus the same share of the trusted ones. */
export function elevation<T extends AskedUnit>(units: T[], toward: (unit: T) => Decision): number | null {
  const [judged = null, trusted = null] = (["judged", "trusted"] as const).map((whose) =>
    fractionOf(
      units.filter((unit) => unit[whose] !== null && unit[whose] !== "tie"),
      (unit) => unit[whose] === toward(unit),
    ),
  );
  return judged === null || trusted === null ? null : judged - trusted;
}

export function agreementWhere(scored: ScoredUnit[], includes: (trusted: Decision) => boolean): Rate | null {
  const units = scored.filter(({ trusted }) => includes(trusted));
  return units.length > 0 ? rateOf(units, agrees) : null;
}
