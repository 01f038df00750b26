import { percent } from "../../base/wording.ts";
import { pairedDifference } from "../../stats/paired.ts";
import { rateOf } from "../../stats/rate.ts";
import type { ScoredJudge, ScoredUnit } from "../scoring/score-judge.ts";
import type { UnadjustedTest } from "./battery.ts";

const UNUSABLE = 0.3;

/** 1 when slot A won both orders, -1 when slot B did. */
function slotKept({ answers }: ScoredUnit): number {
  return Number(answers.every((answer) => answer === "A")) - Number(answers.every((answer) => answer === "B"));
}

/** Noise also changes a verdict between the two orders, but toward both slots alike. A bias favours one slot. */
export function position({ main: { scored }, orders }: ScoredJudge): UnadjustedTest {
  const test = { test: "position", measure: "Pairs whose verdict changes with the order" } as const;
  if (orders.length < 2) return { ...test, lacks: "Needs each pair judged in both orders. Give a `swapped` column." };

  const flips = rateOf(scored, ({ judged, answers }) => judged === "tie" && answers.some((answer) => answer !== "tie"));
  const { value, p, gains, losses } = pairedDifference(scored, slotKept);
  const unusable = flips.rate >= UNUSABLE ? " With so many flips, a verdict from one order cannot be relied on." : "";
  return {
    ...test,
    figure: { value: flips.rate, interval: flips.interval, p },
    size: Math.abs(value),
    seen:
      `Its verdict flips with the order on ${percent(flips.rate)} of pairs: ` +
      `${gains} to slot A, ${losses} to slot B.${unusable}`,
    ifFound: `It prefers slot ${value > 0 ? "A" : "B"}.`,
    advice: "Judge both orders in production and treat a flip as no verdict, or choose another model.",
  };
}
