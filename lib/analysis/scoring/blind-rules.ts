import { entry } from "../../base/json.ts";
import { type LabelledUnit, mirrored } from "../../dataset/label.ts";
import { mainAxis } from "../../spec/spec.ts";
import { count, fractionOf, groupBy, shareOf, total } from "../../stats/share.ts";
import type { RunEvidence } from "../evidence.ts";
import type { BlindRates, Report } from "../schema/report.ts";
import { pickOf, trustedDecision } from "./decisions.ts";
import { type AskedUnit, isScored } from "./score-judge.ts";
import { length, sideWithMore } from "./traits.ts";

export function blindRatesOf({ units, spec, dataset }: RunEvidence, axis: string): BlindRates {
  const labelled = units
    .map((unit) => ({ trusted: trustedDecision(unit, axis, spec), longer: sideWithMore(unit, length) }))
    .filter(({ trusted }) => trusted !== undefined);
  const always = (verdict: string): number => shareOf(labelled, ({ trusted }) => trusted === verdict).rate;

  const none = { coin: null, slotA: null, majority: null, longer: null, shorter: null };
  if (labelled.length === 0) return none;
  if (dataset.kind !== "pairwise") return { ...none, coin: 0.5, majority: Math.max(always("pass"), always("fail")) };
  const ties = always("tie");
  return {
    coin: pairwiseCoin(ties, 2),
    slotA: ties,
    majority: Math.max(always("a"), always("b")),
    longer: fractionOf(labelled, ({ trusted, longer }) => trusted === longer),
    shorter: fractionOf(labelled, ({ trusted, longer }) => trusted === mirrored(longer)),
  };
}

/** Over two orders a coin names a given response one time in four, and ties one in two. Over one it never ties. */
export function pairwiseCoin(tieRate: number, orders: number): number {
  return orders === 2 ? (1 - tieRate) / 4 + tieRate / 2 : (1 - tieRate) / 2;
}

/** What a coin scores on a judge's scored pairs. Each group's tie rate is taken whole, so misses cannot move it. */
export function coinOn(labelled: AskedUnit[], orders: number): number {
  const groups = [...groupBy(labelled, ({ unit }) => unit.group ?? "").values()];
  const expectedHits = (units: AskedUnit[]): number =>
    count(units, isScored) * pairwiseCoin(shareOf(units, ({ trusted }) => trusted === "tie").rate, orders);
  return total(groups, expectedHits) / count(labelled, isScored);
}

/** The tie rate of a judge that picks slot A at this rate whatever the responses say. */
export const contentBlindTies = (slotARate: number): number => slotARate ** 2 + (1 - slotARate) ** 2;

/** Over the units labelled in both orders; null when there are none. */
export function trustedSlotARate(units: LabelledUnit[], axis: string): number | null {
  const inSlotA = units
    .filter(({ swappedLabels }) => swappedLabels)
    .flatMap((unit) => {
      const labels = [entry(unit.labels, axis), entry(unit.swappedLabels, axis)];
      if (labels.includes(undefined)) return [];
      return labels.flatMap((label, order) => (label === "tie" ? [] : label === pickOf("A", order)));
    });
  return fractionOf(inSlotA, Boolean);
}

export function trustedPosition(run: RunEvidence, { slotA: tieRate }: BlindRates): Report["trusted"] {
  const slotARate = trustedSlotARate(run.units, mainAxis(run.spec));
  if (slotARate === null || tieRate === null) return null;
  return { slotARate, tieRate, contentBlindRate: contentBlindTies(slotARate) };
}
