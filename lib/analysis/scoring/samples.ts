import { z } from "zod";
import { clipped } from "../../base/wording.ts";
import { plainText, type Text, type Unit } from "../../dataset/unit.ts";
import type { Column } from "../../judge/columns.ts";
import { cellsOf } from "../../judge/template.ts";

const LONGEST_TEXT = 600;

/** Evenly spaced, so that the same items always give the same sample. */
export function sample<T>(items: readonly T[], size: number): T[] {
  const taken = Math.min(size, items.length);
  return Array.from({ length: taken }, (_, place) => items[Math.floor((place * items.length) / taken)] as T);
}

export const shortened = (text: Text): string => clipped(plainText(text), LONGEST_TEXT);

/** A unit's texts, shortened. */
export const excerptSchema = z.object({
  unit: z.string(),
  prompt: z.string(),
  responses: z.array(z.string()),
  beside: z
    .array(z.object({ name: z.string(), text: z.string() }))
    .optional()
    .describe("What else the judge was shown, such as the context."),
});
export type Excerpt = z.infer<typeof excerptSchema>;

/** `columns` are those that the judge saw besides the prompt and the responses. */
export function excerptOf(unit: Unit, columns: Column[]): Excerpt {
  const beside = cellsOf(unit, columns).flatMap(([name, text]) => (text === "" ? [] : { name, text: shortened(text) }));
  return {
    unit: unit.id,
    prompt: shortened(unit.prompt),
    responses: unit.responses.map(({ text }) => shortened(text)),
    ...(beside.length > 0 && { beside }),
  };
}
