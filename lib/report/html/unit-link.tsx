import type { JSX } from "hono/jsx/jsx-runtime";
import { LRUCache } from "lru-cache";
import { sha256 } from "../../base/digest.ts";
import type { UnitCount } from "../view/unit-filter.ts";

export const DISAGREEMENTS_ID = "disagreements";

const keys = new LRUCache<string, string>({ max: 1000, memoMethod: (name) => sha256(name).slice(0, 8) });

/** Stands for a judge, a group or an axis in the page's attributes, where a name could hold any character. */
export const keyOf = (name: string | null): string => (name === null ? "none" : keys.memo(name));

/**
 * The page's script sets the filters from `data-filter`. Without the script, the link leads to all the disagreements.
 */
export function UnitLink({ count: { text, units, parts } }: { count: UnitCount }): JSX.Element {
  if (parts) return <bdi>{parts.map((part) => (part.units ? <UnitLink count={part} /> : part.text))}</bdi>;
  if (!units) return <bdi>{text}</bdi>;
  const { direction, ...names } = units;
  const filter = new URLSearchParams({ direction });
  for (const [field, name] of Object.entries(names)) filter.set(field, keyOf(name));
  return (
    <a href={`#${DISAGREEMENTS_ID}`} data-filter={String(filter)}>
      {text}
    </a>
  );
}
