import { counted, percent } from "../../base/wording.ts";
import type { DatasetSummary } from "../../dataset/dataset.ts";

const pairs = (record: Record<string, string | number>, between: string): string =>
  Object.entries(record)
    .map((entry) => entry.join(between))
    .join(", ");

/** What loading understood, for the user to check before credits are spent on a misreading. */
export function describeDataset(name: string, summary: DatasetSummary): string {
  const { kind, shape, units, columns, balance, clusters, groups, duplicates, unlabelled, longerWins, notes } = summary;
  const used = Object.entries(columns).map(([field, column]) => (field === column ? field : `${field} ← ${column}`));
  const counts = [
    counted(clusters, "cluster"),
    counted(groups, "group"),
    counted(duplicates, "duplicate"),
    counted(unlabelled, "unlabelled row"),
  ];
  const noun = `${kind === "passfail" ? "pass/fail" : kind} unit`;
  const found = `columns: ${used.join(", ")}`;
  if (units === 0)
    return [`${name}: ${counted(unlabelled, "unlabelled row")} (${shape})`, found, ...notes].join("\n  ");
  return [
    `${name}: ${counted(units, noun)} (${shape})`,
    found,
    ...Object.entries(balance).map(([axis, labels]) => `labels on ${axis}: ${pairs(labels, " × ")}`),
    counts.join(", ") + (longerWins === null ? "" : `; the longer response wins ${percent(longerWins)}`),
    ...notes,
  ].join("\n  ");
}
