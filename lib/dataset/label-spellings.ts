import type { Label } from "./label.ts";
import { RESPONSE_NOUNS } from "./layouts/column-names.ts";
import type { Kind } from "./unit.ts";

/** A label without its case, padding and invisible characters. A number has one spelling: "1.0" is "1". */
export function labelKey(cell: string): string {
  const text = cell
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace("−", "-")
    .trim()
    .toLowerCase();
  // A comma before three digits may be a thousands separator, so it is not read.
  const isNumber = /^[+-]?(\d+(\.\d*|,\d\d?)?|\.\d+)(e[+-]?\d+)?$/.test(text);
  return isNumber ? String(Number(text.replace(",", "."))) : text.replace(/[\s_]+/g, " ");
}

export const isNumeric = (key: string): boolean => key !== "" && String(Number(key)) === key && !/[a-df-z]/i.test(key);

/** What spreadsheets, R and pandas write where there is no value. "None" is not one: it may mean a tie. */
export const isMissing = (key: string): boolean => /^(|-|–|—|n\/?a|#n\/a|<na>|nan|null)$/.test(key);

const spellings = (label: Label, text: string): [string, Label][] => text.split(" ").map((word) => [word, label]);

const PAIRWISE = new Map([
  ...spellings("a", "a 1 left first a>b a>>b b<a"),
  ...spellings("b", "b 2 right second b>a b>>a a<b"),
  ...spellings("tie", "tie tied same equal draw both neither a=b nopreference bothgood bothbad tiebothbad"),
]);
const PASS_FAIL = new Map([
  ...spellings("pass", "pass passed yes y true 1 correct c acceptable accept accepted good ok ✓ ✔ ✅ 👍"),
  ...spellings("fail", "fail failed no n false 0 incorrect i wrong unacceptable reject rejected bad ✗ ✘ ❌ 👎"),
]);
/** "model_a", "Output (b)", "Response 1 is better". */
const NAMED_SIDE = new RegExp(`^(?:${RESPONSE_NOUNS.join("|")}|model|conversation)?([ab12])(?:isbetter|better|wins)?$`);

/**
 * What a cell means in its usual spelling, if it has one. It sees one cell only: 1 is side a, which is wrong in a
 * column that counts sides from 0. `labelReader` looks at the whole column first.
 */
export function usualLabel(cell: string, kind: Kind): Label | undefined {
  const key = labelKey(cell);
  if (kind === "score") return isNumeric(key) ? Number(key) : undefined;
  const word = isNumeric(key) ? key : key.replace(/[ ()[\]]|(?<=[a-z])-(?=\w)|(?<=[a-z])\.$/g, "");
  if (kind === "passfail") return PASS_FAIL.get(word);
  return PAIRWISE.get(NAMED_SIDE.exec(word)?.[1] ?? word);
}
