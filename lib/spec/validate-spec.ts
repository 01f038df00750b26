import { type Problem, Refusal } from "../base/refusal.ts";
import type { Settings } from "../base/settings.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { JudgeSpec } from "../judge/judge.ts";
import { patternProblems } from "../judge/reply/patterns.ts";
import { resolveConnection } from "../model/connection.ts";
import type { Spec } from "./spec.ts";
import { decidingAxes } from "./spec.ts";

/** A field, whether it is wrong, and why. */
type Rule = [field: string, broken: unknown, message: string];

const broken = (rules: Rule[]): Problem[] =>
  rules.flatMap(([field, wrong, message]) => (wrong ? { field, message } : []));

const placedJudges = ({ reference, judges }: Spec): [string, JudgeSpec][] => [
  ...(reference ? [["reference", reference] as [string, JudgeSpec]] : []),
  ...judges.map((judge, index): [string, JudgeSpec] => [`judges.${index}`, judge]),
];

function taskRules(spec: Spec, { kind, axes, scale, raters }: DatasetSummary): Rule[] {
  const { passMark, bar } = spec;
  return [
    ...spec.axes.flatMap((axis, index): Rule[] => [
      [`axes.${index}`, !axes.includes(axis), `the dataset has no labels for "${axis}". It has: ${axes.join(", ")}`],
      [`axes.${index}`, spec.axes.indexOf(axis) < index, `"${axis}" is listed twice`],
      [`axes.${index}`, axis === "rationale", "is the key of the judge's reason. Rename the axis"],
      [`axes.${index}`, axis === "__proto__", "cannot be a key of the judge's reply. Rename the axis"],
    ]),
    ...Object.keys(spec.criteria ?? {}).map(
      (axis): Rule => [`criteria.${axis}`, !spec.axes.includes(axis), "is not one of the spec's axes"],
    ),
    ...(spec.decides ?? []).map(
      (axis, index): Rule => [`decides.${index}`, !spec.axes.includes(axis), "is not one of the spec's axes"],
    ),
    ["passMark", scale && passMark === undefined, "is needed for scores: the lowest score that counts as a pass"],
    ["passMark", !scale && passMark !== undefined, `is for scores, and this dataset is ${kind}`],
    [
      "passMark",
      scale && passMark !== undefined && (passMark <= scale.min || passMark > scale.max),
      `must be above ${scale?.min} and at most ${scale?.max}`,
    ],
    [
      "bar.ofCeiling",
      typeof bar !== "number" && !spec.reference && raters.length < 2,
      "needs a ceiling. Name the labels' author as `reference`, or two raters' columns as `dataset.raters`",
    ],
    [
      "bar.ofCeiling",
      typeof bar !== "number" &&
        !spec.reference &&
        raters.length >= 2 &&
        decidingAxes(spec).some((axis) => axis !== axes[0]),
      `needs a ceiling for each deciding axis, and the raters labelled only "${axes[0]}". Give a number, or name a \`reference\``,
    ],
  ];
}

function judgeRules(judge: JudgeSpec, spec: Spec, { kind, kept }: DatasetSummary): Rule[] {
  const { recorded, patterns, deployment, parameters } = judge;
  const unkept = [recorded?.column, recorded?.swapped].find((column) => column && !kept.includes(column));
  return [
    ["deployment", !deployment && !recorded, "is needed, unless the judge is `recorded`"],
    ["recorded", deployment && recorded, "cannot go with a deployment: a judge is called or recorded"],
    ["recorded", unkept, `the dataset has no spare column "${unkept}". Name it in the dataset's \`keep\` option`],
    ["recorded.swapped", recorded?.swapped && kind !== "pairwise", "is for pairs only"],
    ["recorded", recorded?.holds === "verdicts" && spec.axes.length > 1, "verdicts hold one axis, and there are more"],
    ["patterns", patterns && spec.axes.length > 1, "read one axis, and there are more"],
    [
      "parameters.responseFormat",
      patterns && (parameters?.responseFormat ?? "text") !== "text",
      "must be text with patterns",
    ],
    ["price", deployment && spec.budget?.money && !judge.price, "is needed for a budget in money"],
    ...(patterns ? patternProblems(patterns, kind) : []).map((message): Rule => ["patterns", true, message]),
  ];
}

/** What the schema cannot see: whether the spec's parts fit each other and the dataset. Lists every problem. */
export function validateSpec(spec: Spec, dataset: DatasetSummary): void {
  const judges = placedJudges(spec);
  const problems = broken([
    ...taskRules(spec, dataset),
    ["budget", spec.budget && Object.keys(spec.budget).length === 0, "needs `tokens` or `money`"],
    ...judges.flatMap(([place, judge], index): Rule[] => [
      [`${place}.name`, judges.findIndex(([, { name }]) => name === judge.name) < index, "is another judge's name"],
      ...judgeRules(judge, spec, dataset).map(([field, ...rest]): Rule => [`${place}.${field}`, ...rest]),
    ]),
  ]);
  if (problems.length > 0) throw new Refusal("invalid", "The spec cannot be run as it stands.", problems);
}

export function validateConnections(spec: Spec, settings: Settings): void {
  for (const [, judge] of placedJudges(spec)) if (judge.deployment) resolveConnection(settings, judge.connection);
}
