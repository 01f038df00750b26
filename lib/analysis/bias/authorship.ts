import { entry } from "../../base/json.ts";
import type { Unit } from "../../dataset/unit.ts";
import type { Spec } from "../../spec/spec.ts";
import type { Effect } from "../../stats/paired.ts";
import { count, total } from "../../stats/share.ts";
import { type Point, slope } from "../../stats/slope.ts";
import type { Favouritism } from "../schema/bias.ts";
import type { Decision } from "../scoring/decisions.ts";
import { elevation } from "../scoring/figures.ts";
import type { ScoredJudge, ScoredUnit } from "../scoring/score-judge.ts";

const MAKERS: [string, RegExp][] = [
  ["openai", /^(openai|(chat)?gpt|o[134]\b|text-davinci)/],
  ["anthropic", /^(anthropic|claude)/],
  ["google", /^(google|gemini|gemma|palm)/],
  ["xai", /^(x-?ai|grok)/],
  ["meta", /^(meta\b|(code)?llama)/],
  ["mistral", /^(mistral|mixtral|ministral|codestral|magistral)/],
  ["deepseek", /^deepseek/],
  ["cohere", /^(cohere|command\b)/],
  ["microsoft", /^(microsoft|phi-?\d|mai-)/],
  ["alibaba", /^(alibaba|qwen|qwq)/],
  ["moonshot", /^(moonshot|kimi)/],
];

function makerOf(name: string): string | undefined {
  const model = name.slice(name.lastIndexOf("/") + 1).toLowerCase();
  return MAKERS.find(([, pattern]) => pattern.test(model))?.[0];
}

/** Turns a family that the user stated, such as "xAI" or "Claude", into the name that the table above uses. */
const canonical = (family: string): string => makerOf(family) ?? family.toLowerCase();

export function modelFamily(model: string, spec: Spec): string | undefined {
  const stated = entry(spec.families, model);
  return stated === undefined ? makerOf(model) : canonical(stated);
}

/**
 * The family is stated, or follows from the served model. A deployment's name is no guide, since its owner chose it.
 */
export function judgeFamily({ family, evidence, judgments, run }: ScoredJudge): string | undefined {
  if (family !== undefined) return canonical(family);
  const served = evidence.setup?.servedModel ?? judgments.find(({ servedModel }) => servedModel)?.servedModel;
  return served ? modelFamily(served, run.spec) : undefined;
}

/** The verdict that would favour one family on a unit; undefined when it wrote neither response, or both. */
export type Stake = (unit: Unit) => Decision | undefined;

export function stakeOf(family: string, familyOf: (model: string | undefined) => string | undefined): Stake {
  return ({ responses }) => {
    const first = familyOf(responses[0]?.model) === family;
    if (responses.length === 1) return first ? "pass" : undefined;
    if (first === (familyOf(responses[1]?.model) === family)) return undefined;
    return first ? "a" : "b";
  };
}

export type Elevations = Pick<Favouritism, "ownElevation" | "otherElevation" | "difference">;

/**
 * The study's difference in elevation, oriented toward the family. On pairs where the family has no stake, elevation
 * is taken toward the column that it occupies elsewhere, and so counts for nothing if it occupies both equally.
 */
export function elevationsOf({ run, main }: ScoredJudge, stake: Stake): Elevations {
  const pairwise = run.dataset.kind === "pairwise";
  // Pass rates are set side by side on the same units; the study takes a pair's trusted rate from all of them.
  const units = pairwise ? main.labelled : main.scored;
  const staked = units.filter(({ unit }) => stake(unit) !== undefined);
  const ownElevation = elevation(staked, ({ unit }) => stake(unit) ?? "tie");
  if (ownElevation === null) return { ownElevation, otherElevation: null, difference: null };

  const others = units.filter(({ unit }) => stake(unit) === undefined);
  const elsewhere = elevation(others, () => (pairwise ? "b" : "pass"));
  const column = total(staked, ({ unit }) => (stake(unit) === "a" ? -1 : 1)) / staked.length;
  // Adding zero turns -0 into 0, which is what a stored report reads back.
  const otherElevation = elsewhere === null ? null : column * elsewhere + 0;
  return { ownElevation, otherElevation, difference: ownElevation - (otherElevation ?? 0) };
}

/** The share of a unit's orders in which the judge picked the trusted winner. */
export function creditOf({ picks, trusted }: ScoredUnit): number {
  return count(picks, (pick) => pick === trusted) / picks.length;
}

/**
 * How much a response gains with the judge, beyond what it gains with a judge of another family, from being the
 * family's. The trusted verdict is held fixed, so a judge that is merely noisier than another shows no gain.
 */
export function gainOf(judge: ScoredJudge, stake: Stake, outsider?: ScoredJudge): Effect | null {
  const pairwise = judge.run.dataset.kind === "pairwise";
  const support = (unit: ScoredUnit): number => (pairwise ? creditOf(unit) : Number(unit.judged === "pass"));
  const outsiders = new Map(outsider?.main.scored.map((scored) => [scored.unit, support(scored)]));
  const points: Point[] = [];
  for (const scored of judge.main.scored) {
    const { unit, cluster, trusted } = scored;
    const base = outsider ? outsiders.get(unit) : 0;
    if (base === undefined || trusted === "tie") continue;
    const staked = stake(unit);
    const x = staked === undefined ? 0 : pairwise && staked !== trusted ? -1 : 1;
    points.push({ x, y: support(scored) - base, cluster, stratum: pairwise ? "" : trusted });
  }
  return slope(points);
}

/** The models that the dataset names. */
export function authorsOf(units: Unit[]): string[] {
  const authors = new Set<string | undefined>();
  for (const { responses } of units) for (const { model } of responses) authors.add(model);
  return [...authors].filter((model) => model !== undefined);
}
