import { entry } from "../base/json.ts";
import { givenCluster, idInFile } from "../dataset/clusters.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { axisNameOf, FIELDS, nameKey } from "../dataset/layouts/column-names.ts";
import { raterColumn } from "../dataset/named-raters.ts";
import { ratedAxesOf, ratingsOn } from "../dataset/ratings.ts";
import type { LabelVersion } from "./version.ts";

type Cell = [column: string, value: unknown];

function textCells(unit: LabelledUnit): Cell[] {
  const { group, prompt, context, reference, responses } = unit;
  const ending = (side: number): string => (responses.length > 1 ? `_${"ab"[side]}` : "");
  return [
    ...Object.entries({ id: idInFile(unit), cluster: givenCluster(unit), group, prompt, context, reference }),
    ...responses.flatMap(({ text, model }, side): Cell[] => [
      [`response${ending(side)}`, text],
      [`model${ending(side)}`, model],
    ]),
  ];
}

function labelCells(unit: LabelledUnit, summary: DatasetSummary): Cell[] {
  const field = summary.kind === "pairwise" ? "winner" : "label";
  const column = (name: string, axis: string): string => (axis === "overall" ? name : `${name}.${axis}`);
  const trusted = summary.axes.flatMap((axis): Cell[] => [
    [column(field, axis), entry(unit.labels, axis) ?? null],
    [column("winner_swapped", axis), entry(unit.swappedLabels, axis)],
  ]);
  const rated = ratedAxesOf(summary).flatMap((axis) => {
    const ratings = ratingsOn(unit, axis, summary);
    return summary.raters.map((rater, place): Cell => [raterColumn(rater, axis), ratings[place] ?? null]);
  });
  return [...trusted, ...rated];
}

/** A kept column that has a field's name would be read as that field. */
function keptName(name: string): string {
  const isTaken = FIELDS.some((field) => nameKey(field) === nameKey(name)) || axisNameOf(name);
  return isTaken ? `kept_${name}` : name;
}

/** JSON Lines in the order of the user's file, with the usual column names. It loads again as the same labelled set. */
export function fileOfVersion({ summary, units }: LabelVersion): string {
  const lines = units
    .toSorted((one, other) => one.row - other.row)
    .map((unit) => {
      const kept = Object.entries(unit.kept ?? {}).map(([name, value]): Cell => [keptName(name), value]);
      return `${JSON.stringify(Object.fromEntries([...textCells(unit), ...kept, ...labelCells(unit, summary)]))}\n`;
    });
  return lines.join("");
}
