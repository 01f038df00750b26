import { hash } from "node:crypto";

export const sha256 = (content: string | Uint8Array): string => hash("sha256", content);

/** A short, stable name for a JSON value. */
export const digest = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 16);

/** Orders texts in the same way in every locale, as anything that is hashed must be. */
export const byCodeUnit = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

export const sortedEntries = <T>(record: Record<string, T> = {}): [string, T][] =>
  Object.entries(record).sort(([a], [b]) => byCodeUnit(a, b));
