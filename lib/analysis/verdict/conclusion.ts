import { counted, percent, range } from "../../base/wording.ts";
import { clusterTotals } from "../../stats/clusters.ts";
import { itemsToSettle, type Rate, rateOf } from "../../stats/rate.ts";
import { count } from "../../stats/share.ts";
import type { Verdict } from "../schema/figures.ts";
import type { Conclusion } from "../schema/judge.ts";
import type { Decision } from "../scoring/decisions.ts";
import { agreementWhere } from "../scoring/figures.ts";
import { type AxisResult, agrees, type ScoredJudge } from "../scoring/score-judge.ts";

/** With fewer units than this, a coin gets a whole side right more than one time in twenty. */
const FEWEST_ON_A_SIDE = 5;

/** Units that must reach the bar by themselves, since a judge that reads nothing could pass on the others. */
interface Side {
  name: string;
  labelled: number;
  agreement: Rate | null;
}

/** The verdict on a valid result. docs/method.md gives the rules in this order. */
export function conclusionOf(judge: ScoredJudge, result: AxisResult, bar: number | null): Conclusion {
  const agreement = rateOf(result.scored, agrees);
  const { hits, rate, interval } = agreement;
  const clusters = clusterTotals(result.scored, () => 0)?.length;
  const rule = (verdict: Verdict, why: string, moreLabels: number | null = null): Conclusion => ({
    verdict,
    guard: null,
    reason: `Agreement with the trusted labels is ${percent(rate)} (${range(interval)})${why}`,
    moreLabels,
  });
  if (bar === null) return rule("MEASURED", ". No bar applies to it.");
  const theBar = `the bar of ${percent(bar)}`;
  const sides = sidesOf(judge, result, bar);

  if (interval[1] < bar) return rule("FAIL", `, wholly below ${theBar}.`);
  for (const { name, agreement: side } of sides) {
    if (side && side.interval[1] < bar) {
      return rule("FAIL", `, but on ${name} it is ${percent(side.rate)} (${range(side.interval)}), below ${theBar}.`);
    }
  }
  if (clusters === 1) {
    return rule("UNDERPOWERED", ". All units are in one cluster, which cannot show how the judge does on another.");
  }
  if (interval[0] < bar) {
    const more = itemsToSettle(result.scored, agrees, bar);
    const remedy =
      more === null
        ? "It is too close to the bar for more labels to settle."
        : `About ${counted(more, "more label")}${clusters ? ", in new clusters," : ""} would likely settle it.`;
    return rule("UNDERPOWERED", `, which spans ${theBar}. ${remedy}`, more);
  }
  if (hits / result.labelled.length < bar) {
    const unscored = counted(result.labelled.length - agreement.n, "unscored unit");
    const worst = percent(hits / result.labelled.length);
    return rule("UNDERPOWERED", `, but with its ${unscored} counted against it, ${worst}, short of ${theBar}.`);
  }
  for (const { name, labelled, agreement: side } of sides) {
    if (labelled < FEWEST_ON_A_SIDE) {
      const why = `, but there are too few ${name} to tell it from a judge that always gives the same answer`;
      return rule("UNDERPOWERED", `${why}: ${labelled}, where it takes at least ${FEWEST_ON_A_SIDE}.`);
    }
    if ((side?.hits ?? 0) / labelled < bar) {
      return rule(
        "UNDERPOWERED",
        `, but it agreed on ${side?.hits ?? 0} of the ${labelled} ${name}, short of ${theBar}.`,
      );
    }
  }
  return rule("PASS", `, and the whole interval reaches ${theBar}.`);
}

function sidesOf({ run, orders }: ScoredJudge, { labelled, scored }: AxisResult, bar: number): Side[] {
  const trusted = labelled.map((unit) => unit.trusted);
  const allBut = (verdict: Decision, name: string): Side => ({
    name,
    labelled: count(trusted, (other) => other !== verdict),
    agreement: agreementWhere(scored, (other) => other !== verdict),
  });
  if (run.dataset.kind !== "pairwise") {
    return [allBut("pass", "units labelled fail"), allBut("fail", "units labelled pass")];
  }
  // Always picking one slot ties every pair when both orders are shown, and names one side when they are not.
  const blind: Decision[] = orders.length === 2 ? ["tie"] : ["tie", "a", "b"];
  return blind
    .filter((verdict) => count(trusted, (other) => other === verdict) / trusted.length >= bar)
    .map((verdict) => allBut(verdict, `units not labelled ${verdict}`));
}
