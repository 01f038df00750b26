import { type Label, majorityLabel } from "../../dataset/label.ts";

/** The labels that one unit's raters gave it on one axis. */
export interface Rated {
  cluster?: string | undefined;
  ratings: Label[];
}

/** One rater against the majority of a unit's other raters. */
export interface RaterComparison {
  cluster: string | undefined;
  agrees: boolean;
}

/**
 * Where the others split evenly there is nothing to agree with, as for a judge. `decide` turns a score into a pass or
 * a fail.
 */
export function raterComparisons(units: Rated[], decide = (label: Label): Label => label): RaterComparison[] {
  // Two raters make one comparison. More make several of each unit, which are not independent.
  const isInPairs = units.every(({ ratings }) => ratings.length <= 2);
  return units.flatMap(({ cluster, ratings }, place) =>
    (isInPairs ? ratings.slice(0, 1) : ratings).flatMap((own, rater) => {
      const others = majorityLabel(ratings.toSpliced(rater, 1));
      if (others === undefined) return [];
      return { cluster: isInPairs ? cluster : (cluster ?? `unit ${place}`), agrees: decide(own) === decide(others) };
    }),
  );
}
