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

/** Says which column gives the label away, in whatever spelling, if the judge is shown one that does. */
export function giveawayIn({ name, template }: CalledJudge, units: LabelledUnit[], spec: Spec): string | null {
  const shown = units.map((unit) => ({ unit, cells: new Map(template.shownBeside(unit)) }));
  for (const column of new Set(shown.flatMap(({ cells }) => [...cells.keys()]))) {
    // Only the start is read, since a label is short and a column of long texts would take time to no purpose.
    const starts = shown.map(({ unit, cells }) => ({
      unit,
      start: labelKey(plainText(cells.get(column) ?? "").slice(0, 100)),
    }));
    for (const axis of spec.axes) {
      const rows = starts.flatMap(({ unit, start }) => {
        const label = trustedDecision(unit, axis, spec);
        return label === undefined ? [] : { start, label };
      });
      const filled = rows.filter(({ start }) => start !== "");
      const readings = [
        filled.map(({ start, label }) => ({ value: start, label })),
        // Such as "FAIL: see ticket 13".
        filled.map(({ start, label }) => ({ value: start.split(/[\s:,;]/)[0] ?? "", label })),
        // A column that is filled in only for the fails gives them away by being there.
        rows.map(({ start, label }) => ({ value: String(start === ""), label })),
      ];
      if (!readings.some(givesAway)) continue;
      return (
        `The column ${quoted(column)} is shown to ${name}, and its values give the trusted label away, so a judge ` +
        "could pass without reading the response. Add units with the same value and another label, or take the column out of the file " +
        "or of what the judge is shown. For the reference answer, that is `showReference: false`."
      );
    }
  }
  return null;
}
