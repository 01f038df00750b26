export interface Share {
  hits: number;
  n: number;
  rate: number;
}

export function count<T>(items: readonly T[], holds: (item: T) => boolean): number {
  return items.reduce((found, item) => (holds(item) ? found + 1 : found), 0);
}

export function total<T>(items: readonly T[], term: (item: T) => number): number {
  return items.reduce((sum, item) => sum + term(item), 0);
}

export function share(hits: number, n: number): Share {
  return { hits, n, rate: hits / n };
}

export function shareOf<T>(items: readonly T[], isHit: (item: T) => boolean): Share {
  return share(count(items, isHit), items.length);
}

/** Null where there is nothing to take a share of. */
export function fractionOf<T>(items: readonly T[], isHit: (item: T) => boolean): number | null {
  return items.length > 0 ? shareOf(items, isHit).rate : null;
}

export function groupBy<T, Key>(items: readonly T[], keyOf: (item: T) => Key | undefined): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function countBy<T, Key>(items: readonly T[], keyOf: (item: T) => Key): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}
