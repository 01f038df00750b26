import type { Label } from "../../dataset/label.ts";
import { majorityLabel } from "../../dataset/majority.ts";
import { type FullRate, fullRateOf } from "../../stats/rate.ts";

/** The labels that one unit's raters gave it on one axis. */
export interface Rated {
  cluster?: string | undefined;
  ratings: Label[];
}

/**
 * How often a rater agrees with the majority of the unit's other raters. Where the others split evenly there is nothing
 * to agree with, as for a judge. `decide` turns a score into a pass or a fail. Null when no unit has two ratings.
 */
export function raterAgreementOf(units: Rated[], decide = (label: Label): Label => label): FullRate | null {
  // Two raters make one comparison. More make several of each unit, which are not independent.
  const isInPairs = units.every(({ ratings }) => ratings.length <= 2);
  const comparisons = units.flatMap(({ cluster, ratings }, place) =>
    (isInPairs ? ratings.slice(0, 1) : ratings).flatMap((own, rater) => {
      const others = majorityLabel(ratings.toSpliced(rater, 1));
      if (others === undefined) return [];
      return { cluster: isInPairs ? cluster : (cluster ?? `unit ${place}`), agrees: decide(own) === decide(others) };
    }),
  );
  return comparisons.length > 0 ? fullRateOf(comparisons, ({ agrees }) => agrees) : null;
}
