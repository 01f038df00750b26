import { z } from "zod";
import { atLeast, atMost } from "../../stats/binomial.ts";
import { criticalValue, hitsToReach } from "../../stats/intervals.ts";

const QUALITIES = [0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99];

export const passOddsSchema = z.object({
  units: z.int(),
  bar: z.number(),
  agreementsNeeded: z.int().nullable().describe("At the least. Null when even a perfect judge could not pass."),
  odds: z.array(
    z.object({
      quality: z.number().describe("The judge's true agreement."),
      passChance: z.number().describe("With no misses, and errors that do not gather in clusters."),
      stopEarlySaving: z.number().describe("The expected share of calls saved, not counting those in flight."),
    }),
  ),
});
export type PassOdds = z.infer<typeof passOddsSchema>;

/** `clusters` is the dataset summary's count: 0 when there are none. */
export function passOdds({ units, bar, clusters = 0 }: { units: number; bar: number; clusters?: number }): PassOdds {
  const needed = hitsToReach(bar, units, criticalValue(clusters > 0 ? clusters : null));
  const lossesToStop = units - hitsToReach(bar, units) + 1;
  return {
    units,
    bar,
    agreementsNeeded: needed > units ? null : needed,
    odds: QUALITIES.map((quality) => ({
      quality,
      passChance: atLeast(needed, units, quality),
      stopEarlySaving:
        lossesToStop === 0 ? 1 : Math.max(0, 1 - expectedAsked(units, lossesToStop, 1 - quality) / units),
    })),
  };
}

/** The mean of a negative binomial wait for `losses`, cut off at `units`. */
function expectedAsked(units: number, losses: number, lossRate: number): number {
  return units * atMost(losses - 1, units, lossRate) + (losses / lossRate) * atLeast(losses + 1, units + 1, lossRate);
}

/**
 * The most disagreements that leave a pass possible; -1 when even a perfect judge could not pass. Clusters and misses
 * can only lower the gate's bound, so the plain Wilson bound on every unit is the best case.
 */
export function allowedLosses(units: number, bar: number): number {
  return units - hitsToReach(bar, units);
}
