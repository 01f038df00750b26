import { z } from "zod";
import { atLeast, atMost } from "../../stats/binomial.ts";
import { firstWhere } from "../../stats/search.ts";
import { share } from "../../stats/share.ts";
import type { Standard } from "./decide.ts";
import { decide } from "./decide.ts";
import type { Design, Mark, Scorecard } from "./scorecard.ts";
import { bestCase, scorecardOf } from "./scorecard.ts";

const QUALITIES = [0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99];

export const passOddsSchema = z.object({
  units: z.int(),
  bar: z.number(),
  agreementsNeeded: z.int().nullable().describe("At the least. Null when even a perfect judge could not pass."),
  odds: z.array(
    z.object({
      quality: z.number().describe("The judge's true agreement."),
      passChance: z.number().describe("At most: with no misses, and errors that do not gather in clusters or groups."),
      stopEarlySaving: z.number().describe("The expected share of calls saved, not counting those in flight."),
    }),
  ),
});
export type PassOdds = z.infer<typeof passOddsSchema>;

/** The most disagreements that leave a pass possible; -1 when even a perfect judge could not pass. */
export function allowedLosses(card: Scorecard, standard: Standard): number {
  return (
    firstWhere(0, card.overall.labelled, (losses) => decide(bestCase(card, losses), standard).verdict !== "PASS") - 1
  );
}

/**
 * Clusters are ignored here. Their effect depends on which units get scored, so it is no safe reason to stop a judge.
 */
export function lossesBeforeStopping(marks: Mark[], design: Design, standard: Standard): number {
  const independent = marks.map((mark) => ({ ...mark, cluster: undefined, copies: undefined }));
  return allowedLosses(scorecardOf(independent, design), standard);
}

/** The odds for a judge that is asked about these units. Each of `marks` is a hit. */
export function oddsOn(marks: Mark[], design: Design, standard: Standard): PassOdds {
  const card = scorecardOf(marks, design);
  const units = marks.length;
  const needed = units - allowedLosses(card, standard);
  const lossesToStop = lossesBeforeStopping(marks, design, standard) + 1;
  const sides = card.sides.map((side, place) => {
    const withHits = (hits: number): Scorecard => ({
      ...card,
      sides: card.sides.with(place, { ...side, ...share(hits, side.n) }),
    });
    const hits =
      side.n === 0 ? 0 : firstWhere(0, side.n, (hits) => decide(withHits(hits), standard).verdict === "PASS");
    return { hits, n: side.n };
  });
  return {
    units,
    bar: standard.bar,
    agreementsNeeded: needed > units ? null : needed,
    odds: QUALITIES.map((quality) => ({
      quality,
      passChance: Math.min(
        ...[{ hits: needed, n: units }, ...sides].map(({ hits, n }) => (hits > 0 ? atLeast(hits, n, quality) : 1)),
      ),
      stopEarlySaving:
        lossesToStop === 0 ? 1 : Math.max(0, 1 - expectedAsked(units, lossesToStop, 1 - quality) / units),
    })),
  };
}

/** The odds on pairs that no blind rule does well on. `clusters` is 0 when there are none, and they are of one size. */
export function passOdds(given: { units: number; bar: number; clusters?: number; tries?: number }): PassOdds {
  const { units, bar, clusters = 0, tries = 1 } = given;
  const marks = Array.from({ length: units }, (_, unit): Mark => {
    const cluster = clusters > 0 ? String(unit % clusters) : undefined;
    return { cluster, group: undefined, trusted: "a", longer: "tie", hit: 1 };
  });
  return oddsOn(marks, { kind: "pairwise", orders: 2, ownOutput: 0, isRater: false }, { bar, tries });
}

/** The mean of a negative binomial wait for `losses`, cut off at `units`. */
function expectedAsked(units: number, losses: number, lossRate: number): number {
  return units * atMost(losses - 1, units, lossRate) + (losses / lossRate) * atLeast(losses + 1, units + 1, lossRate);
}
