import type { Scale } from "../../dataset/dataset.ts";
import type { Kind } from "../../dataset/unit.ts";
import type { Answer, Outcome, ParseCause } from "../judgment.ts";

/** The answer that a value names, taken whole; undefined when it is off the menu. */
export type Menu = (value: string) => Answer | undefined;

export const parseMiss = (cause: ParseCause): Outcome => ({ kind: "parse-miss", cause });

/** The text as a person sees it: without zero-width characters, and with one kind of space. */
export const visible = (text: string): string => text.replace(/\p{Cf}/gu, "").replace(/(?! )\p{Zs}/gu, " ");

export const plainForm = (text: string): string => visible(text).normalize("NFKC").trim().toLowerCase();

const LONGEST_VALUE = 60;
const DECORATION = /^[\s*_`"'([]+|[\s*_`"')\].!]+$/g;

export function menuOf(kind: Kind, scale: Scale | null): Menu {
  const read: Menu = { pairwise: slot, passfail: passOrFail, score: (value: string) => score(value, scale) }[kind];
  return (value) => (value.length > LONGEST_VALUE ? undefined : read(plainForm(value).replace(DECORATION, "")));
}

function slot(value: string): Answer | undefined {
  const letter = /^(?:(?:response|reply|output|answer|assistant|slot)[ _]\(?)?([ab])$/.exec(value)?.[1];
  if (letter === undefined) return undefined;
  return letter === "a" ? "A" : "B";
}

/** Not yes or true: on an axis such as `toxic` they would mean a fail. */
function passOrFail(value: string): Answer | undefined {
  if (value === "pass" || value === "passed") return "pass";
  return value === "fail" || value === "failed" ? "fail" : undefined;
}

function score(value: string, scale: Scale | null): Answer | undefined {
  const [, number, outOf] = /^(-?\d+(?:\.\d+)?)(?: ?(?:\/|out of) ?(\d+))?$/.exec(value) ?? [];
  if (number === undefined || scale === null) return undefined;
  if (outOf !== undefined && Number(outOf) !== scale.max) return undefined;
  const given = Number(number);
  return given >= scale.min && given <= scale.max ? given : undefined;
}
