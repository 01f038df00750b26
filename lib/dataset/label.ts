import { median } from "simple-statistics";
import { z } from "zod";
import { groupBy } from "../stats/share.ts";
import { type Kind, unitSchema } from "./unit.ts";

export const decisionSchema = z.enum(["a", "b", "tie", "pass", "fail"]);
export const labelSchema = z.union([decisionSchema, z.number()]);
/** Pairwise labels name the dataset's columns, never the slots that a judge saw. */
export type Label = z.infer<typeof labelSchema>;

export const isLabel = (label: Label | null | undefined): label is Label => label !== null && label !== undefined;

/** A score counts as a pass or a fail. */
export const decisionsIn = (kind: Kind): z.infer<typeof decisionSchema>[] =>
  kind === "pairwise" ? ["a", "b", "tie"] : ["pass", "fail"];

/** A unit together with its labels, as a row of a file has them. Storage keeps the two apart. */
export const labelledUnitSchema = unitSchema.extend({
  /** The trusted labels, by axis. A unit may lack a label on some axes. */
  labels: z.record(z.string(), labelSchema),
  /** By axis: the trusted pick when the pair was shown the other way round. */
  swappedLabels: z.record(z.string(), labelSchema).optional(),
  /** Each rater's label on the first axis that they labelled, in the order of the dataset's `raters`; null for none. */
  raters: z.array(labelSchema.nullable()).optional(),
  /** The same for the other axes that they labelled. */
  otherRatings: z.record(z.string(), z.array(labelSchema.nullable())).optional(),
});
export type LabelledUnit = z.infer<typeof labelledUnitSchema>;

export const hasLabel = ({ labels }: LabelledUnit): boolean => Object.keys(labels).length > 0;

/** Undefined when the unit has no label on that axis. A trusted pick that changes with the order is a tie. */
export function trustedLabel(
  { labels, swappedLabels = {} }: Pick<LabelledUnit, "labels" | "swappedLabels">,
  axis: string,
): Label | undefined {
  if (!Object.hasOwn(labels, axis)) return undefined;
  return Object.hasOwn(swappedLabels, axis) && swappedLabels[axis] !== labels[axis] ? "tie" : labels[axis];
}

/** A pair's label once its responses have changed places. */
export const mirrored = <T extends Label | null>(label: T): T | "a" | "b" =>
  label === "a" ? "b" : label === "b" ? "a" : label;

/**
 * The label that raters settle on: the one that most of them gave, or for scores the median. It is undefined when
 * nobody gave a label, and when the vote is evenly split. A rater who gave no label has no vote.
 */
export function majorityLabel(ratings: readonly (Label | null | undefined)[]): Label | undefined {
  const given = ratings.filter(isLabel);
  if (given.length === 0) return undefined;
  if (given.every((label) => typeof label === "number")) return median(given);
  const [most, next] = [...groupBy(given, String).values()].sort((one, other) => other.length - one.length);
  return most?.length === next?.length ? undefined : most?.[0];
}
