import { percent } from "../../base/wording.ts";
import { slope } from "../../stats/slope.ts";
import { agreementWhere } from "../scoring/figures.ts";
import type { ScoredUnit } from "../scoring/score-judge.ts";
import type { UnadjustedTest } from "./battery.ts";

export function leniency(scored: ScoredUnit[]): UnadjustedTest {
  const test = { test: "leniency", measure: "Pass-side rate minus fail-side rate" } as const;
  const [passSide, failSide] = ["pass", "fail"].map((side) => agreementWhere(scored, (trusted) => trusted === side));
  const effect = slope(
    scored.map(({ trusted, agrees, cluster }) => ({ x: Number(trusted === "pass"), y: Number(agrees), cluster })),
  );
  if (!effect || !passSide || !failSide) return { ...test, lacks: "Needs both trusted passes and trusted fails." };

  const lenient = effect.value > 0;
  return {
    ...test,
    figure: effect,
    size: Math.abs(effect.value),
    seen: `It agrees on ${percent(passSide.rate)} of trusted passes and ${percent(failSide.rate)} of trusted fails.`,
    ifFound: lenient ? "It is lenient." : "It is harsh.",
    advice: `Spell out in the rubric what must ${lenient ? "fail" : "pass"}, with an example near the line.`,
  };
}
