import { isLabelledFor } from "../analysis/scoring/decisions.ts";
import { unitsOf } from "../analysis/scoring/score-judge.ts";
import { digest } from "../base/digest.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { trustedLabel } from "../dataset/label.ts";
import type { CalledJudge } from "../judge/judge.ts";
import type { Spec } from "../spec/spec.ts";
import { decidingAxes } from "../spec/spec.ts";
import { groupBy } from "../stats/share.ts";

/**
 * A name for the exact task on which a judge was measured: the units as it was shown them, their labels on the deciding
 * axes, their clusters and their groups. The order of the rows, their ids and the clusters' names are no part of it.
 */
export function taskOf(judge: CalledJudge, spec: Spec, dataset: DatasetSummary, units: LabelledUnit[]): string {
  const axes = decidingAxes(spec).toSorted();
  const rows = unitsOf({ dataset, units })
    .filter((unit) => isLabelledFor(spec, unit))
    .map((unit) => {
      const labels = axes.map((axis) => trustedLabel(unit, axis));
      return { cluster: unit.cluster, key: digest([judge.template.for(unit, 0).messages, labels, unit.group]) };
    });
  const clusters = Array.from(groupBy(rows, (row) => row.cluster ?? row).values(), (members) =>
    members
      .map(({ key }) => key)
      .sort()
      .join(),
  );
  return digest([clusters.sort(), axes, dataset.scale, spec.passMark]);
}
