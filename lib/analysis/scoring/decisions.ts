import { entry } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import { type Label, type LabelledUnit, trustedLabel } from "../../dataset/label.ts";
import type { Answer } from "../../judge/judgment.ts";
import type { Spec } from "../../spec/spec.ts";
import { decidingAxes } from "../../spec/spec.ts";

/** What a judge or a label makes of a unit, once its orders are put together. A score is a pass or a fail. */
export type Decision = Exclude<Label, number>;

export function passMarkOf(spec: Spec): number {
  if (spec.passMark !== undefined) return spec.passMark;
  throw new Refusal("invalid", "Scores need a pass mark.", [
    { field: "passMark", message: "Give the worst score that counts as a pass." },
  ]);
}

export function decisionOf(label: Label, spec: Spec): Decision {
  if (typeof label !== "number") return label;
  const passes = spec.lowerIsBetter ? label <= passMarkOf(spec) : label >= passMarkOf(spec);
  return passes ? "pass" : "fail";
}

/** Undefined when the unit has no label on that axis. */
export function trustedDecision(
  unit: Pick<LabelledUnit, "labels" | "swappedLabels">,
  axis: string,
  spec: Spec,
): Decision | undefined {
  const label = trustedLabel(unit, axis);
  return label === undefined ? undefined : decisionOf(label, spec);
}

/** An answer in the dataset's terms: a slot becomes the response that stood in it. */
export function pickOf(answer: Answer, order: number): Label {
  if (answer !== "A" && answer !== "B") return answer;
  return (answer === "A") === (order === 0) ? "a" : "b";
}

/** `answers` is by order. Orders that name different responses are a tie. */
export function judgedDecision(answers: readonly Answer[], spec: Spec): Decision {
  const [first = "tie", second = first] = answers.map(pickOf);
  return first === second ? decisionOf(first, spec) : "tie";
}

/** A run asks its judges about the units that have a label on at least one deciding axis. */
export const isLabelledFor = (spec: Spec, { labels }: Pick<LabelledUnit, "labels">): boolean =>
  decidingAxes(spec).some((axis) => entry(labels, axis) !== undefined);
