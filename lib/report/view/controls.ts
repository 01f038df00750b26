import type { Controls } from "../../analysis/schema/comparison.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { estimate, percent } from "../../base/wording.ts";
import { excerpts, fold, list, type MaybeBlock, note, present, type Section, section, table, text } from "./blocks.ts";
import { pairedBlocks } from "./comparisons.ts";

type ControlRun = NonNullable<Controls["noReference"]>;

function noiseSection(noise: Controls["noise"]): Section | null {
  return section("Noise floor", [
    note("The same judges, run again on identical input. A difference inside this spread is not a finding."),
    table("Spread between repeats", noise, {
      Judge: (row) => row.judge,
      "Agreement in each run": (row) => row.rates.map((rate) => percent(rate)).join(", "),
      Floor: (row) => percent(row.floor),
      "Units that changed": (row) => estimate(row.instability),
    }),
    fold("Each judge's finding", [list(noise.map(({ judge, finding }) => ({ lead: judge, text: finding })))]),
  ]);
}

const controlBlocks = (title: string, { run, finding, comparisons, notCompared }: ControlRun): MaybeBlock[] => [
  text(finding),
  note(`Before is this run, and after is the control, run ${run}.`),
  notCompared.length > 0 ? text(`Not compared, for want of a valid result: ${notCompared.join(", ")}.`) : null,
  ...pairedBlocks(title, comparisons),
];

function translationSection(translation: Controls["translations"][number]): Section | null {
  const { language, translator, translatorIsJudge, sample } = translation;
  const pairs = sample.flatMap(({ original, translated }) => [
    { title: `${original.unit}, as written`, excerpt: original },
    { title: `${translated.unit}, in ${language}`, excerpt: translated },
  ]);
  return section(`Translated into ${language}`, [
    ...controlBlocks("Change in agreement after translation", translation),
    fold(`Translations to read, by ${translator}${translatorIsJudge ? ", which is also a judge" : ""}`, [
      excerpts(pairs),
    ]),
  ]);
}

export function controlSections({ controls: { noise, translations, noReference } }: Report): Section[] {
  return present([
    noiseSection(noise),
    ...translations.map(translationSection),
    noReference &&
      section("Without the reference answer", controlBlocks("Change in agreement without it", noReference)),
  ]);
}
