import { plainText, type Unit } from "../../dataset/unit.ts";

/** Something that one response of a pair can have more of. */
export type Trait = (text: string) => number;

export const length: Trait = (text) => text.length;

const QUESTION_MARKS = ["?", "？", "؟"];

export const questions: Trait = (text) => {
  let found = 0;
  for (const mark of QUESTION_MARKS) {
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) found += 1;
  }
  return found;
};

export function sideWithMore({ responses }: Unit, trait: Trait): "a" | "b" | "tie" {
  const [a = 0, b = 0] = responses.map(({ text }) => trait(plainText(text)));
  if (a === b) return "tie";
  return a > b ? "a" : "b";
}

export const LENGTH_BUCKETS = ["under 50", "50 to 150", "over 150"] as const;

// These stop at the word that settles the bucket, so a long response is not read to its end.
const AT_LEAST_50_WORDS = /^\s*(?:\S+\s+){49}\S/;
const OVER_150_WORDS = /^\s*(?:\S+\s+){150}\S/;

/** About one word of a script that is written without spaces. Intl.Segmenter would take minutes on a large dataset. */
const UNSPACED_WORD =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]{1,2}|[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]{1,4}/gu;

/** The place in `LENGTH_BUCKETS` of a unit's single response. */
export function lengthBucket({ responses }: Unit): number {
  const text = plainText(responses[0]?.text ?? "").replace(UNSPACED_WORD, " $& ");
  return OVER_150_WORDS.test(text) ? 2 : Number(AT_LEAST_50_WORDS.test(text));
}
