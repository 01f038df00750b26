import { entry } from "../../base/json.ts";
import type { DatasetSummary } from "../../dataset/dataset.ts";
import type { LabelledUnit } from "../../dataset/label.ts";
import type { Spec } from "../../spec/spec.ts";
import type { Clustered } from "../../stats/clusters.ts";
import type { ErrorRates } from "../../stats/corrected-rate.ts";
import type { GradingPurpose } from "../evidence.ts";
import type { Grading } from "../schema/grading.ts";
import type { WorkReport } from "../schema/judge.ts";
import type { Decision } from "../scoring/decisions.ts";

/** How a judge did on one axis in its qualification. */
export interface AxisErrors {
  axis: string;
  /** Null for pairs, whose errors two rates cannot describe. */
  rates: ErrorRates | null;
  /** How many units had each trusted label with each verdict. */
  counts: { trusted: Decision; judged: Decision; units: number }[];
}

/** What was known of the judge when its grading started. It is copied, so that the qualification can be deleted. */
export interface Qualified {
  /** Its identity. */
  judge: string;
  pass: Grading["pass"];
  /** By the name of each single judge. */
  servedModels: Record<string, string[]>;
  axes: AxisErrors[];
  /** Why those errors cannot be taken to hold for the graded rows, if there is a reason. */
  doubt?: string | undefined;
}

/** All of a row that the figures depend on. It holds no text. */
export interface RowOutline extends Clustered {
  group?: string | undefined;
  model?: string | undefined;
  /** A digest of its prompt, by which it is paired with rows of another grading. */
  topic?: string | undefined;
  /** The judge wrote a response of this row, and a qualification leaves such rows out. */
  isOwnOutput?: true | undefined;
  /** In the order of the spec's axes. Null is a miss. */
  decisions: (Decision | null)[];
}

/** A grading's judgments, reduced to what its result needs. */
export interface Tabulation {
  /** By the unit's index. It is empty when the figures are withheld. */
  rows: RowOutline[];
  withheld: string | null;
  escalated: number;
  members: WorkReport[];
}

/** The trusted labels of a random sample of the graded rows, by the unit's index. */
export type Sample = Map<number, SampledLabels>;

interface SampledLabels extends Pick<LabelledUnit, "labels" | "swappedLabels"> {
  /** The axes on which it was drawn and read, but was skipped or split the raters. */
  unknown?: string[];
}

/** All that a grading's result is derived from. */
export interface GradingEvidence extends Tabulation {
  id: string;
  createdAt: string;
  purpose: GradingPurpose;
  /** Its first judge is the one that graded. */
  spec: Spec;
  dataset: { summary: DatasetSummary; size: number };
  qualified: Qualified;
  sample: Sample;
}

/** The models that served the grading, and that did not serve the qualification. */
export function newModelsIn({ members, qualified }: Pick<GradingEvidence, "members" | "qualified">): string[] {
  return members.flatMap(({ name, servedModels }) => {
    const known = entry(qualified.servedModels, name) ?? [];
    const others = servedModels.map(({ model }) => model).filter((model) => !known.includes(model));
    // A router shows different models to different runs, so it has changed only when none of them is known.
    const isSame = known.length === 0 || (known.length > 1 && others.length < servedModels.length);
    return isSame ? [] : others;
  });
}
