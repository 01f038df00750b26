import { digest, sha256 } from "../base/digest.ts";
import { LIMITS, MB } from "../base/limits.ts";
import { Refusal } from "../base/refusal.ts";
import { total } from "../stats/share.ts";
import { arrange } from "./arrange.ts";
import { clustersOf, likenessOf } from "./clusters.ts";
import { type DatasetOptions, type DatasetSummary, lacksPrompts } from "./dataset.ts";
import { readTable } from "./formats/read-table.ts";
import type { LabelledUnit } from "./label.ts";
import { isArchiveFile, readArchives } from "./layouts/archives.ts";
import { columnsFor } from "./layouts/column-names.ts";
import { recogniseShape } from "./layouts/known-shapes.ts";
import type { Source } from "./layouts/shape.ts";
import { columnsWithPaths } from "./paths.ts";
import { readUnits } from "./read-units.ts";
import { summarise } from "./summary.ts";
import { type DatasetFile, tooLarge } from "./table.ts";

export interface LoadedDataset {
  summary: DatasetSummary;
  /** The rows that have a label, in the order in which they are judged. */
  units: LabelledUnit[];
  /** The rows that have none yet. */
  unlabelled: LabelledUnit[];
}

/** The options with which another dataset was read, as far as this table has the columns that they name. */
function optionsLike({ table, shape }: Source, like: DatasetSummary, given: DatasetOptions): DatasetOptions {
  const taken = Object.values(given.columns ?? {});
  const present = shape ? [] : columnsWithPaths(table, [...Object.values(like.columns), ...like.kept]);
  const isFree = (column: string): boolean => present.includes(column) && !taken.includes(column);
  const columns = Object.entries(like.columns).filter(
    ([field, column]) => isFree(column) && !/chosen|rejected/.test(field),
  );
  // Other columns must not be taken for a sign that the prompt's was missed.
  const hasNoPrompt = lacksPrompts(like) && columnsFor("prompt", table.columns).length === 0;
  return {
    scale: like.scale ?? undefined,
    labels: like.spellings,
    keep: like.kept.filter(isFree),
    columns: {
      ...Object.fromEntries(columns),
      ...(like.independent && { cluster: "" }),
      ...(hasNoPrompt && { prompt: "" }),
    },
  };
}

/** Reads one file, or the files of the study's archives. */
export async function loadDataset(
  files: DatasetFile[],
  options: DatasetOptions,
  like?: DatasetSummary,
): Promise<LoadedDataset> {
  return datasetIn(await readSource(files, options), options, like);
}

/** Where the options say nothing, the source is read in the same way as the dataset `like` was. */
export function datasetIn(source: Source, options: DatasetOptions, like?: DatasetSummary): LoadedDataset {
  const usual = like ? optionsLike(source, like, options) : {};
  const settled = {
    ...options,
    scale: options.scale ?? source.options?.scale ?? usual.scale,
    columns: { ...usual.columns, ...source.options?.columns, ...options.columns },
    labels: options.labels ?? source.options?.labels ?? usual.labels,
    keep: options.keep ?? usual.keep,
  };
  const reading = readUnits(source.table, settled);
  const arranged = arrange(reading.units);
  const clusters = clustersOf(arranged.units.map(likenessOf), reading.layout.fields.cluster);
  for (const [place, unit] of arranged.units.entries()) Object.assign(unit, clusters[place]);
  // They are arranged apart, so that a row with no label changes nothing about those that have one.
  const takenIds = arranged.units.map(({ id }) => id);
  const unlabelled = arrange(reading.unlabelled, takenIds).units;
  return { summary: summarise(source, reading, arranged, settled), units: arranged.units, unlabelled };
}

/** The files as one table. A unit's `row` is an index into its rows. */
export async function readSource(files: DatasetFile[], options: DatasetOptions): Promise<Source> {
  const size = total(files, ({ bytes }) => bytes.length);
  if (size > LIMITS.datasetBytes) throw tooLarge(`is over ${LIMITS.datasetBytes / MB} MB`);

  const [only, ...others] = files;
  if (only && others.length === 0) {
    const table = await readTable(only, options);
    // Half an archive is told what it lacks; an ordinary dataset may happen to have the same name.
    const isHalfArchive = isArchiveFile(only) && table.columns.includes("lane") && table.columns.includes("beat");
    if (!isHalfArchive) return recogniseShape(table, options);
  }
  const parts = files.filter(isArchiveFile);
  if (parts.length > 0) return readArchives(parts);
  throw new Refusal("invalid", "A dataset is one file, or folders that each hold transcripts.json and verdicts.json.");
}

/** Names the files and the sheet of a source, so that the same one can be recognised later. */
export function sourceDigest(files: DatasetFile[], { sheet }: DatasetOptions): string {
  return digest([sheet, files.map(({ bytes }) => sha256(bytes))]);
}
