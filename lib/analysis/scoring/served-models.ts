import { byCodeUnit } from "../../base/digest.ts";
import type { Judgment } from "../../judge/judgment.ts";
import { groupBy } from "../../stats/share.ts";

/**
 * A router's models are spread through a whole run. If a model's absence from the start or the end is less likely than
 * this, the deployment's model was changed.
 */
const BY_CHANCE = 1e-4;

/** The chance that `calls` of `all`, placed at random, all miss a stretch of `stretch`. */
function chanceOfMissing(stretch: number, calls: number, all: number): number {
  let chance = 1;
  for (let call = 0; call < calls && chance > 0; call++) chance *= (all - stretch - call) / (all - call);
  return chance;
}

/** The served models, if one of them gave way to another. Null for one model, and for a router that mixes several. */
export function modelsThatGaveWay(judgments: Judgment[]): string[] | null {
  const served = judgments.filter(({ servedModel }) => servedModel !== null);
  if (served.every(({ servedModel }) => servedModel === served[0]?.servedModel)) return null;
  const inOrder = served.toSorted((one, other) => byCodeUnit(one.at ?? "", other.at ?? ""));
  const places = groupBy([...inOrder.keys()], (place) => inOrder[place]?.servedModel ?? undefined);
  const spans = Array.from(places.values(), (own) => ({
    calls: own.length,
    first: own[0] ?? 0,
    last: own.at(-1) ?? 0,
  }));
  const all = inOrder.length;
  const isAbsentFromAnEnd = spans.some(
    ({ calls, first, last }) => chanceOfMissing(Math.max(first, all - 1 - last), calls, all) < BY_CHANCE / spans.length,
  );
  // Even in a short run, models that never alternate are taken for a change of model, and not for a router.
  const neverMix = spans.every(({ calls, first, last }) => last - first + 1 === calls);
  return isAbsentFromAnEnd || neverMix ? [...places.keys()] : null;
}
