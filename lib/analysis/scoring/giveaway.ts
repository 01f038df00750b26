import { quoted } from "../../base/wording.ts";
import type { LabelledUnit } from "../../dataset/label.ts";
import { labelKey } from "../../dataset/label-spellings.ts";
import { plainText } from "../../dataset/unit.ts";
import type { CalledJudge } from "../../judge/judge.ts";
import type { Spec } from "../../spec/spec.ts";
import { groupBy, total } from "../../stats/share.ts";
import { trustedDecision } from "./decisions.ts";

/** Fewer units than this can match their labels by chance. */
const FEWEST_UNITS = 10;
/** A column gives the labels away when it leaves at most this share of the mistakes of the best guess without it. */
const MISTAKES_LEFT = 0.2;
/** A column with more values than a scale has is an answer of some kind, and not a label. */
const MOST_VALUES = 11;

const mistakesOfBestGuess = (rows: { label: string }[]): number =>
  rows.length - Math.max(...Array.from(groupBy(rows, ({ label }) => label).values(), ({ length }) => length));

function givesAway(rows: { value: string; label: string }[]): boolean {
  const byValue = [...groupBy(rows, ({ value }) => value).values()];
  if (rows.length < FEWEST_UNITS || byValue.length > Math.min(MOST_VALUES, rows.length / 5)) return false;
  const blind = mistakesOfBestGuess(rows);
  return blind >= 3 && total(byValue, mistakesOfBestGuess) <= MISTAKES_LEFT * blind;
}

/** Says which column holds the label itself, in whatever spelling, if the judge is shown one that does. */
export function giveawayIn({ name, template }: CalledJudge, units: LabelledUnit[], spec: Spec): string | null {
  const cells = units.flatMap((unit) => template.shownBeside(unit).map(([column, text]) => ({ unit, column, text })));
  for (const [column, shown] of groupBy(cells, ({ column }) => column)) {
    // Only the start is compared, since a label is short and a column of long texts would take time to no purpose.
    const values = shown.map(({ unit, text }) => ({ unit, value: labelKey(plainText(text).slice(0, 200)) }));
    for (const axis of spec.axes) {
      const rows = values.flatMap(({ unit, value }) => {
        const label = trustedDecision(unit, axis, spec);
        return label === undefined || value === "" ? [] : { value, label };
      });
      if (!givesAway(rows)) continue;
      return (
        `The column ${quoted(column)} is shown to ${name}, and it holds the trusted label. Take it out of the file or ` +
        "of what the judge is shown. For the reference answer, that is `showReference: false`."
      );
    }
  }
  return null;
}
