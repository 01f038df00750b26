import { z } from "zod";
import type { RunEvidence } from "../analysis/evidence.ts";
import { describeSeen } from "../analysis/verdict/holdout.ts";
import { passOddsSchema } from "../analysis/verdict/odds.ts";
import { counted, percent } from "../base/wording.ts";
import { split } from "../labels/parts.ts";
import { barFrom, type Spec } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { type Prospects, prospectsOf, unrunEvidence } from "./prospects.ts";
import { datasetNamedIn } from "./start.ts";

export const holdoutPlanSchema = passOddsSchema.extend({
  tries: z.int().describe("On the holdout, with one judge confirmed next."),
  obstacles: z.array(z.string()),
  isLargeEnough: z.boolean().describe("Each part would most likely pass a judge that is halfway from the bar to 100%."),
  finding: z.string(),
});
export type HoldoutPlan = z.infer<typeof holdoutPlanSchema>;

const LIKELY = 0.8;

/** However many judges are run on the open units, usually only the best is confirmed. */
export const withOneJudge = (spec: Spec): Spec => ({ ...spec, judges: spec.judges.slice(0, 1) });

/** The odds of a judge that is clearly good enough, which is taken to be halfway from the bar to perfect. */
function oddsOfGoodJudge({ bar, odds, obstacles }: Prospects): { quality: number; passChance: number } {
  const halfway = Number(((1 + bar) / 2).toFixed(4));
  const { quality = 1, passChance = 0 } = odds.find(({ quality }) => quality >= halfway) ?? odds.at(-1) ?? {};
  return { quality, passChance: obstacles.length > 0 ? 0 : passChance };
}

const canSettle = (prospects: Prospects): boolean => oddsOfGoodJudge(prospects).passChance >= LIKELY;

function sizeFinding(open: Prospects, holdout: Prospects): string {
  const [onOpen, onHoldout] = [oddsOfGoodJudge(open), oddsOfGoodJudge(holdout)];
  const chances =
    `For a judge whose true agreement is ${percent(onOpen.quality)}, the chance of reaching the bar is ` +
    `${percent(onOpen.passChance)} on the ${counted(open.units, "open unit")}, and ` +
    `${percent(onHoldout.passChance)} on the ${counted(holdout.units, "held-out unit")}.`;
  if (canSettle(open) && canSettle(holdout)) return `Both parts are large enough. ${chances}`;
  if (canSettle(open)) return `The holdout is too small. ${chances} Raise \`holdout\`, or label more units.`;
  if (canSettle(holdout)) return `The open part is too small. ${chances} Lower \`holdout\`, or label more units.`;
  return `Both parts are too small. ${chances} Label more units.`;
}

/**
 * Says whether both parts are large enough to pass a good judge. `unrun` is a confirmation that has made no call yet.
 */
export function planHoldout(open: Prospects, unrun: RunEvidence): HoldoutPlan {
  const holdout = prospectsOf(unrun, open.bar);
  const seen = unrun.holdoutSeen ? [describeSeen(unrun.holdoutSeen, unrun.dataset.units)] : [];
  const findings = [sizeFinding(open, holdout), ...holdout.obstacles.map((why) => `On the holdout: ${why}`), ...seen];
  return { ...holdout, isLargeEnough: canSettle(open) && canSettle(holdout), finding: findings.join(" ") };
}

const USUAL_SHARE = 0.4;

/** The share to suggest for a new spec, if both parts would be large enough with it. Nothing is stored. */
export async function suggestedHoldout(store: Store, spec: Spec): Promise<number | null> {
  const dataset = await datasetNamedIn(store, spec);
  const parts = Object.values(await split(store, dataset, USUAL_SHARE));
  const bar = barFrom(spec, 1) ?? 1;
  const fit = parts.every(
    (part) => part.units.length > 0 && canSettle(prospectsOf(unrunEvidence(withOneJudge(spec), part), bar)),
  );
  return fit ? USUAL_SHARE : null;
}
