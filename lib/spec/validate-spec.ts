import { Refusal } from "../base/refusal.ts";
import type { Settings } from "../base/settings.ts";
import { listed, quoted } from "../base/wording.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import { refuseIfUnlabelled } from "../dataset/dataset.ts";
import { ratedAxesOf } from "../dataset/ratings.ts";
import { findColumn, isField, isPromptOrResponse } from "../judge/columns.ts";
import type { JudgeSpec } from "../judge/judge.ts";
import { messageProblems, strayPlaceholder } from "../judge/messages.ts";
import { patternProblems } from "../judge/reply/patterns.ts";
import { verdictProblems } from "../judge/reply/verdict-paths.ts";
import { resolveConnection } from "../model/connection.ts";
import type { Spec } from "./spec.ts";
import { decidingAxes, isReference, judgeSpecsOf } from "./spec.ts";

/** A field, whether it is wrong, and why. */
type Rule = [field: string, broken: unknown, message: string];

const each = (field: string, problems: string[] = []): Rule[] => problems.map((message) => [field, true, message]);

function refuseIfBroken(refusal: string, rules: Rule[]): void {
  const problems = rules.flatMap(([field, broken, message]) => (broken ? { field, message } : []));
  if (problems.length > 0) throw new Refusal("invalid", refusal, problems);
}

const placedJudges = ({ reference, judges }: Spec): [string, JudgeSpec][] => [
  ...(reference ? [["reference", reference] as [string, JudgeSpec]] : []),
  ...judges.map((judge, index): [string, JudgeSpec] => [`judges.${index}`, judge]),
];

function taskRules(spec: Spec, dataset: DatasetSummary): Rule[] {
  const { kind, axes, scale, raters } = dataset;
  const rated = ratedAxesOf(dataset);
  const { passMark, lowerIsBetter, bar } = spec;
  const needsRaters = typeof bar !== "number" && !spec.reference;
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
    ["passMark", scale && passMark === undefined, "is needed for scores: the worst score that counts as a pass"],
    ["passMark", !scale && passMark !== undefined, `is for scores, and this dataset is ${kind}`],
    ["lowerIsBetter", !scale && lowerIsBetter, `is for scores, and this dataset is ${kind}`],
    [
      "passMark",
      scale && passMark !== undefined && !lowerIsBetter && (passMark <= scale.min || passMark > scale.max),
      `must be above ${scale?.min} and at most ${scale?.max}`,
    ],
    [
      "passMark",
      scale && passMark !== undefined && lowerIsBetter && (passMark < scale.min || passMark >= scale.max),
      `must be at least ${scale?.min} and below ${scale?.max}`,
    ],
    [
      "bar.ofCeiling",
      needsRaters && raters.length < 2,
      "needs a ceiling. Name the labels' author as `reference`, or two raters' columns as `dataset.raters`",
    ],
    [
      "bar.ofCeiling",
      needsRaters && raters.length >= 2 && decidingAxes(spec).some((axis) => !rated.includes(axis)),
      `needs a ceiling for each deciding axis, and the raters labelled only ${listed(rated.map(quoted))}. Give a number, or name a \`reference\``,
    ],
  ];
}

function placeholderRule(field: string, text: string | undefined, dataset: DatasetSummary): Rule {
  const found = text && strayPlaceholder(text, dataset);
  const advice = "To have it filled, give the judge `messages`, with each placeholder in double braces";
  return [field, found, `holds the placeholder ${found}, which would be sent unfilled. ${advice}`];
}

function showRule(name: string, index: number, dataset: DatasetSummary): Rule {
  const found = findColumn(name, dataset);
  if ("problem" in found) return [`show.${index}`, true, `"${name}" ${found.problem}`];
  const isUsual = isPromptOrResponse(found) || isField(found, "context", "reference");
  return [`show.${index}`, isUsual, `"${name}" is the ${found.name}, which has its own place in the request`];
}

/** The spec's rubric, criteria and further columns go only to the judges that get the default request. */
function defaultRequestRules(spec: Spec, dataset: DatasetSummary): Rule[] {
  const { rubric, criteria = {}, show = [] } = spec;
  const judges = judgeSpecsOf(spec).filter(({ deployment, messages }) => deployment && !messages);
  if (judges.length === 0) return [];
  return [
    placeholderRule("rubric", judges.some((judge) => !judge.rubric) ? rubric : undefined, dataset),
    ...Object.entries(criteria).map(([axis, text]) => placeholderRule(`criteria.${axis}`, text, dataset)),
    ...show.map((name, index) => showRule(name, index, dataset)),
  ];
}

