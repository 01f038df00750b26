import type { Answer, Outcome, ParseCause } from "../judgment.ts";
import { jsonValues } from "./json-values.ts";
import { type KeyValue, keyValuesInJson, keyValuesInLines, proseAround } from "./key-values.ts";
import { type Menu, parseMiss, plainForm } from "./menu.ts";
import { hasSecondVerdict } from "./second-verdict.ts";

export const RATIONALE_KEYS = ["rationale", "why", "reason", "reasoning", "explanation", "justification"];
/** A value copied from the instructions, such as `A|B` or `<your verdict>`. */
const PLACEHOLDER = /\||^<|^\.\.\.|^…/;
const WORDS = /\p{L}\s+\p{L}/u;

/** What a reply says on one axis. */
export type AxisReading = { answer: Answer } | { cause: ParseCause };

/** Only the first axis has to be readable. */
export function outcomeOf(readings: [axis: string, AxisReading][], rationale: string | null): Outcome {
  const first = readings[0]?.[1];
  if (first && "cause" in first) return parseMiss(first.cause);
  const answers = readings.flatMap(([axis, reading]) => ("answer" in reading ? [[axis, reading.answer]] : []));
  return { kind: "verdict", answers: Object.fromEntries(answers), rationale };
}

/** With one axis, these may stand for its key, where the reply has neither that key nor `verdict`. */
const SPARE_KEYS = /^(?:final[ _]?verdict|(?:(?:final|overall)[ _]?)?(?:score|rating))$/;

/** Reads the default format: a value for each axis, and a rationale. */
export function fieldReader(axes: string[], wholeMenu: Menu): (text: string, cutOff: boolean) => Outcome {
  // A value may be written as `.8`. In the prose that patterns read, such a point may end a sentence instead.
  const menu: Menu = (value) => wholeMenu(value.replace(/^\.(?=\d)/, "0."));
  const [mainAxis = ""] = axes;
  const hasOneAxis = axes.length === 1;
  const axisByKey = new Map(
    [axes.map(plainForm), axes].flatMap((keys) => keys.map((key, at) => [key, axes[at]] as const)),
  );
  const axisOf = ({ key }: KeyValue): string | undefined => axisByKey.get(key) ?? axisByKey.get(plainForm(key));

  function statementsOn(axis: string, keyValues: KeyValue[]): KeyValue[] {
    const isVerdict = (keyValue: KeyValue): boolean => hasOneAxis && plainForm(keyValue.key) === "verdict";
    const own = keyValues.filter((keyValue) => axisOf(keyValue) === axis || isVerdict(keyValue));
    return own.length > 0 || !hasOneAxis ? own : keyValues.filter(({ key }) => SPARE_KEYS.test(plainForm(key)));
  }

  function readKeyValues(keyValues: KeyValue[], isDraft: (keyValue: KeyValue) => boolean): Outcome {
    const reason = keyValues.findLast(
      (keyValue) =>
        axisOf(keyValue) === undefined && RATIONALE_KEYS.includes(plainForm(keyValue.key)) && keyValue.value !== "null",
    );
    const readings = axes.map((axis): [string, AxisReading] => [
      axis,
      settle(statementsOn(axis, keyValues), menu, isDraft),
    ]);
    return outcomeOf(readings, reason?.value || null);
  }

  /**
   * The JSON decides, but a line such as `overall: fail` can contradict it. Other lines count where it says nothing.
   */
  function keyValuesToRead(json: KeyValue[], prose: string): KeyValue[] {
    const lines = [...keyValuesInLines(prose)];
    if (statementsOn(mainAxis, json).length === 0) return lines;
    return [...lines.filter((line) => axisOf(line) !== undefined && menu(line.value) !== undefined), ...json];
  }

  function readUnusual(text: string, cutOff: boolean): Outcome {
    const json = [...keyValuesInJson(text)];
    const prose = proseAround(text, json);
    const keyValues = cutOff ? json : keyValuesToRead(json, prose);
    const outcome = readKeyValues(keyValues, (keyValue) => cutOff && amidProse(text, keyValue));
    if (outcome.kind === "parse-miss" && outcome.cause === "no-verdict" && json.length === 0) return parseMiss("prose");
    const answer = outcome.kind === "verdict" ? outcome.answers[mainAxis] : undefined;
    if (answer === undefined || !hasOneAxis) return outcome;

    const statements = statementsOn(mainAxis, keyValues);
    const wasAskedKey = statements.some((keyValue) => axisOf(keyValue) !== undefined);
    if (!wasAskedKey && areAllAboutParts(statements, text)) return parseMiss("no-verdict");
    return hasSecondVerdict({ keyValues: json, prose }, answer, wasAskedKey, menu) ? parseMiss("conflict") : outcome;
  }

  /** Reads a reply that is nothing but the answer, such as `pass`. */
  function readAlone(text: string): Outcome | undefined {
    const answer = menu(text);
    if (!hasOneAxis || answer === undefined) return undefined;
    return { kind: "verdict", answers: { [mainAxis]: answer }, rationale: null };
  }

  const readClean = cleanReader(axes, menu);
  return (text, cutOff) => readClean(text) ?? (cutOff ? undefined : readAlone(text)) ?? readUnusual(text, cutOff);
}

