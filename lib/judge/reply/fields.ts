import type { Answer, Outcome, ParseCause } from "../judgment.ts";
import { jsonMembers, lineMembers, type Member } from "./members.ts";
import { fold, type Menu, parseMiss } from "./menu.ts";

export const RATIONALE_KEYS = ["rationale", "why", "reason", "reasoning", "explanation", "justification"];
/** A value copied from the instructions, such as `A|B` or `<your verdict>`. */
const PLACEHOLDER = /\||^<|^\.\.\.|^…/;
const WORDS = /\p{L}\s+\p{L}/u;

/** What a reply says on one axis. */
export type Reading = { answer: Answer } | { cause: ParseCause };

/** Only the first axis has to be readable. */
export function outcomeOf(readings: [axis: string, Reading][], rationale: string | null): Outcome {
  const first = readings[0]?.[1];
  if (first && "cause" in first) return parseMiss(first.cause);
  const answers = readings.flatMap(([axis, reading]) => ("answer" in reading ? [[axis, reading.answer]] : []));
  return { kind: "verdict", answers: Object.fromEntries(answers), rationale };
}

/** Reads the default format: a value for each axis, and a rationale. */
export function fieldReader(axes: string[], menu: Menu): (text: string, cutOff: boolean) => Outcome {
  const axisByKey = new Map<string, string>([
    ...(axes.length === 1 ? axes.map((axis) => ["verdict", axis] as const) : []),
    ...axes.map((axis) => [fold(axis), axis] as const),
    ...axes.map((axis) => [axis, axis] as const),
  ]);

  function readMembers(members: Iterable<Member>, isDraft: (member: Member) => boolean): Outcome {
    const stated = new Map(axes.map((axis) => [axis, [] as Member[]]));
    let rationale: string | null = null;
    for (const member of members) {
      const key = fold(member.key);
      const axis = axisByKey.get(member.key) ?? axisByKey.get(key);
      if (axis !== undefined) stated.get(axis)?.push(member);
      else if (RATIONALE_KEYS.includes(key) && member.value !== "null") rationale = member.value || null;
    }
    const readings = Array.from(stated, ([axis, said]): [string, Reading] => [axis, settle(said, menu, isDraft)]);
    return outcomeOf(readings, rationale);
  }

  function readWithoutJson(text: string): Outcome {
    const alone = axes.length === 1 ? menu(text) : undefined;
    if (alone !== undefined) {
      return { kind: "verdict", answers: Object.fromEntries(axes.map((axis) => [axis, alone])), rationale: null };
    }
    const outcome = readMembers(lineMembers(text), () => false);
    return statesNothing(outcome) ? parseMiss("prose") : outcome;
  }

  const readClean = cleanReader(axes, menu);
  return (text, cutOff) => {
    const clean = readClean(text);
    if (clean) return clean;
    const outcome = readMembers(jsonMembers(text), (member) => cutOff && amidProse(text, member));
    const holdsJson = !statesNothing(outcome) || !jsonMembers(text).next().done;
    return holdsJson || cutOff ? outcome : readWithoutJson(text);
  };
}

const statesNothing = (outcome: Outcome): boolean => outcome.kind === "parse-miss" && outcome.cause === "no-verdict";

/** All that a reply says of one axis has to name the same answer. */
function settle(members: Member[], menu: Menu, isDraft: (member: Member) => boolean): Reading {
  const statements = members.filter(({ value, ending }) => ending !== "loose" && !PLACEHOLDER.test(value));
  if (members.at(-1)?.ending === "loose") return { cause: "off-menu" };
  const last = statements.at(-1);
  if (last === undefined) return { cause: members.length > 0 ? "off-menu" : "no-verdict" };
  if (last.ending === "open" || isDraft(last)) return { cause: "cut-off" };
  const answers = new Set(statements.map(({ value }) => menu(value)));
  const [answer] = answers;
  if (answers.size > 1) return { cause: "conflict" };
  return answer === undefined ? { cause: "off-menu" } : { answer };
}

/** A judge that wrote before the object, and was still writing after it, may only have been trying it out. */
function amidProse(text: string, { start, end }: Member): boolean {
  const closes = text.indexOf("}", end);
  return closes >= 0 && WORDS.test(text.slice(0, text.lastIndexOf("{", start) + 1)) && WORDS.test(text.slice(closes));
}

/** The fast path: exactly the object that was asked for, which is nearly every reply. */
function cleanReader(axes: string[], menu: Menu): (text: string) => Outcome | undefined {
  const member = (key: string, value: string): string => `\\s*${escapeRegExp(JSON.stringify(key))}:\\s*${value}\\s*`;
  const verdicts = axes.map((axis) => member(axis, String.raw`("\w+"|[\d.]+)`));
  const clean = new RegExp(`^\\{${verdicts.join(",")},${member("rationale", String.raw`"([^"\\]+)"`)}\\}$`);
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
