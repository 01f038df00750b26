import type { Answer } from "../judgment.ts";
import type { KeyValue } from "./key-values.ts";
import { type Menu, plainForm } from "./menu.ts";

const LAST_WORD = "final|overall|corrected|revised";
const VERDICT = "verdict|answer|decision|result|conclusion|judge?ment|outcome|winner|score|rating|grade|total";

const ANY_KEY = new RegExp(`^(?:(?:${LAST_WORD})[ _-]?)?(?:${VERDICT})?$`);
const DECISIVE_KEY = new RegExp(`^(?:(?:${LAST_WORD})[ _-]?(?:${VERDICT})?|verdict)$`);

/** `Final verdict: fail, as…` or `so my verdict is fail`, wherever it stands in a line. */
const IN_PROSE = new RegExp(
  String.raw`\b((?:${LAST_WORD})[ _-]?(?:${VERDICT})?|${VERDICT})\*{0,2}(?: ?[:：]| is(?! a \w)\b)[\s*"'(\[]{1,6}` +
    String.raw`((?:(?:response|reply|output|answer|assistant) \(?)?[\w./]{1,20})`,
  "giu",
);

interface Said {
  keyValues: KeyValue[];
  prose: string;
}

/**
 * True when the reply also gives another answer, under a name that judges use for their verdict. The verdict that was
 * read may then be about one claim, or be a quotation. Beside the key that was asked for, a plain `score` or `result`
 * is taken to be about a part, and only a name such as `final_score` counts.
 */
export function hasSecondVerdict(
  { keyValues, prose }: Said,
  answer: Answer,
  wasAskedKey: boolean,
  menu: Menu,
): boolean {
  const keys = wasAskedKey ? DECISIVE_KEY : ANY_KEY;
  const inProse = Array.from(prose.matchAll(IN_PROSE), ([, key = "", value = ""]) => ({ key, value }));
  return [...keyValues, ...inProse].some(({ key, value }) => {
    const other = keys.test(plainForm(key))
      ? (menu(value) ?? menu(value.split(/[,;:]| [-–—]/, 1)[0] ?? ""))
      : undefined;
    return other !== undefined && other !== answer;
  });
}
