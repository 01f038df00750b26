import { counted, listed, points } from "../../base/wording.ts";
import { isCalled } from "../../judge/judge.ts";
import { columnsShownTo } from "../../judge/shown.ts";
import type { Deployment } from "../../model/deployment.ts";
import { judgesOf } from "../../spec/spec.ts";
import type { Evidence, RunEvidence } from "../evidence.ts";
import type { Controls } from "../schema/comparison.ts";
import { excerptOf, sample } from "../scoring/samples.ts";
import { byId } from "../scoring/score-judge.ts";
import { counterpart, type ScoredControl, type Study, sideOf } from "../scoring/study.ts";
import { noiseOf } from "./noise.ts";
import { comparePairs } from "./paired.ts";

const TRANSLATION_SAMPLE = 10;

type ControlRun = NonNullable<Controls["noReference"]>;
type Translation = Controls["translations"][number];

export function controlsOf(evidence: Evidence, study: Study): Controls {
  const blind = study.controls.findLast(({ control }) => control.kind === "no-reference");
  return {
    noise: study.judges.flatMap((judge) => noiseOf(judge, sideOf(judge, study).repeats) ?? []),
    translations: study.controls.flatMap((scored): Translation[] => {
      if (scored.control.kind !== "translation") return [];
      const { language, translator } = scored.control;
      const compared = compareWith(scored, study, `Translated into ${language}`);
      const doubling = study.judges
        .filter((judge) => isCalled(judge) && isSame(judge, translator))
        .map(({ name }) => name);
      const caution = ` The translator is also a judge (${listed(doubling)}), which may favour its own wording.`;
      const lost = evidence.units.length - scored.run.units.length;
      const leftOut = ` The translation left out ${counted(lost, "unit")}, where it failed or made two texts alike.`;
      return [
        {
          ...compared,
          finding: compared.finding + (lost > 0 ? leftOut : "") + (doubling.length > 0 ? caution : ""),
          language,
          translator: translator.deployment,
          translatorIsJudge: doubling.length > 0,
          sample: translationSample(evidence, scored.run),
        },
      ];
    }),
    noReference: blind ? compareWith(blind, study, "Without the reference") : null,
  };
}

function isSame(judge: Deployment, translator: Deployment): boolean {
  return (["deployment", "connection"] as const).every(
    (field) => judge[field]?.toLowerCase() === translator[field]?.toLowerCase(),
  );
}

function compareWith(control: ScoredControl, study: Study, change: string): ControlRun {
  const pairs = study.judges.flatMap((judge) => {
    const again = counterpart(judge, control);
    return again ? [{ before: sideOf(judge, study), after: { judge: again, repeats: [] } }] : [];
  });
  const comparisons = comparePairs(pairs);
  const compared = new Set(comparisons.map(({ sides }) => sides.before.judge));
  const moved = comparisons
    .filter(({ outcome }) => outcome !== "no-difference")
    .map(({ sides, outcome, difference }) => `${sides.before.judge} did ${outcome} by ${points(difference)}`);
  const unmoved = comparisons.length > 0 ? "no difference was detected" : "no judge has a valid result to compare";
  return {
    run: control.run.id,
    comparisons,
    notCompared: study.judges.map(({ name }) => name).filter((name) => !compared.has(name)),
    finding: `${change}, ${moved.length > 0 ? listed(moved) : unmoved}.`,
  };
}

function translationSample(original: RunEvidence, translated: RunEvidence): Translation["sample"] {
  const columns = columnsShownTo(judgesOf(translated.spec, translated.dataset));
  const originals = new Map(original.units.map((unit) => [unit.id, unit]));
  return sample(translated.units.toSorted(byId), TRANSLATION_SAMPLE).flatMap((unit) => {
    const source = originals.get(unit.id);
    return source ? [{ original: excerptOf(source, columns), translated: excerptOf(unit, columns) }] : [];
  });
}
