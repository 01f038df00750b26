import { Refusal } from "../../base/refusal.ts";
import { listed, printable } from "../../base/wording.ts";
import type { DatasetSummary } from "../../dataset/dataset.ts";
import type { Kind } from "../../dataset/unit.ts";
import { type JudgeSpec, judgeSpecSchema } from "../../judge/judge.ts";
import { placeholdersIn } from "../../judge/messages.ts";
import { afterThinking } from "../../judge/reply/thinking.ts";
import { DEFAULT_RUBRICS } from "../../judge/request.ts";
import type { Spec } from "../../spec/spec.ts";
import { validateSpec } from "../../spec/validate-spec.ts";

/** The text that a writer rewrites: a judge's rubric, or the first system message of its own `messages`. */
export function rubricOf({ deployment, messages, rubric }: JudgeSpec, spec: Spec, kind: Kind): string | undefined {
  if (!deployment) return undefined;
  if (messages) return messages.find(({ role }) => role === "system")?.content;
  return rubric ?? spec.rubric ?? DEFAULT_RUBRICS[kind];
}

/** The rubric goes on the judge and not on the spec, where it would change the reference judge too. */
export function withRubric(judge: JudgeSpec, rubric: string): JudgeSpec {
  if (!judge.messages) return { ...judge, rubric };
  const place = judge.messages.findIndex(({ role }) => role === "system");
  return { ...judge, messages: judge.messages.with(place, { role: "system", content: rubric }) };
}

const WRAPPERS = [/^```\w*\n(?!.*\n```.*\n```)(.*)\n```$/s, /^<rubric>(.*)<\/rubric>$/s];

/** The rubric in a writer's reply. It keeps nothing that copying it from a terminal into a spec could change. */
export function rubricIn(reply: string): string {
  let text = afterThinking(reply).replace(/\r\n/g, "\n");
  for (const wrapper of WRAPPERS) text = text.replace(wrapper, "$1").trim();
  return text
    .split("\n")
    .map((line) => printable(line).trimEnd())
    .join("\n");
}

/** Why a draft cannot be tried in place of a judge's rubric, if there is a reason. */
export function faultIn(draft: string, judge: JudgeSpec, spec: Spec, dataset: DatasetSummary): string | undefined {
  if (draft === "") return "The writer's reply was empty.";
  if (judge.messages) {
    const [before, after] = [placeholdersIn(rubricOf(judge, spec, dataset.kind) ?? ""), placeholdersIn(draft)];
    const inBraces = (names: string[]): string => listed(names.map((name) => `{{${name}}}`));
    const lost = before.filter((name) => !after.includes(name));
    if (lost.length > 0) return `The draft lost ${inBraces(lost)}.`;
    const added = after.filter((name) => !before.includes(name));
    if (added.length > 0) return `The draft added ${inBraces(added)}.`;
  }
  const drafted = withRubric(judge, draft);
  if (!judgeSpecSchema.safeParse(drafted).success) return "The draft is too long.";
  try {
    validateSpec({ ...spec, judges: [drafted] }, dataset);
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `The draft cannot be sent: ${error.problems[0]?.message}.`;
  }
}

function sentencesIn(text: string): string[] {
  const segments = new Intl.Segmenter(undefined, { granularity: "sentence" }).segment(text);
  return Array.from(segments, ({ segment }) => segment.trim()).filter((sentence) => sentence !== "");
}

/** The sentences that only one of two rubrics has, in their order. */
export function changedSentences(before: string, after: string): { removed: string[]; added: string[] } {
  const [old, drafted] = [new Set(sentencesIn(before)), new Set(sentencesIn(after))];
  return {
    removed: [...old].filter((sentence) => !drafted.has(sentence)),
    added: [...drafted].filter((sentence) => !old.has(sentence)),
  };
}