/**
 * A verdict in a list, as in `"claims": [{ "verdict": "pass" }]`, is about one item and not about the whole. So is a
 * score that is not at the top of its object.
 */
function areAllAboutParts(statements: KeyValue[], text: string): boolean {
  const keys = new Set(statements.map(({ key }) => key));
  const inner = jsonValues(text).values.filter(({ path }) => {
    const key = String(path.at(-1));
    const isInner = SPARE_KEYS.test(plainForm(key)) ? path.length > 1 : path.some((step) => typeof step === "number");
    return keys.has(key) && isInner;
  });
  return inner.length >= statements.length;
}

/** All that a reply says of one axis has to name the same answer. */
function settle(keyValues: KeyValue[], menu: Menu, isDraft: (keyValue: KeyValue) => boolean): AxisReading {
  const statements = keyValues.filter(({ value, ending }) => ending !== "loose" && !PLACEHOLDER.test(value));
  if (keyValues.at(-1)?.ending === "loose") return { cause: "off-menu" };
  const last = statements.at(-1);
  if (last === undefined) return { cause: keyValues.length > 0 ? "off-menu" : "no-verdict" };
  if (last.ending === "open" || isDraft(last)) return { cause: "cut-off" };
  const answers = new Set(statements.map(({ value }) => menu(value)));
  const [answer] = answers;
  if (answers.size > 1) return { cause: "conflict" };
  return answer === undefined ? { cause: "off-menu" } : { answer };
}

/** True when prose stands before and after the object. In a reply that was cut off, the object may then be a draft. */
function amidProse(text: string, { start, end }: KeyValue): boolean {
  const closes = text.indexOf("}", end);
  return closes >= 0 && WORDS.test(text.slice(0, text.lastIndexOf("{", start) + 1)) && WORDS.test(text.slice(closes));
}

/** The fast path: exactly the object that was asked for, which is nearly every reply. */
function cleanReader(axes: string[], menu: Menu): (text: string) => Outcome | undefined {
  const keyValue = (key: string, value: string): string => `\\s*${escapeRegExp(JSON.stringify(key))}:\\s*${value}\\s*`;
  const verdicts = axes.map((axis) => keyValue(axis, String.raw`("\w+"|[\d.]+)`));
  const clean = new RegExp(`^\\{${verdicts.join(",")},${keyValue("rationale", String.raw`"([^"\\]+)"`)}\\}$`);
  return (text) => {
    const match = clean.exec(text);
    if (!match) return undefined;
    const answers: [string, Answer][] = [];
    for (const [i, axis] of axes.entries()) {
      const answer = menu(match[i + 1] ?? "");
      if (answer === undefined) return undefined;
      answers.push([axis, answer]);
    }
    return { kind: "verdict", answers: Object.fromEntries(answers), rationale: match.at(-1) ?? null };
  };
}

const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
