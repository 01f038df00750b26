import { Refusal } from "../../base/refusal.ts";
import type { LabelChange } from "../../labels/labelled-sets.ts";
import { changesSince, labelledSetOf } from "../../labels/labelled-sets.ts";
import { biasesOf } from "../bias/battery.ts";
import type { Evidence } from "../evidence.ts";
import type { Battery } from "../schema/bias.ts";
import type { Comparison } from "../schema/comparison.ts";
import { type Study, sideOf, studyOf } from "../scoring/study.ts";
import { changedLabels } from "../verdict/label-changes.ts";
import { comparePairs, type Side } from "./paired.ts";

interface Named {
  evidence: Evidence;
  judge: string;
}

/** Two judges, of one run or of two, on the units that both scored. */
export function compareJudges(before: Named, after: Named): Comparison {
  const study = studyOf(before.evidence);
  const earlier = open(before, study);
  const later = open(after, after.evidence === before.evidence ? study : studyOf(after.evidence));
  const [paired] = comparePairs([{ before: earlier, after: later }]);
  if (!paired) {
    throw new Refusal(
      "invalid",
      `"${before.judge}" and "${after.judge}" scored no unit with the same id and label on the same axis. ` +
        "Run both on one dataset.",
    );
  }
  const labelChanges = changedLabels(labelChangesBetween(before.evidence, after.evidence), after.evidence.units);
  return { ...paired, labelChanges, battery: { before: earlier.battery, after: later.battery } };
}

function labelChangesBetween(before: Evidence, after: Evidence): LabelChange[] {
  if (before.dataset.hash === after.dataset.hash) return [];
  return changesSince(labelledSetOf(before.dataset, before.units), after.units, after.spec.axes).changes;
}

function open({ evidence, judge: name }: Named, study: Study): Side & { battery: Battery } {
  const judge = study.judges.find((other) => other.name === name);
  if (!judge) {
    const names = study.judges.map((other) => other.name).join(", ");
    throw new Refusal("not-found", `Run ${evidence.id} has no judge "${name}". It has: ${names}.`);
  }
  const { withheld } = judge.main;
  if (withheld) {
    const { verdict, reason } = withheld;
    throw new Refusal(
      "conflict",
      `"${name}" is ${verdict} in run ${evidence.id}, so it has no result to compare. ${reason}`,
    );
  }
  return { ...sideOf(judge, study), battery: biasesOf(judge, study).battery };
}
