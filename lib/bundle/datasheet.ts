import type { Evidence } from "../analysis/evidence.ts";
import { purposeOf } from "../analysis/evidence.ts";
import type { Report } from "../analysis/schema/report.ts";
import { describePurpose } from "../analysis/verdict/summary.ts";
import { counted, estimate, moment, percent, whole } from "../base/wording.ts";
import { renderMarkdown, verbatim } from "../report/markdown.ts";
import { runsOf } from "./evidence-files.ts";
import type { Files, ScreenRecord } from "./manifest.ts";
import { quirkLog } from "./quirk-log.ts";

const bullets = (lines: (string | false | null)[]): string =>
  lines.flatMap((line) => (line ? [`- ${line}`] : [])).join("\n");

function authorship({ labelledBy, ceiling }: Report): string[] {
  return [
    "# Who or what wrote the labels",
    labelledBy === null
      ? "**Nobody said.** Neither the spec nor the dataset states it, so do not assume that people wrote them."
      : `The trusted labels were written by: ${verbatim(labelledBy)}. That is the exporter's statement, unchecked.`,
    "Every figure in this bundle is agreement with those labels, and shares their errors.",
    ceiling?.agreement
      ? `The ceiling, measured with the ${ceiling.source}, is ${estimate(ceiling.agreement)}.`
      : "How far the labels agree with themselves was not measured.",
  ];
}

function composition({ dataset }: Evidence): string[] {
  const balance = Object.entries(dataset.balance).map(([axis, labels]) => {
    const counts = Object.entries(labels).map(([label, units]) => `${verbatim(label)} on ${whole(units)}`);
    return `Labels on the axis ${verbatim(axis)}: ${counts.join(", ")}.`;
  });
  return [
    "## The data",
    bullets([
      `${counted(dataset.units, "unit")} of the kind ${dataset.kind}.`,
      `${counted(dataset.clusters, "cluster")} and ${counted(dataset.groups, "group")}.`,
      `${counted(dataset.duplicates, "duplicate")}, and ${counted(dataset.unlabelled, "row")} left out for want of a label.`,
      dataset.raters.length > 0 && `Raters: ${dataset.raters.map(verbatim).join(", ")}.`,
      ...balance,
      ...dataset.notes.map((note) => `Noted on loading: ${verbatim(note)}`),
      `Hash of the dataset as it was loaded: ${verbatim(dataset.hash)}.`,
    ]),
    "judgeproof does not know how the texts were collected, or under what licence. Ask the exporter.",
  ];
}

function collection(evidence: Evidence): string[] {
  const { id, spec, createdAt, registration, earlierAttempts, attemptCount, controls } = evidence;
  const folders = runsOf(evidence).map(({ folder }) => folder);
  return [
    "## The run",
    bullets([
      `${verbatim(spec.name)}, run ${verbatim(id)}, started at ${verbatim(moment(createdAt))}.`,
      `It is ${verbatim(describePurpose(purposeOf(evidence), evidence.dataset.part))}.`,
      registration
        ? `A bar of ${percent(registration.bar)} was registered at ${verbatim(moment(registration.at))}.`
        : "No bar was registered.",
      `${counted(attemptCount ?? earlierAttempts.length, "earlier attempt")} on the same data.`,
      ...controls.map(({ control }, place) => `A ${control.kind} control, in \`${folders[place + 1]}\`.`),
    ]),
  ];
}

function cleaning(checks: ScreenRecord[]): string[] {
  const isMasked = checks.some(({ masked }) => masked > 0);
  return [
    "## What was checked",
    "Only listed fields were copied. The text of providers' errors was left out. These checks then ran on every file:",
    bullets(checks.map(({ check, found, masked }) => `${verbatim(check)}: ${found} found, ${masked} masked.`)),
    isMasked
      ? "Masked text reads █. The judges saw it unmasked. Masking changed no figure and no verdict."
      : "Nothing was masked.",
    "The checks do not look for people's names, postal addresses or telephone numbers.",
  ];
}

const FILES = [
  "## The files",
  bullets([
    "`report.md`, `report.json`: the results.",
    "`spec.json`: the judges, rubric and bar.",
    "`run.json`: the registration, and what each probe found.",
    "`units.jsonl`: the texts and trusted labels.",
    "`judgments/`: each call's raw reply and outcome, in a file per judge, in the order of `run.json`.",
    "`quirks.md`: what each deployment was seen to do, and when.",
    "`manifest.json`: each file's hash, and the record of the checks.",
  ]),
  "To derive every number again, offline: `judgeproof verify FILE`.",
];

/** After Gebru et al., "Datasheets for Datasets". The labels' author comes first, since every figure depends on it. */
function datasheet(evidence: Evidence, report: Report, checks: ScreenRecord[]): string {
  const parts = [authorship(report), composition(evidence), collection(evidence), cleaning(checks), FILES];
  return `${parts.flat().join("\n\n")}\n`;
}

/** The pages for people. Each is derived from the evidence, so `verify` can derive it again. */
export const writeDocuments = (evidence: Evidence, report: Report, checks: ScreenRecord[]): Files =>
  new Map([
    ["datasheet.md", datasheet(evidence, report, checks)],
    ["report.md", renderMarkdown(report)],
    ["quirks.md", quirkLog(evidence)],
  ]);
