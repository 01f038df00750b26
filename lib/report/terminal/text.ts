import { styleText } from "node:util";
import { printable } from "../../base/wording.ts";
import type { Tone } from "../view/blocks.ts";

const STYLES = { good: "green", bad: "red", unsure: "yellow", void: "cyan", bold: "bold", dim: "dim" } as const;

export type Style = Tone | "bold" | "dim";
export type Paint = (style: Style | undefined, text: string) => string;

/** The caller has decided on colour, so Node is not asked to look at the stream again. */
export const painter =
  (colour: boolean): Paint =>
  (style, text) =>
    colour && style ? styleText(STYLES[style], text, { validateStream: false }) : text;

/** Printable lines of at most `width` characters, broken between words where it can be. */
export function wrap(text: string, width: number): string[] {
  const line = new RegExp(`\\S(?:.{0,${width - 1}}(?= |$)|.{0,${width - 1}})`, "gu");
  return printable(text).match(line) ?? [""];
}
