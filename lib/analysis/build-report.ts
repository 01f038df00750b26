import { clusterCount } from "../dataset/clusters.ts";
import { decidingAxes, isReference, mainAxis } from "../spec/spec.ts";
import { holm } from "../stats/holm.ts";
import { rateOf } from "../stats/rate.ts";
import { controlsOf } from "./comparison/controls.ts";
import { comparePairs } from "./comparison/paired.ts";
import { searchPanels } from "./comparison/panel-search.ts";
import type { Evidence } from "./evidence.ts";
import { purposeOf } from "./evidence.ts";
import { judgeReport } from "./judge-report.ts";
import type { Paired } from "./schema/comparison.ts";
import type { JudgeReport } from "./schema/judge.ts";
import type { Ceiling, PooledAxis, Report } from "./schema/report.ts";
import { blindRatesOf, trustedPosition } from "./scoring/blind-rules.ts";
import { ceilingNote, ceilingOf, ratersCeiling, unlabelledIn } from "./scoring/ceiling.ts";
import { isValid, type ScoredJudge, unitsOf } from "./scoring/score-judge.ts";
import { type Study, sideOf, studyOf } from "./scoring/study.ts";
import { labelChangesOf } from "./verdict/label-changes.ts";
import { cheapestPassing } from "./verdict/ranking.ts";
import { bestOf, summaryOf } from "./verdict/summary.ts";
import { warningsOf } from "./verdict/warnings.ts";

/** A pure function of the evidence, so that every figure can be derived again. */
export function buildReport(evidence: Evidence): Report {
  const { id, createdAt, spec, dataset, registration, earlierAttempts } = evidence;
  const study = studyOf(evidence);
  const { bar } = study;
  const purpose = purposeOf(evidence);
  const reference = study.judges.find((judge) => isReference(judge, spec));
  const candidates = study.judges.filter((judge) => judge !== reference);

  const ceiling = ceilingOf(evidence, reference ? judgeReport(reference, study) : null);
  const judges = sideBySide(
    candidates.map((judge) => judgeReport(judge, study)),
    ceiling,
  );
  const axes = spec.axes.map((axis) => pooledAxis(evidence, axis, candidates, ceiling));
  const baselines =
    axes.find(({ axis }) => axis === mainAxis(spec))?.baselines ?? blindRatesOf(evidence, mainAxis(spec));
  const panelSearch = searchPanels(evidence, study, judges);
  const facts = {
    ...(panelSearch && { panelSearch }),
    purpose,
    bar,
    baselines,
    ceiling,
    ceilingNote: ceilingNote(ceiling),
    judges,
    cheapestPassing: cheapestPassing(judges),
    attemptCount: evidence.attemptCount ?? earlierAttempts.length,
    labelChanges: labelChangesOf(evidence, candidates, study),
  };
  const warnings = warningsOf(evidence, facts);
  return {
    formatVersion: 1,
    id,
    name: spec.name,
    createdAt,
    kind: dataset.kind,
    ...summaryOf({ ...facts, warnings }, evidence),
    warnings,
    labelledBy: spec.labelledBy ?? dataset.labelledBy,
    dataset: dataset.clustersFound ? dataset : { ...dataset, clusters: clusterCount(unitsOf(evidence)) },
    barOfCeiling: typeof spec.bar === "number" ? null : spec.bar.ofCeiling,
    registration,
    earlierAttempts,
    trusted: trustedPosition(evidence, baselines),
    ...facts,
    decides: decidingAxes(spec),
    axes,
    comparisons: againstTheBest(candidates, judges, study),
    controls: controlsOf(evidence, study),
  };
}

function sideBySide(judges: JudgeReport[], ceiling: Ceiling | null): JudgeReport[] {
  const adjusted = holm(judges.map(({ pVersusCoin }) => pVersusCoin));
  // A judge that was spared the raters' splits would look better than the raters.
  const top = ceiling?.unlabelled ? undefined : ceiling?.agreement?.rate;
  return judges.map((judge, place) => {
    const rate = judge.agreement?.rate;
    const againstCeiling =
      rate === undefined || top === undefined
        ? null
        : { difference: rate - top, fraction: top > 0 ? rate / top : null };
    return { ...judge, pVersusCoinAdjusted: adjusted[place] ?? null, againstCeiling };
  });
}

function pooledAxis(evidence: Evidence, axis: string, candidates: ScoredJudge[], ceiling: Ceiling | null): PooledAxis {
  const results = candidates.flatMap(({ axes }) => axes.filter((result) => result.axis === axis && !result.withheld));
  // The verdicts of several judges on one unit are not independent, so a unit with no cluster becomes one.
  const ownCluster = (id: string): string | undefined => (results.length > 1 ? `\0${id}` : undefined);
  const verdicts = results.flatMap(({ scored }) =>
    scored.map(({ unit, agrees }) => ({ cluster: unit.cluster ?? ownCluster(unit.id), agrees })),
  );
  const reference = ceiling?.reference;
  return {
    axis,
    baselines: blindRatesOf(evidence, axis),
    ceiling: reference
      ? (reference.axes.find((own) => own.axis === axis)?.agreement?.rate ?? null)
      : ratersCeiling(evidence, axis),
    ...(!reference && unlabelledIn(evidence, axis)),
    judges: results.length,
    pooled: verdicts.length > 0 ? rateOf(verdicts, ({ agrees }) => agrees) : null,
  };
}

function againstTheBest(candidates: ScoredJudge[], judges: JudgeReport[], study: Study): Paired[] {
  const leader = bestOf(judges);
  const best = leader && candidates[judges.indexOf(leader)];
  if (!best) return [];
  const others = candidates.filter((judge) => judge !== best && isValid(judge));
  return comparePairs(others.map((judge) => ({ before: sideOf(best, study), after: sideOf(judge, study) })));
}
