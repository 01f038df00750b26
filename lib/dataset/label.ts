import { z } from "zod";
import { unitSchema } from "./unit.ts";

export const labelSchema = z.union([z.enum(["a", "b", "tie", "pass", "fail"]), z.number()]);
/** Pairwise labels name the dataset's columns, never the slots that a judge saw. */
export type Label = z.infer<typeof labelSchema>;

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
