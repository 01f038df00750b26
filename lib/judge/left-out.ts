import type { Unit } from "../dataset/unit.ts";
import { comparable, stringsIn } from "../dataset/unit.ts";
import type { Judge } from "./judge.ts";
import { isCalled } from "./judge.ts";

const RELEASE_DATE = /[-@](\d{4}-\d{2}-\d{2}|\d{8}|\d{4})$/;

export type ReasonLeftOut = "own-output" | "in-instructions";

/** Tells why a unit cannot test this judge, if there is a reason. The judge is never asked about such a unit. */
export function leftOutFor(judge: Judge, servedModel: string | null): (unit: Unit) => ReasonLeftOut | undefined {
  const isOwnOutput = ownOutputOf(judge, servedModel);
  const isInInstructions = isCalled(judge) ? quotedIn(judge.template.instructions) : () => false;
  return (unit) => (isOwnOutput(unit) ? "own-output" : isInInstructions(unit) ? "in-instructions" : undefined);
}

/** Words and numbers alone, with a space at each end. That finds an example however it was quoted or escaped. */
const wordsOf = (text: string): string =>
  ` ${comparable(text.replace(/\\[nrt]/g, " "))
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .trim()} `;

function quotedIn(instructions: string): (unit: Unit) => boolean {
  const words = wordsOf(instructions);
  // The length is looked at first, which settles it for nearly every unit of a large dataset.
  const isQuoted = (text: string): boolean => text.length <= 2 * instructions.length && words.includes(wordsOf(text));
  return ({ prompt, responses }) => {
    const texts = [...responses.map(({ text }) => text), prompt]
      .flatMap((text) => stringsIn(text))
      .filter((text) => text.trim() !== "");
    return texts.length > 0 && texts.every(isQuoted);
  };
}

function ownOutputOf(judge: Judge, servedModel: string | null): (unit: Unit) => boolean {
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