function requestRules(judge: JudgeSpec, spec: Spec, dataset: DatasetSummary): Rule[] {
  const { messages, rubric, verdict, patterns, reasonFirst, recorded, parameters = {} } = judge;
  return [
    ["rubric", messages && rubric, "cannot go with `messages`, which are the judge's whole prompt"],
    placeholderRule("rubric", recorded || messages ? undefined : rubric, dataset),
    ["messages", messages && recorded, "cannot go with `recorded`: a recorded judge is sent nothing"],
    ...each("messages", messages && messageProblems(messages, dataset)),
    ["verdict", verdict && patterns, "cannot go with `patterns`: a reply is read in one way"],
    ["verdict", verdict && recorded?.holds === "verdicts", "reads replies, and the recorded column holds verdicts"],
    [
      "verdict",
      verdict && !recorded && !messages && !rubric && !spec.rubric,
      "needs `messages` or a `rubric` that asks for that reply",
    ],
    ...each("verdict", verdict && verdictProblems(verdict, spec.axes, dataset.kind)),
    [
      "reasonFirst",
      reasonFirst && (messages || verdict || patterns || recorded),
      "is for the default reply format. Ask for the reasoning in your own prompt",
    ],
    [
      "parameters.responseFormat",
      (messages || verdict) && parameters.responseFormat === "json_schema",
      "has no schema to send. Give your own as `response_format`",
    ],
    [
      "parameters.responseFormat",
      parameters.responseFormat && parameters.response_format,
      "cannot go with `response_format`: keep one",
    ],
  ];
}

function judgeRules(judge: JudgeSpec, spec: Spec, { kind, kept }: DatasetSummary): Rule[] {
  const { recorded, patterns, deployment, parameters } = judge;
  const unkept = [recorded?.column, recorded?.swapped].find((column) => column && !kept.includes(column));
  return [
    ["deployment", !deployment && !recorded, "is needed, unless the judge is `recorded`, a `vote` or a `cascade`"],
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
    ...each("patterns", patterns && patternProblems(patterns, kind)),
  ];
}

function panelRules(panel: JudgeSpec, spec: Spec, { kind }: DatasetSummary): Rule[] {
  const rule = panel.vote ? "vote" : "cascade";
  const names = panel[rule] ?? [];
  const others = Object.entries(panel).filter(([key, value]) => value !== undefined && key !== "name" && key !== rule);
  return [
    [rule, isReference(panel, spec), "is for a candidate. The reference must be one judge"],
    ...others.map(([key]): Rule => [key, true, `cannot go with \`${rule}\`. Give it to the members`]),
    ...names.flatMap((name, index): Rule[] => {
      const member = spec.judges.find((judge) => judge.name === name);
      const field = `${rule}.${index}`;
      return [
        [field, !member, `"${name}" is not the name of another of the spec's \`judges\``],
        [field, names.indexOf(name) < index, `"${name}" is listed twice`],
        [
          field,
          member?.cascade || (member?.vote && rule === "vote"),
          `"${name}" is a panel. Only a cascade can hold one, and only a vote`,
        ],
        [
          field,
          kind === "pairwise" && member?.recorded && !member.recorded.swapped,
          `"${name}" has one order only. A panel needs both`,
        ],
      ];
    }),
  ];
}

function rulesFor(judge: JudgeSpec, spec: Spec, dataset: DatasetSummary): Rule[] {
  if (judge.vote || judge.cascade) return panelRules(judge, spec, dataset);
  return [...judgeRules(judge, spec, dataset), ...requestRules(judge, spec, dataset)];
}

/** What the schema cannot see: whether the spec's parts fit each other and the dataset. Lists every problem. */
export function validateSpec(spec: Spec, dataset: DatasetSummary): void {
  refuseIfUnlabelled(dataset);
  const judges = placedJudges(spec);
  refuseIfBroken("The spec cannot be run as it stands.", [
    ...taskRules(spec, dataset),
    ...defaultRequestRules(spec, dataset),
    ["budget", spec.budget && Object.keys(spec.budget).length === 0, "needs `tokens` or `money`"],
    ...judges.flatMap(([place, judge], index): Rule[] => [
      [`${place}.name`, judges.findIndex(([, { name }]) => name === judge.name) < index, "is another judge's name"],
      ...rulesFor(judge, spec, dataset).map(([field, ...rest]): Rule => [`${place}.${field}`, ...rest]),
    ]),
  ]);
}

/** Whether an edited rubric can be tried on a spec's judges in place of their own. */
export function validateTrialRubric(rubric: string, spec: Spec, dataset: DatasetSummary): void {
  const advice = "To try an edit, run a spec with it and compare the two runs";
  const cause = spec.judges.length > 1 ? "is a panel" : "has its own `messages`";
  const rule: Rule =
    spec.judges.length > 1 || spec.judges.some(({ messages }) => messages)
      ? ["rubric", true, `would not be sent, because this judge ${cause}. ${advice}`]
      : placeholderRule("rubric", rubric, dataset);
  refuseIfBroken("The edited rubric cannot be tried.", [rule]);
}

export function validateConnections(spec: Spec, settings: Settings): void {
  for (const judge of judgeSpecsOf(spec)) if (judge.deployment) resolveConnection(settings, judge.connection);
}
