import type { LabelledUnit } from "../../dataset/label.ts";
import type { Unit } from "../../dataset/unit.ts";
import type { LabelChange } from "../../labels/labelled-sets.ts";
import { groupBy, shareOf } from "../../stats/share.ts";
import type { RunEvidence } from "../evidence.ts";
import { verdictOf } from "../judge-report.ts";
import type { ChangedLabels } from "../schema/comparison.ts";
import type { Report } from "../schema/report.ts";
import type { ScoredJudge } from "../scoring/score-judge.ts";
import { agrees, isValid, scoreJudge } from "../scoring/score-judge.ts";
import type { Study } from "../scoring/study.ts";

const MOST_LISTED = 50;

/** Each has its row, since an id that was made from a unit's text is not in the user's file. */
export function changedLabels(changes: LabelChange[], units: LabelledUnit[]): ChangedLabels {
  const byUnit = groupBy(changes, ({ unit }) => unit);
  const labels = units.flatMap(({ id, row }) => (byUnit.get(id) ?? []).map((change) => ({ ...change, row: row + 1 })));
  return { count: changes.length, labels: labels.sort((one, other) => one.row - other.row).slice(0, MOST_LISTED) };
}

function withEarlierLabels(units: LabelledUnit[], changes: LabelChange[]): LabelledUnit[] {
  const byUnit = groupBy(changes, ({ unit }) => unit);
  return units.map((unit) => {
    const earlier = Object.fromEntries((byUnit.get(unit.id) ?? []).map(({ axis, before }) => [axis, before]));
    // The earlier label already takes both orders into account.
    const swappedLabels = unit.swappedLabels && { ...unit.swappedLabels, ...earlier };
    return { ...unit, labels: { ...unit.labels, ...earlier }, swappedLabels };
  });
}

/** A judge scored on the labels as they were, and the units whose change won or lost it an agreement, once per axis. */
export function onEarlierLabels(judge: ScoredJudge): { earlier: ScoredJudge; toward: Unit[]; away: Unit[] } {
  const { run } = judge;
  const earlier = scoreJudge({ ...run, units: withEarlierLabels(run.units, run.relabelling?.changes ?? []) }, judge);
  const moved = judge.axes.flatMap(({ scored }, axis) =>
    scored.filter((now, place) => earlier.axes[axis]?.scored[place]?.agrees === !now.agrees),
  );
  return {
    earlier,
    toward: moved.filter(agrees).map(({ unit }) => unit),
    away: moved.filter((now) => !now.agrees).map(({ unit }) => unit),
  };
}

/** What the changes to the labels did for each judge. */
export function labelChangesOf(run: RunEvidence, judges: ScoredJudge[], study: Study): Report["labelChanges"] {
  const { since = "", changes = [], dropped = 0 } = run.relabelling ?? {};
  if (changes.length === 0 && dropped === 0) return null;
  const effects = (changes.length > 0 ? judges.filter(isValid) : []).map((judge) => {
    const { earlier, toward, away } = onEarlierLabels(judge);
    return {
      judge: judge.name,
      toward: toward.length,
      away: away.length,
      before: shareOf(earlier.main.scored, agrees),
      verdictBefore: verdictOf(earlier, study),
    };
  });
  return { since, dropped, ...changedLabels(changes, run.units), judges: effects };
}
