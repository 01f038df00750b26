import { printParseErrorCode, visit } from "jsonc-parser";
import { quoted } from "../../base/wording.ts";
import { BOUNDS, checkCount, LONG_MARK, LongInteger } from "../table.ts";

export interface Json {
  value: unknown;
  /** How many values it holds, roughly. */
  values: number;
  /** The line on which each object directly inside it starts. */
  itemLines: number[];
}

export class BadJson extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

/** A double holds any whole number of this many digits. */
const EXACT_DIGITS = 15;

/** JSON as programs and people write it: also with comments, trailing commas, Python's NaN and 64-bit ids. */
export function parseJson(text: string): Json {
  const { hasLongInteger, ...outline } = measure(text);
  try {
    if (!hasLongInteger) return { ...outline, value: JSON.parse(text) };
  } catch {
    // Not standard JSON: the slower reading below repairs it or says where it is wrong.
  }
  const standard = mendValues(blankComments(text));
  const { values, itemLines } = measure(standard);
  try {
    return { values, itemLines, value: JSON.parse(quoteLongIntegers(standard), restoreLongInteger) };
  } catch {
    throw firstFault(standard);
  }
}

const restoreLongInteger = (_key: string, value: unknown): unknown =>
  typeof value === "string" && value.startsWith(LONG_MARK) ? new LongInteger(value.slice(LONG_MARK.length)) : value;

/** The string, list or object that a cell's text spells in standard JSON, or undefined. Nothing is mended here. */
export function jsonIn(text: string): unknown {
  if (!/^\s*["[{]/.test(text)) return undefined;
  const { hasLongInteger } = measure(text);
  try {
    return hasLongInteger ? JSON.parse(quoteLongIntegers(text), restoreLongInteger) : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Refuses what would exhaust memory or the stack, before anything is built. */
function measure(text: string): Omit<Json, "value"> & { hasLongInteger: boolean } {
  const itemLines: number[] = [];
  let [values, depth, line, digits] = [0, 0, 1, 0];
  let hasLongInteger = false;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    digits = char >= "0" && char <= "9" ? digits + 1 : 0;
    if (digits === EXACT_DIGITS + 1 && text[at - digits] !== ".") hasLongInteger = true;
    else if (char === '"') at = endOfString(text, at);
    else if (char === "\n") line++;
    else if (char === "," || char === ":") checkCount(++values, BOUNDS.values, "values");
    else if (char === "]" || char === "}") depth = Math.max(0, depth - 1);
    else if (char === "[" || char === "{") {
      if (depth === 1 && char === "{") itemLines.push(line);
      checkCount(++depth, BOUNDS.depth, "levels of nesting");
      // An object or a list takes several times the memory of a plain value.
      values += 4;
      checkCount(values, BOUNDS.values, "values");
    }
  }
  return { values, itemLines, hasLongInteger };
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Replaces what matches outside the text's strings. */
function outsideStrings(pattern: RegExp, replace: (match: string) => string): (text: string) => string {
  const search = new RegExp(String.raw`("[^"\\]*(?:\\[^][^"\\]*)*"?)|${pattern.source}`, "g");
  return (text) => text.replace(search, (match, string?: string) => string ?? replace(match));
}

/** Line breaks stay, so that line numbers still hold. */
export const blankComments = outsideStrings(/\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\u00a0/, (match) =>
  match.replace(/.+/g, " "),
);
const mendValues = outsideStrings(/\bNaN\b|,(?=\s*[\]}])/, (match) => (match === "," ? "" : "null"));
const quoteLongIntegers = outsideStrings(/(?<![\w.+-])-?\d{16,}(?![\w.])/, (digits) => `"${LONG_MARK}${digits}"`);

function firstFault(text: string): BadJson {
  try {
    visit(text, {
      onError(code, offset, _length, line) {
        const fault = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        const [rest = ""] = text.slice(offset, offset + 30).split(/[\r\n]/);
        const advice = rest.startsWith("```") ? "remove the code fence" : fault.toLowerCase();
        throw new BadJson(line + 1, `is not valid JSON at ${rest ? quoted(rest) : "its end"}: ${advice}`);
      },
    });
  } catch (error) {
    if (error instanceof BadJson) return error;
  }
  return new BadJson(1, "is not valid JSON");
}
