import { byCodeUnit, sha256 } from "../base/digest.ts";
import type { Clustered } from "../stats/clusters.ts";
import { clusterTotals } from "../stats/clusters.ts";
import { countBy, groupBy, total } from "../stats/share.ts";
import type { Unit } from "./unit.ts";
import { comparable } from "./unit.ts";

/** All of a unit that clustering looks at. It holds digests and no texts, so those of a large dataset fit in memory. */
export interface Likeness extends Pick<Unit, "id" | "cluster"> {
  /** These two are empty where the unit has no such text. */
  prompt: string;
  context: string;
  /** The same for a unit and its duplicates, whichever side each response is on. */
  content: string;
}

const keyOf = (text: string): string => text && sha256(text).slice(0, 12);

export function likenessOf(unit: Unit): Likeness {
  const [prompt, context] = [comparable(unit.prompt), comparable(unit.context ?? "")];
  const given = context === "" ? [prompt] : [prompt, context];
  const content = [...given, ...unit.responses.map(({ text }) => comparable(text)).sort()].join("\0");
  return {
    id: unit.id,
    cluster: unit.cluster,
    prompt: keyOf(prompt),
    context: keyOf(context),
    content: keyOf(content),
  };
}

/**
 * Gives what each row is about: its prompt. One prompt on every row is the task's instruction, and then the context
 * tells the rows apart, as for summaries of one text.
 */
export function topicsIn(rows: Likeness[]): (row: Likeness) => string {
  const promptsDiffer = rows.some(({ prompt }) => prompt !== rows[0]?.prompt);
  const contextsDiffer = rows.some(({ context }) => context !== rows[0]?.context);
  return ({ prompt, context }) => (promptsDiffer && prompt) || (contextsDiffer && context) || "";
}

/** Sets of keys that can be joined. A set goes by the name that sorts first, so the order of joining is no matter. */
export class Links {
  readonly #parents = new Map<string, string>();

  nameOf(key: string): string {
    let name = key;
    for (let parent = this.#parents.get(name); parent !== undefined; parent = this.#parents.get(name)) {
      // Halving the path keeps a long chain from being walked again and again.
      this.#parents.set(name, this.#parents.get(parent) ?? parent);
      name = parent;
    }
    return name;
  }

  join(one: string, other: string): void {
    const [first = "", second = ""] = [this.nameOf(one), this.nameOf(other)].sort(byCodeUnit);
    if (first !== second) this.#parents.set(second, first);
  }
}

const FOUND = "rows like ";

/** A row's cluster, if it came from the file and was not found by `clustersOf`. */
export const givenCluster = ({ cluster }: Pick<Unit, "cluster">): string | undefined =>
  cluster?.startsWith(FOUND) ? undefined : cluster;

/** The id without the ending that tells apart the rows which share it. */
export const idInFile = ({ id }: Pick<Unit, "id">): string => id.replace(/~\d+$/, "");

/** Joins the rows that have the same key. An empty key is none. */
function linkBy(links: Links, rows: Likeness[], keyOf: (row: Likeness) => string): void {
  const firstWith = new Map<string, string>();
  for (const row of rows) {
    const key = keyOf(row);
    const first = firstWith.get(key);
    if (first !== undefined) links.join(`b${first}`, `b${row.content}`);
    else if (key !== "") firstWith.set(key, row.content);
  }
}

/**
 * Gives a cluster to the rows that are not independent. Duplicates always share one. So do rows with the same id or
 * topic, unless they were declared independent. A cluster that the file's own column gives is never changed.
 */
export function clustersOf(rows: Likeness[], column: string | undefined): Clustered[] {
  const isSettled = ({ cluster }: Likeness): boolean => Boolean(column) && cluster !== undefined;
  const open = rows.filter((row) => !isSettled(row));

  // A cluster's given name has the prefix "a" and a row's digest has "b". A set then takes a given name, if it has one.
  const links = new Links();
  for (const { content, cluster } of open) if (cluster !== undefined) links.join(`b${content}`, `a${cluster}`);
  if (column !== "") {
    linkBy(links, open, idInFile);
    linkBy(links, open, topicsIn(rows));
  }
  for (const [content, same] of groupBy(rows.filter(isSettled), ({ content }) => content)) {
    links.join(`b${content}`, `a${same.map(({ cluster = "" }) => cluster).sort(byCodeUnit)[0]}`);
  }

  const copies = countBy(rows, ({ content }) => content);
  const sizes = countBy(rows, ({ content }) => links.nameOf(`b${content}`));
  return rows.map((row) => {
    const name = links.nameOf(`b${row.content}`);
    const isAlone = name.startsWith("b") && sizes.get(name) === 1;
    const found = name.startsWith("a") ? name.slice(1) : FOUND + name.slice(1, 11);
    const alike = copies.get(row.content) ?? 1;
    return { ...(!isAlone && { cluster: isSettled(row) ? row.cluster : found }), ...(alike > 1 && { copies: alike }) };
  });
}

export function withClusters<U extends Unit>(units: U[], column: string | undefined): U[] {
  const clusters = clustersOf(units.map(likenessOf), column);
  return units.map((unit, place) => ({ ...unit, ...clusters[place] }));
}

/** As the statistics count them: beside any cluster, a unit with none is a cluster of its own. */
export const clusterCount = (units: Unit[]): number => clusterTotals(units, () => 0)?.length ?? 0;

/** Rows that repeat an earlier one. */
export const duplicateCount = (units: Unit[]): number => Math.round(total(units, ({ copies = 1 }) => 1 - 1 / copies));
