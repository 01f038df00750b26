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
  /** Each rater's label, in the order of the dataset's `raters`; null where one gave none. */
  raters: z.array(labelSchema.nullable()).optional(),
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
