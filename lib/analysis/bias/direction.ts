import { counted, percent } from "../../base/wording.ts";
import { holm, SIGNIFICANCE } from "../../stats/holm.ts";
import { pairedDifference } from "../../stats/paired.ts";
import { count, type Share, share, shareOf, total } from "../../stats/share.ts";
import type { Direction, Leaning } from "../schema/judge.ts";
import type { Decision } from "../scoring/decisions.ts";
import type { AskedUnit, ScoredJudge } from "../scoring/score-judge.ts";
import { length, questions, sideWithMore, type Trait } from "../scoring/traits.ts";

interface Lean {
  judge: Share;
  trusted: Share;
  more: boolean;
  p: number;
}

/** Which way a valid judge's disagreements go. Its three tests are adjusted together. */
export function directionOf(judge: ScoredJudge): Direction {
  const { scored } = judge.main;
  const pairwise = judge.run.dataset.kind === "pairwise";
  const [high, low] = pairwise ? (["b", "a"] as const) : (["pass", "fail"] as const);
  const side = pairedDifference(scored, (unit) => toward(unit, high));
  const [longer = null, asking = null] = pairwise ? [length, questions].map((trait) => leanOf(judge, trait)) : [];
  const [sideP, longerP, askingP] = holm([side.p, longer?.p ?? null, asking?.p ?? null]);

  const wrong = count(scored, (unit) => !unit.agrees);
  const ties = count(scored, (unit) => !unit.agrees && unit.judged === "tie");
  const [more, fewer] = side.value > 0 ? [high, low] : [low, high];
  const sideFavoured = isFound(sideP) ? more : null;
  const named = (verdict: Decision): string => (pairwise ? `response_${verdict}` : `a ${verdict}`);
  const split = [side.gains, side.losses].sort((left, right) => right - left);
  const sentences = [
    `Of ${counted(wrong, "disagreement")}, ${split[0]} went to ${named(more)} and ${split[1]} to ${named(fewer)}`,
    pairwise ? `, and ${ties} ended in a tie.` : ".",
    sideFavoured ? ` It favours ${named(more)}.` : " No side is favoured beyond chance.",
  ];
  return {
    favours: sideFavoured,
    finding: wrong === 0 ? "It never disagreed." : sentences.join(""),
    longer: longer && leaning(longer, longerP, "the longer response"),
    moreQuestions: asking && leaning(asking, askingP, "the response with more questions"),
  };
}

const isFound = (p: number | null | undefined): boolean => (p ?? 1) < SIGNIFICANCE;

/** 1 when the judge disagreed by naming this side, -1 when it disagreed by naming the other. */
function toward({ agrees, judged }: AskedUnit, side: Decision): number {
  if (agrees || judged === "tie" || judged === null) return 0;
  return judged === side ? 1 : -1;
}

function leanOf({ main }: ScoredJudge, trait: Trait): Lean | null {
  const units = main.labelled.map((unit) => ({
    unit,
    cluster: unit.cluster,
    side: sideWithMore(unit.unit, trait),
  }));
  const differing = units.filter(({ side }) => side !== "tie");
  const decisive = differing.filter(({ unit }) => unit.trusted !== "tie");
  const picks = total(differing, ({ unit }) => count(unit.picks, (pick) => pick !== "tie"));
  if (decisive.length === 0 || picks === 0) return null;

  const judge = share(
    total(differing, ({ unit, side }) => count(unit.picks, (pick) => pick === side)),
    picks,
  );
  const trusted = shareOf(decisive, ({ unit, side }) => unit.trusted === side);
  const { value, p } = pairedDifference(decisive, ({ unit, side }) => toward(unit, side));
  return { judge, trusted, more: value > 0 && judge.rate > trusted.rate, p };
}

function leaning({ judge, trusted, more }: Lean, p: number | null | undefined, response: string): Leaning {
  const found = more && isFound(p);
  const rates = `It picks ${response} ${percent(judge.rate)} of the time, the trusted labels ${percent(trusted.rate)}`;
  return { judge, trusted, found, finding: `${rates}${found ? ": more than chance explains" : ""}.` };
}
