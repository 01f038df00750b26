import type { Unit } from "../dataset/unit.ts";
import type { Judge } from "./judge.ts";
import { isCalled } from "./judge.ts";

const RELEASE_DATE = /[-@](\d{4}-\d{2}-\d{2}|\d{8}|\d{4})$/;

/** Tells whether the judge's own model wrote one of a unit's responses. A judge is never asked about those. */
export function ownOutputOf(judge: Judge, servedModel: string | null): (unit: Unit) => boolean {
  const ownNames = [isCalled(judge) ? judge.deployment : null, servedModel].filter((name) => name !== null);
  const known = new Map<string, boolean>();
  function isOwn(model: string): boolean {
    if (!known.has(model))
      known.set(
        model,
        ownNames.some((name) => same(name, model)),
      );
    return known.get(model) === true;
  }
  return ({ responses }) => responses.some(({ model }) => model !== undefined && isOwn(model));
}

/** `openai/GPT-4o` is `gpt-4o-2024-08-06`, but two dated releases are two models. */
function same(left: string, right: string): boolean {
  const undated = (name: string): string => bare(name.replace(RELEASE_DATE, ""));
  return bare(left) === bare(right) || undated(left) === bare(right) || bare(left) === undated(right);
}

function bare(name: string): string {
  return name
    .slice(name.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(/[-_. ]/g, "");
}
