import type { Text, Unit } from "../dataset/unit.ts";
import { comparable, stringsIn } from "../dataset/unit.ts";
import type { Judge, SingleJudge } from "./judge.ts";
import { isCalled } from "./judge.ts";
import { singlesIn } from "./panel.ts";
import type { PromptTemplate } from "./template.ts";

const RELEASE_DATE = /[-@](\d{4}-\d{2}-\d{2}|\d{8}|\d{4})$/;

export type ReasonLeftOut = "own-output" | "in-instructions";

/**
 * Tells why a unit cannot test this judge, if there is a reason. The judge is never asked about such a unit. What
 * cannot test a member cannot test its panel. `served` is the model that serves the judge, or each of its members.
 */
export function leftOutFor(
  judge: Judge,
  served: string | null | ((single: SingleJudge) => string | null),
): (unit: Unit) => ReasonLeftOut | undefined {
  const singles = singlesIn(judge);
  const ownOutputs = singles.map((single) =>
    ownOutputOf(single, typeof served === "function" ? served(single) : served),
  );
  const quotations = singles.filter(isCalled).map(({ template }) => quotedIn(template));
  return (unit) => {
    if (ownOutputs.some((isOwn) => isOwn(unit))) return "own-output";
    return quotations.some((isQuoted) => isQuoted(unit)) ? "in-instructions" : undefined;
  };
}

/** Words and numbers alone, with a space at each end. That finds an example however it was quoted or escaped. */
const wordsOf = (text: string): string =>
  ` ${comparable(text.replace(/\\[nrt]/g, " "))
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .trim()} `;

/**
 * Tells whether the instructions quote a unit. A response such as "Yes." may be in them by chance, so its prompt or its
 * context must be there too.
 */
function quotedIn({ instructions, showsPrompt, shownBeside }: PromptTemplate): (unit: Unit) => boolean {
  const words = wordsOf(instructions);
  // The length is looked at first, which settles it for nearly every unit of a large dataset.
  const isQuoted = (text: string): boolean => text.length <= 2 * instructions.length && words.includes(wordsOf(text));
  const partsOf = (text: Text): string[] => stringsIn(text).filter((part) => part.trim() !== "");
  return (unit) => {
    const responses = unit.responses.flatMap(({ text }) => partsOf(text));
    if (!responses.every(isQuoted)) return false;
    const beside = shownBeside(unit).flatMap(([name, text]) => (!showsPrompt || name === "context" ? [text] : []));
    const settings = [...(showsPrompt ? [unit.prompt] : []), ...beside].map(partsOf).filter(({ length }) => length > 0);
    return settings.length > 0 ? settings.some((parts) => parts.every(isQuoted)) : responses.length > 0;
  };
}

function ownOutputOf(judge: Judge, servedModel: string | null): (unit: Unit) => boolean {
  const ownNames = [isCalled(judge) ? judge.deployment : null, servedModel].filter((name) => name !== null);
  const known = new Map<string, boolean>();
  function isOwn(model: string): boolean {
    const isSame = known.get(model) ?? ownNames.some((name) => isSameModel(name, model));
    known.set(model, isSame);
    return isSame;
  }
  return ({ responses }) => responses.some(({ model }) => model !== undefined && isOwn(model));
}

/** `openai/GPT-4o` is `gpt-4o-2024-08-06`, but two dated releases are two models. */
function isSameModel(left: string, right: string): boolean {
  const undated = (name: string): string => bare(name.replace(RELEASE_DATE, ""));
  return bare(left) === bare(right) || undated(left) === bare(right) || bare(left) === undated(right);
}

function bare(name: string): string {
  return name
    .slice(name.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(/[-_. ]/g, "");
}
