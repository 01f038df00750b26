import { byCodeUnit, sha256 } from "../base/digest.ts";
import { countBy, groupBy } from "../stats/share.ts";
import { givenCluster, idInFile, type Likeness, Links, likenessOf, topicsIn } from "./clusters.ts";
import type { DatasetSummary, PartName } from "./dataset.ts";
import type { Unit } from "./unit.ts";

/** A key's place between 0 and 1. A larger share therefore holds all that a smaller one does. */
const placeOf = (key: string): number => Number.parseInt(sha256(`holdout ${key}`).slice(0, 12), 16) / 16 ** 12;

/**
 * A cluster that was found is named after one of its rows, and that name can change when a row is added. So it goes by
 * what its rows have in common, and a lone unit goes by what a later row would have in common with it.
 */
function keyOf(members: Likeness[], topicOf: (row: Likeness) => string): string {
  const [given] = members.map(givenCluster);
  if (given !== undefined) return `cluster ${given}`;
  const [topic, ...otherTopics] = [...new Set(members.map(topicOf))].sort(byCodeUnit);
  const sharedIds = [...countBy(members, idInFile)].flatMap(([id, rows]) => (rows > 1 ? [id] : [])).sort(byCodeUnit);
  return otherTopics.length > 0 && sharedIds.length > 0 ? `id ${sharedIds[0]}` : `topic ${topic}`;
}

/**
 * Sets about `share` of the units aside, in whole clusters. The units must have their clusters. Neither their labels
 * nor their order has any part in it.
 */
export function splitUnits<U extends Unit>(
  units: U[],
  { independent }: Pick<DatasetSummary, "independent">,
  share: number,
): Record<PartName, U[]> {
  const rows = units.map((unit) => ({ unit, ...likenessOf(unit) }));
  const sharedTopic = topicsIn(rows);
  const topicOf = (row: Likeness): string => (!independent && sharedTopic(row)) || row.content;
  const clusters = Array.from(groupBy(rows, (row) => row.cluster ?? row).values(), (members) => ({
    members,
    key: keyOf(members, topicOf),
  }));

  // A file's own clusters can hold copies of one unit. Such clusters are held out only if every one of them would be.
  const links = new Links();
  for (const { members, key } of clusters) for (const { content } of members) links.join(key, content);
  const opened = new Set(clusters.filter(({ key }) => placeOf(key) >= share).map(({ key }) => links.nameOf(key)));

  const parts = groupBy(rows, ({ content }) => (opened.has(links.nameOf(content)) ? "open" : "holdout"));
  const unitsIn = (part: PartName): U[] => (parts.get(part) ?? []).map(({ unit }) => unit);
  return { open: unitsIn("open"), holdout: unitsIn("holdout") };
}
