import { counted, listed, percent } from "../../base/wording.ts";
import type { DatasetSummary } from "../../dataset/dataset.ts";
import type { Mapping } from "../../dataset/layouts/find-mapping.ts";
import { joinedEntries } from "../../report/view/names.ts";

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
    ...Object.entries(balance).map(([axis, labels]) => `labels on ${axis}: ${joinedEntries(labels, " × ")}`),
    counts.join(", ") + (longerWins === null ? "" : `; the longer response wins ${percent(longerWins)}`),
    ...notes,
  ].join("\n  ");
}

const MOST_PATHS = 30;

/** The paths of a nested file with an example each, so that the user can check the guesses and correct them. */
export function describeMapping({ columns, recorded, paths }: Mapping): string {
  const uses = [...Object.entries(columns), ...recorded.map(({ name, column }) => [`recorded judge ${name}`, column])];
  const lines = paths
    .map(({ path, example }) => {
      const fields = uses
        .filter(([, column]) => column === path || column === `${path}.0`)
        .map(([field = ""]) => field);
      return {
        isUsed: fields.length > 0,
        text: `${fields.length > 0 ? `${listed(fields)} ← ` : ""}${path}: ${example}`,
      };
    })
    .sort((one, other) => Number(other.isUsed) - Number(one.isUsed))
    .map(({ text }) => text);
  const rest = lines.length > MOST_PATHS ? [`and ${counted(lines.length - MOST_PATHS, "other path")}`] : [];
  const heading = "The file has these paths. Those with an arrow are guesses, so check them in the spec.";
  return [heading, ...lines.slice(0, MOST_PATHS), ...rest].join("\n  ");
}
