// A holdout is a dataset of its own, and so are the open units. A run is given one of the two, so no report, export,
// control or monitor has to remember to leave the other out.

import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { counted } from "../base/wording.ts";
import { withClusters } from "../dataset/clusters.ts";
import type { DatasetSummary, PartName } from "../dataset/dataset.ts";
import { splitUnits } from "../dataset/holdout.ts";
import { hasLabel, type LabelledUnit } from "../dataset/label.ts";
import { type Dataset, datasetsIn } from "../dataset/stored.ts";
import { summaryOfSome } from "../dataset/summary.ts";
import type { Services } from "../host/services.ts";
import type { Store } from "../store/store.ts";
import { saveDataset, unitsWithLabels } from "./labelled-dataset.ts";

export interface PartContent {
  summary: DatasetSummary;
  units: LabelledUnit[];
}

const partId = ({ id, labels }: Dataset, share: number, name: PartName): string => digest([id, labels, share, name]);

/** The labelled units of a dataset in two parts, either of which may be empty. Nothing is stored. */
export async function split(store: Store, whole: Dataset, share: number): Promise<Record<PartName, PartContent>> {
  const { summary } = whole;
  const rows = await unitsWithLabels(store, whole);
  const stored = rows.filter(hasLabel);
  const all = summary.clustersFound ? stored : withClusters(stored, summary.columns.cluster);
  const units = splitUnits(all, summary, share);
  const onlyRated = rows.filter((unit) => !hasLabel(unit) && unit.raters);
  const rated = splitUnits(onlyRated, summary, share);
  const summaries = {
    open: summaryOfSome(summary, units.open, rated.open),
    holdout: summaryOfSome(summary, units.holdout, rated.holdout),
  };

  function contentOf(name: PartName, otherName: PartName): PartContent {
    const other = {
      id: partId(whole, share, otherName),
      hash: summaries[otherName].hash,
      units: units[otherName].length,
    };
    const note =
      `These are the ${name === "open" ? "open" : "held-out"} units of a file with ${counted(all.length, "labelled unit")}.` +
      (summary.notes.length > 0 ? " The other notes are about the whole file." : "");
    const part = { name, share, of: whole.id, other };
    return { summary: { ...summaries[name], notes: [note, ...summary.notes], part }, units: units[name] };
  }
  return { open: contentOf("open", "holdout"), holdout: contentOf("holdout", "open") };
}

async function saveParts(services: Services, whole: Dataset, share: number): Promise<void> {
  const { open, holdout } = await split(services.store, whole, share);
  if (open.units.length === 0 || holdout.units.length === 0) {
    const clusters = whole.summary.clusters ? ` in ${counted(whole.summary.clusters, "cluster")}` : "";
    const message =
      `would set ${open.units.length === 0 ? "all" : "none"} of the ${counted(whole.summary.units, "unit")}${clusters} ` +
      "aside, since a cluster is never divided. Label more, or choose another share";
    throw new Refusal("invalid", "The dataset cannot be split.", [{ field: "holdout", message }]);
  }
  // The open part goes last, so whoever finds it finds the holdout too.
  await saveDataset(services, partId(whole, share, "holdout"), holdout.summary, holdout.units);
  await saveDataset(services, partId(whole, share, "open"), open.summary, open.units);
}

/** One part of a dataset. Both are stored when either is first needed. */
export async function partOf(services: Services, whole: Dataset, share: number, name: PartName): Promise<Dataset> {
  const datasets = datasetsIn(services.store);
  if (!(await datasets.find(partId(whole, share, "open")))) await saveParts(services, whole, share);
  return datasets.get(partId(whole, share, name));
}

/** The holdout of an open part, and the other way round. Undefined for a whole dataset. */
export async function otherPartOf(store: Store, { summary: { part } }: Dataset): Promise<Dataset | undefined> {
  return part && datasetsIn(store).get(part.other.id);
}
