import { isLabelledFor } from "../analysis/scoring/decisions.ts";
import { unitsOf } from "../analysis/scoring/score-judge.ts";
import { digest } from "../base/digest.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { trustedLabel } from "../dataset/label.ts";
import type { Dataset } from "../dataset/stored.ts";
import type { CalledJudge, Judge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import { singlesIn } from "../judge/panel.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import type { Spec } from "../spec/spec.ts";
import { decidingAxes } from "../spec/spec.ts";
import { groupBy } from "../stats/share.ts";
import type { Store } from "../store/store.ts";

/**
 * A name for the exact task on which a judge was measured: the units as it was shown them, their labels on the deciding
 * axes, their clusters and their groups. The order of the rows, their ids and the clusters' names are no part of it.
 */
function taskOf(judge: CalledJudge, spec: Spec, dataset: DatasetSummary, units: LabelledUnit[]): string {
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

/** Gives each judge's task on this dataset. Judges with one request share it, and a panel's is made of its members'. */
export function tasksOn(store: Store, spec: Spec, dataset: Dataset): (judge: Judge) => Promise<string> {
  let reading: Promise<LabelledUnit[]> | undefined;
  const byRequest = new Map<string, string>();
  return async (judge) => {
    reading ??= labelledUnits(store, dataset);
    const units = await reading;
    const tasks = singlesIn(judge)
      .filter(isCalled)
      .map((single) => {
        const task = byRequest.get(single.template.version) ?? taskOf(single, spec, dataset.summary, units);
        byRequest.set(single.template.version, task);
        return task;
      });
    return judge.kind === "panel" ? digest(tasks.sort()) : tasks.join();
  };
}
