import { createScanner } from "jsonc-parser";

/** A key and its value, wherever the reply states one. */
export interface KeyValue {
  key: string;
  value: string;
  /** `open`: the text ends inside the value. `loose`: more follows it than JSON allows, as in `"A" or "B"`. */
  ending: "closed" | "open" | "loose";
  start: number;
  end: number;
}

// Keys and bare values have a greatest length, and a string ends at the next quote, so the search is linear.
const KEY = String.raw`("(?:[^"\\\n]|\\.){1,600}"|'(?<=[{,]\s{0,40}')[^'"\n]{1,600}')\s*:\s*`;
const STRING = String.raw`("[^"\\]*(?:\\.[^"\\]*)*)("?)`;
const PYTHON_STRING = String.raw`('[^'\\]*(?:\\.[^'\\]*)*)('?)`;
const BARE = String.raw`((?:[^,{}"\n]|,(?=\d)){0,100})`;
const KEY_VALUE = new RegExp(String.raw`(?<!\\)${KEY}(?:${STRING}|${PYTHON_STRING}|${BARE})`, "gs");
const VALUE_ENDS = /^[ \t]*(?:[,}\r\n]|\/\/|$)/;

/**
 * Every `"key": value` in the text, at any depth. Judges break JSON in ways that no parser recovers from (prose
 * around it, raw line breaks and quotes in the rationale, a missing end), while each key and its value stay intact.
 */
export function* keyValuesInJson(text: string): Generator<KeyValue> {
  for (const match of text.matchAll(KEY_VALUE)) {
    const { 0: whole, 1: key = "", 6: bare = "", index } = match;
    const [quoted, closingQuote] = [match[2] ?? match[4], match[3] ?? match[5]];
    const end = index + whole.length;
    const open = quoted === undefined ? end === text.length : closingQuote === "";
    const ending = open ? "open" : VALUE_ENDS.test(text.slice(end, end + 80)) ? "closed" : "loose";
    yield { key: unquote(key), value: quoted === undefined ? bare : unquote(quoted), ending, start: index, end };
  }
}

/** Unlike JSON.parse, the scanner takes a string with a bad escape or no end. */
function unquote(literal: string): string {
  if (literal.startsWith("'")) return literal.replace(/^'|'$|\\(?=')/g, "");
  const scanner = createScanner(literal.replaceAll("\n", "\\n").replaceAll("\r", "\\r"));
  scanner.scan();
  return scanner.getTokenValue();
}

const LINE = /^[ \t*#>-]{0,10}([^:：*\n]{1,100})\**[:：]\**(.*)$/gm;

/** Every line of the form `Key: value`, with or without Markdown around the key. */
export function* keyValuesInLines(text: string): Generator<KeyValue> {
  for (const { 0: whole, 1: key = "", 2: value = "", index } of text.matchAll(LINE)) {
    yield { key, value: value.trim(), ending: "closed", start: index, end: index + whole.length };
  }
}

/** What the judge wrote around its keys and values. A verdict that is quoted in a rationale is no part of it. */
export function proseAround(text: string, keyValues: KeyValue[]): string {
  const starts = [0, ...keyValues.map(({ end }) => end)];
  return starts.map((start, at) => text.slice(start, keyValues[at]?.start)).join("\n");
}
