import { listed, signedPoints } from "../../base/wording.ts";
import type { Effect } from "../../stats/paired.ts";
import { count, groupBy, shareOf } from "../../stats/share.ts";
import type { Favouritism } from "../schema/bias.ts";
import { isValid, type ScoredJudge } from "../scoring/score-judge.ts";
import { authorsOf, elevationsOf, gainOf, judgeFamily, modelFamily, stakeOf } from "./authorship.ts";
import type { UnadjustedTest } from "./battery.ts";

const MOST_FAMILIES = 20;

export interface FavouritismTest {
  /** Its status is "not-found" when there is an effect; the battery decides, with its other tests, if it is found. */
  report: Favouritism;
  /**
   * The weakest of the gains that favouritism would need: the judge's own, and that over each judge of another family.
   */
  effect: Effect | null;
  /** Whether the judge's difference in elevation is toward its family, and above every outsider's. */
  leads: boolean;
}

export function testFavouritism(judge: ScoredJudge, judges: ScoredJudge[]): FavouritismTest {
  const { scored } = judge.main;
  const models = authorsOf(judge.run.units);
  const families = new Map<string | undefined, string | undefined>(
    models.map((model) => [model, modelFamily(model, judge.run.spec)]),
  );
  const family = judgeFamily(judge);
  const base = {
    family: family ?? null,
    conflictUnits: 0,
    ownElevation: null,
    otherElevation: null,
    difference: null,
    controls: [],
    byFamily: disagreementsByFamily(judge, families),
  };
  const untested = (status: Favouritism["status"], finding: string, figures = {}): FavouritismTest => ({
    report: { ...base, ...figures, status, finding },
    effect: null,
    leads: false,
  });
  if (models.length === 0) return untested("unknown", "The dataset does not say which model wrote each response.");
  if (base.byFamily.length === 0)
    return untested("unknown", "The makers of the dataset's models are unknown. Set `families`.");
  if (family === undefined) return untested("unknown", "The judge's maker is unknown. Set its `family`.");

  const stake = stakeOf(family, (model) => families.get(model));
  const conflictUnits = count(scored, ({ unit }) => stake(unit) !== undefined);
  if (conflictUnits === 0) return untested("no-conflict", `The judge's family, ${family}, has no stake in any unit.`);

  const elevations = elevationsOf(judge, stake);
  const outsiders = judges.filter(isValid).flatMap((outsider) => {
    const theirs = judgeFamily(outsider);
    if (theirs === undefined || theirs === family) return [];
    const { difference } = elevationsOf(outsider, stake);
    return difference === null ? [] : [{ outsider, judge: outsider.name, family: theirs, difference }];
  });
  const figures = { conflictUnits, ...elevations, controls: outsiders.map(({ outsider: _, ...shown }) => shown) };
  if (outsiders.length === 0) {
    return untested("not-identified", "Favouritism is not identified without a judge of another family.", figures);
  }
  const gains = [gainOf(judge, stake), ...outsiders.map(({ outsider }) => gainOf(judge, stake, outsider))];
  const { difference } = elevations;
  if (difference === null || !gains.every((gain) => gain !== null)) {
    const lack = "Favouritism is not identified: there are no comparable units on which its family fares differently.";
    return untested("not-identified", lack, figures);
  }

  const weakest = gains.reduce((least, gain) => (gain.value < least.value ? gain : least));
  const others = listed(outsiders.map((outsider) => `${outsider.judge} ${signedPoints(outsider.difference)}`));
  const finding = `Its lean toward ${family} is ${signedPoints(difference)}. Judges of other families: ${others}.`;
  return {
    report: { ...base, ...figures, status: "not-found", finding },
    // Every gain has to hold, so the largest p-value is the test's (Berger 1982, intersection-union).
    effect: { ...weakest, p: Math.max(...gains.map(({ p }) => p)) },
    leads: difference > Math.max(0, ...outsiders.map((outsider) => outsider.difference)),
  };
}

function disagreementsByFamily(
  { main }: ScoredJudge,
  families: Map<string | undefined, string | undefined>,
): Favouritism["byFamily"] {
  const written = main.scored.flatMap(({ unit, agrees }) => {
    const [first, second] = unit.responses.map(({ model }) => families.get(model));
    return (first === second ? [first] : [first, second]).map((family) => ({ family, agrees }));
  });
  return [...groupBy(written, ({ family }) => family)]
    .map(([family, units]) => ({ family, disagreements: shareOf(units, ({ agrees }) => !agrees) }))
    .sort((left, right) => right.disagreements.n - left.disagreements.n || left.family.localeCompare(right.family))
    .slice(0, MOST_FAMILIES);
}

export function selfEnhancement({ report, effect, leads }: FavouritismTest): UnadjustedTest {
  const test = {
    test: "self-enhancement",
    measure: "Gain of its own family's responses, beyond judges of other families",
  } as const;
  if (!effect) return { ...test, lacks: report.finding };
  return {
    ...test,
    figure: effect,
    size: leads ? effect.value : 0,
    seen: report.finding,
    ifFound: "It favours its own family.",
    advice: "Use a judge from a family that wrote none of the responses.",
  };
}
