// The units behind those counts that no choice of judge, group, axis and direction picks out.

import { modelFamily, stakeOf } from "../../analysis/bias/authorship.ts";
import { sharedUnits } from "../../analysis/comparison/paired.ts";
import type { Evidence } from "../../analysis/evidence.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { isLabelledFor } from "../../analysis/scoring/decisions.ts";
import { resultOn, type ScoredJudge, scoreJudges } from "../../analysis/scoring/score-judge.ts";
import { LENGTH_BUCKETS, lengthBucket } from "../../analysis/scoring/traits.ts";
import { onEarlierLabels } from "../../analysis/verdict/label-changes.ts";
import { trustedLabel } from "../../dataset/label.ts";
import { ratingsOn } from "../../dataset/ratings.ts";
import type { Unit } from "../../dataset/unit.ts";
import { leftOutFor } from "../../judge/left-out.ts";
import { groupBy } from "../../stats/share.ts";
import { present } from "./blocks.ts";
import { measuredOf } from "./judge-rows.ts";
import { AMONG } from "./unit-filter.ts";

export interface Subset {
  /** One of `AMONG`. */
  title: string;
  ids: string[];
}

const subset = (title: string, units: Unit[]): Subset => ({ title, ids: units.map(({ id }) => id) });

function byLabel({ units, dataset }: Evidence): Subset[] {
  return Object.keys(dataset.balance).flatMap((axis) =>
    [...groupBy(units, (unit) => trustedLabel(unit, axis))].flatMap(([label, own]) =>
      label === undefined ? [] : subset(AMONG.label(String(label), axis), own),
    ),
  );
}

function byLength({ units, dataset }: Evidence): Subset[] {
  if (dataset.kind === "pairwise") return [];
  const buckets = groupBy(units, lengthBucket);
  return LENGTH_BUCKETS.map((words, bucket) => subset(AMONG.length(words), buckets.get(bucket) ?? []));
}

function byFamily({ units, spec }: Evidence, report: Report): Subset[] {
  const tests = present(measuredOf(report).map(({ favouritism }) => favouritism));
  const models = new Set(present(units.flatMap(({ responses }) => responses.map(({ model }) => model))));
  const families = new Map<string | undefined, string | undefined>(
    Array.from(models, (model) => [model, modelFamily(model, spec)]),
  );
  const authors = new Set(tests.flatMap(({ byFamily }) => byFamily.map(({ family }) => family)));
  const staked = new Set(present(tests.map(({ family }) => family)));
  return [
    ...Array.from(authors, (family) => {
      const written = units.filter(({ responses }) => responses.some(({ model }) => families.get(model) === family));
      return subset(AMONG.author(family), written);
    }),
    ...Array.from(staked, (family) =>
      subset(AMONG.stake(family), units.filter(stakeOf(family, (model) => families.get(model)))),
    ),
  ];
}

function byRater({ units, dataset }: Evidence, report: Report): Subset[] {
  const axes = new Set(present(measuredOf(report).map(({ altTest }) => altTest?.axis)));
  return [...axes].flatMap((axis) => {
    const shared = units.filter((unit) => present(ratingsOn(unit, axis, dataset)).length > 1);
    return dataset.raters.map((rater, place) => {
      const rated = shared.filter((unit) => ratingsOn(unit, axis, dataset)[place] !== null);
      return subset(AMONG.rater(rater, axis), rated);
    });
  });
}

function ownOutput({ units, spec, judges }: Evidence, judge: ScoredJudge): Subset {
  const reasonFor = leftOutFor(
    judge,
    (one) => judges.find(({ name }) => name === one.name)?.setup?.servedModel ?? null,
  );
  const own = units.filter((unit) => isLabelledFor(spec, unit) && reasonFor(unit) === "own-output");
  return subset(AMONG.ownOutput(judge.name), own);
}

function byLabelChange({ labelChanges }: Report, judges: ScoredJudge[]): Subset[] {
  const affected = judges.filter(({ name }) => labelChanges?.judges.some(({ judge }) => judge === name));
  return affected.flatMap((judge) => {
    const { earlier, toward, away } = onEarlierLabels(judge);
    const agreed = earlier.main.scored.flatMap(({ unit, agrees }) => (agrees ? unit : []));
    return [
      subset(AMONG.moved("toward", judge.name), toward),
      subset(AMONG.moved("away from", judge.name), away),
      subset(AMONG.agreedEarlier(judge.name), agreed),
    ];
  });
}

function byControl({ controls }: Evidence, report: Report, judges: ScoredJudge[]): Subset[] {
  return present([...report.controls.translations, report.controls.noReference]).flatMap(({ run, comparisons }) => {
    const again = controls.filter((control) => control.run.id === run).flatMap((control) => scoreJudges(control.run));
    return comparisons.flatMap(({ sides: { before }, axis }) => {
      const [earlier, later] = [judges, again].map((all) => {
        const judge = all.find(({ name }) => name === before.judge);
        return judge && resultOn(judge, axis);
      });
      const shared = earlier && later ? sharedUnits(earlier, later) : [];
      const changed = shared.filter((unit) => unit.before.agrees !== unit.after.agrees);
      return Array.from(
        groupBy(changed, ({ after }) => (after.agrees ? "fixed" : "broken")),
        ([change, own]) => ({
          title: AMONG.control(change, before.judge, run),
          ids: own.map((unit) => unit.before.unit.id),
        }),
      );
    });
  });
}

export function subsetsOf(report: Report, evidence: Evidence, judges: ScoredJudge[]): Subset[] {
  return [
    ...byLabel(evidence),
    ...byLength(evidence),
    ...byFamily(evidence, report),
    ...byRater(evidence, report),
    ...judges.filter(({ leftOut }) => leftOut["own-output"] > 0).map((judge) => ownOutput(evidence, judge)),
    ...byLabelChange(report, judges),
    ...byControl(evidence, report, judges),
  ].filter(({ ids }) => ids.length > 0);
}
