import type { RunEvidence } from "../analysis/evidence.ts";
import { trustedDecision } from "../analysis/scoring/decisions.ts";
import { scoreJudges, unitsOf } from "../analysis/scoring/score-judge.ts";
import { triesOf } from "../analysis/scoring/study.ts";
import { decide } from "../analysis/verdict/decide.ts";
import type { PassOdds } from "../analysis/verdict/odds.ts";
import { oddsOn } from "../analysis/verdict/odds.ts";
import { designOf, markOf, scorecardOf } from "../analysis/verdict/scorecard.ts";
import { listed } from "../base/wording.ts";
import { leftOutFor } from "../judge/left-out.ts";
import type { PartContent } from "../labels/parts.ts";
import type { Spec } from "../spec/spec.ts";
import { decidingAxes, isReference } from "../spec/spec.ts";
import { groupBy } from "../stats/share.ts";

export type Prospects = PassOdds & { tries: number; obstacles: string[] };

/** The evidence of a run that has made no call, on units that were never tried. */
export function unrunEvidence(spec: Spec, { summary, units }: PartContent): RunEvidence {
  return { id: "", createdAt: "", spec, dataset: summary, registration: null, earlierAttempts: [], units, judges: [] };
}

/** The odds and the obstacles, from the same rules as the verdict, for judges that agree on every unit. */
export function prospectsOf(unrun: RunEvidence, bar: number): Prospects {
  const { spec } = unrun;
  const candidates = scoreJudges(unrun).filter((judge) => !isReference(judge, spec));
  const prospects = candidates.flatMap((judge) => {
    const leftOut = leftOutFor(judge, null);
    const units = unitsOf(unrun).filter((unit) => !leftOut(unit));
    return decidingAxes(spec).map((axis) => {
      const marks = units.flatMap((unit) => {
        const trusted = trustedDecision(unit, axis, spec);
        return trusted ? markOf(unit, trusted, 1) : [];
      });
      const [design, standard] = [designOf(judge), { bar, tries: triesOf(judge) }];
      const conclusion = decide(scorecardOf(marks, design), standard);
      return { judge: judge.name, axis, marks, design, standard, conclusion };
    });
  });
  const barred = prospects.filter(({ conclusion }) => conclusion.verdict !== "PASS");
  const obstacles = Array.from(
    groupBy(barred, ({ conclusion }) => conclusion.reason),
    ([reason, alike]) => {
      const where = spec.axes.length > 1 ? ` on ${listed([...new Set(alike.map(({ axis }) => axis))])}` : "";
      const who = listed([...new Set(alike.map(({ judge }) => judge))]);
      return `Even if ${who} agreed on every unit${where}, this would be the result: ${reason}`;
    },
  );
  const [hardest] = prospects.toSorted(
    (one, other) => other.standard.tries - one.standard.tries || one.marks.length - other.marks.length,
  );
  if (!hardest) throw new Error("A spec has at least one candidate.");
  return { ...oddsOn(hardest.marks, hardest.design, hardest.standard), tries: hardest.standard.tries, obstacles };
}
