import { byCodeUnit, sha256 } from "../base/digest.ts";
import { clusterTotals } from "../stats/clusters.ts";
import { groupBy, total } from "../stats/share.ts";
import type { Unit } from "./unit.ts";
import { comparable } from "./unit.ts";

/** The same for a unit and its duplicates, whichever side each response is on. */
function contentOf(prompt: string, context: string, { responses }: Unit): string {
  const given = context === "" ? [prompt] : [prompt, context];
  return sha256([...given, ...responses.map(({ text }) => comparable(text)).sort()].join("\0"));
}

/** Sets of keys that can be joined. A set goes by the name that sorts first, so the order of joining is no matter. */
class Links {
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

/**
 * Gives a cluster to the units that are not independent. Duplicates always share one. So do units with the same id or
 * prompt, unless the rows were declared independent. A cluster that the file's own column gives is never changed.
 */
export function withClusters<U extends Unit>(units: U[], column: string | undefined): U[] {
  const rows = units.map((unit) => {
    const [prompt, context] = [comparable(unit.prompt), comparable(unit.context ?? "")];
    return { unit, prompt, context, content: contentOf(prompt, context, unit) };
  });
  const isSettled = ({ cluster }: Unit): boolean => Boolean(column) && cluster !== undefined;
  // One prompt on every row is the task's instruction.
  const promptsDiffer = rows.some(({ prompt }) => prompt !== rows[0]?.prompt);
  const contextsDiffer = rows.some(({ context }) => context !== rows[0]?.context);
  const copies = groupBy(rows, ({ content }) => content);

  // The prefixes make a given name sort before a digest, and a digest before the other keys.
  const links = new Links();
  for (const { unit, prompt, context, content } of rows.filter(({ unit }) => !isSettled(unit))) {
    if (unit.cluster !== undefined) links.join(`b${content}`, `a${unit.cluster}`);
    if (column === "") continue;
    links.join(`b${content}`, `id ${unit.id.replace(/~\d+$/, "")}`);
    if (promptsDiffer && prompt !== "") links.join(`b${content}`, `prompt ${sha256(prompt)}`);
    // Where the prompt does not tell units apart, the context is what they are about, as for summaries of one text.
    else if (contextsDiffer && context !== "") links.join(`b${content}`, `context ${sha256(context)}`);
  }
  for (const [content, same] of copies) {
    const [given] = same.flatMap(({ unit }) => (isSettled(unit) ? `a${unit.cluster}` : [])).sort(byCodeUnit);
    if (given !== undefined) links.join(`b${content}`, given);
  }

  const sets = groupBy(rows, ({ content }) => links.nameOf(`b${content}`));
  return rows.map(({ unit, content }) => {
    const name = links.nameOf(`b${content}`);
    const isAlone = name.startsWith("b") && sets.get(name)?.length === 1;
    const found = name.startsWith("a") ? name.slice(1) : `rows like ${name.slice(1, 11)}`;
    const { length } = copies.get(content) ?? [];
    return { ...unit, ...(!isAlone && !isSettled(unit) && { cluster: found }), ...(length > 1 && { copies: length }) };
  });
}

/** As the statistics count them: beside any cluster, a unit with none is a cluster of its own. */
export const clusterCount = (units: Unit[]): number => clusterTotals(units, () => 0)?.length ?? 0;

/** Rows that repeat an earlier one. */
export const duplicateCount = (units: Unit[]): number => Math.round(total(units, ({ copies = 1 }) => 1 - 1 / copies));
