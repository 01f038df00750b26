import { clipped } from "../../base/wording.ts";
import { plainText, type Text, type Unit } from "../../dataset/unit.ts";
import type { Excerpt } from "../schema/figures.ts";

const LONGEST_TEXT = 600;

/** Evenly spaced, so that the same items always give the same sample. */
export function sample<T>(items: readonly T[], size: number): T[] {
  const taken = Math.min(size, items.length);
  return Array.from({ length: taken }, (_, place) => items[Math.floor((place * items.length) / taken)] as T);
}

export const shortened = (text: Text): string => clipped(plainText(text), LONGEST_TEXT);

export function excerptOf({ id, prompt, responses }: Unit): Excerpt {
  return { unit: id, prompt: shortened(prompt), responses: responses.map(({ text }) => shortened(text)) };
}
