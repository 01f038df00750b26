import { z } from "zod";

/** Turns a string that holds JSON into the value that it holds. */
export const jsonString = z.string().transform((text, context) => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue("must be JSON");
    return z.NEVER;
  }
});

/**
 * Looks a key up without reaching the prototype. Users name axes, columns and models, so a key may be `constructor`.
 */
export function entry<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}
