import { RE2JS, RE2JSSyntaxException } from "re2js";
import { z } from "zod";
import { LIMITS } from "../../base/limits.ts";
import type { Kind } from "../../dataset/unit.ts";
import { type Answer, answerSchema, type Outcome } from "../judgment.ts";
import { isDenied, numbersAList, opensAndIsComplete, type Span, splitsWord, wholeNumber } from "./context.ts";
import { type Menu, parseMiss, visible } from "./menu.ts";

export const patternsSchema = z.partialRecord(
  z.enum(["A", "B", "tie", "pass", "fail", "score"]),
  z.string().min(1).max(1000),
);
export type Patterns = z.infer<typeof patternsSchema>;

/** One search is linear, but each may read to the end of the reply. This bounds the characters read by all. */
const SEARCH_BUDGET = 2 * LIMITS.replyBytes;

interface Match extends Span {
  /** Undefined for a score that is off the scale. */
  answer: Answer | undefined;
}

const compilePattern = (source: string): RE2JS => RE2JS.compile(visible(source), RE2JS.LOOKBEHINDS);

/** Patterns read only the first axis. */
export function patternReader(
  patterns: Patterns,
  axes: string[],
  menu: Menu,
): (text: string, cutOff: boolean) => Outcome {
  const searches = Object.entries(patterns).map(([key, source]) => ({
    pattern: compilePattern(source),
    // `score` is no answer: its pattern captures one.
    fixed: answerSchema.safeParse(key).data,
  }));

  function findAll(text: string): Match[] | undefined {
    const matches: Match[] = [];
    let budget = SEARCH_BUDGET;
    for (const { pattern, fixed } of searches) {
      const matcher = pattern.matcher(text);
      while (matcher.find()) {
        const span = { start: matcher.start(), end: matcher.end() };
        budget -= text.length - span.start;
        if (budget < 0) return undefined;
        if (span.start === span.end) continue;
        if (fixed !== undefined) {
          if (!splitsWord(text, span)) matches.push({ ...span, answer: fixed });
          continue;
        }
        const groups = Array.from({ length: matcher.groupCount() }, (_, i) => i + 1);
        const group = groups.find((i) => matcher.group(i));
        if (group === undefined) continue;
        const number = wholeNumber(text, { start: matcher.start(group), end: matcher.end(group) });
        if (numbersAList(text, number) || splitsWord(text, number)) continue;
        const answer = menu(text.slice(number.start, number.end));
        matches.push({ start: span.start, end: Math.max(span.end, number.end), answer });
      }
    }
    return matches;
  }

  return (said, cutOff) => {
    const text = visible(said).trim();
    const found = findAll(text);
    if (found === undefined) return parseMiss("prose");
    const matches = outermost(found);
    const [first, last] = [matches[0], matches.at(-1)];
    if (first === undefined || last === undefined) return parseMiss("prose");
    const { answer } = last;
    if (answer === undefined || isDenied(text, last)) return parseMiss("off-menu");
    const rivals = matches.filter((match) => match.answer !== undefined && match.answer !== answer);
    if (rivals.some(({ start }) => start === last.start)) return parseMiss("conflict");
    const unanimous = matches.every((match) => match.answer === answer);
    if (cutOff && !(unanimous && opensAndIsComplete(text, first))) return parseMiss("cut-off");
    return {
      kind: "verdict",
      answers: Object.fromEntries(axes.slice(0, 1).map((axis) => [axis, answer])),
      rationale: /\p{L}/u.test(text.slice(0, last.start) + text.slice(last.end)) ? said : null,
      ...(rivals.some((rival) => !isDenied(text, rival)) && { conflicted: true }),
    };
  };
}

/** In order of their start, without those that lie within a longer one, as `VALID` does in `NOT VALID`. */
function outermost(matches: Match[]): Match[] {
  const kept: Match[] = [];
  for (const match of matches.toSorted((x, y) => x.start - y.start || y.end - x.end)) {
    const previous = kept.at(-1);
    const sameSpan = previous?.start === match.start && previous.end === match.end;
    if (previous === undefined || match.end > previous.end || sameSpan) kept.push(match);
  }
  return kept;
}

const KEYS: Record<Kind, { needed: string[]; optional: string[]; advice: string }> = {
  pairwise: { needed: ["A", "B"], optional: ["tie"], advice: "pairs take patterns for A and B, and optionally tie" },
  passfail: { needed: ["pass", "fail"], optional: [], advice: "pass/fail labels take patterns for pass and fail" },
  score: { needed: ["score"], optional: [], advice: "scores take one pattern, named score" },
};

/** Why these patterns cannot read verdicts of this kind; empty when they can. */
export function patternProblems(patterns: Patterns, kind: Kind): string[] {
  const { needed, optional, advice } = KEYS[kind];
  const problems = needed.filter((key) => !(key in patterns)).map((key) => `${key} is missing: ${advice}`);
  const keyBySource = new Map<string, string>();
  for (const [key, source] of Object.entries(patterns)) {
    const twin = keyBySource.get(source);
    keyBySource.set(source, key);
    if (![...needed, ...optional].includes(key)) problems.push(`${key} does not apply: ${advice}`);
    else if (twin !== undefined) problems.push(`${key} is the same as ${twin}: give each verdict its own pattern`);
    else problems.push(...sourceProblems(key, source));
  }
  return problems;
}

function sourceProblems(key: string, source: string): string[] {
  try {
    const pattern = compilePattern(source);
    if (pattern.test("")) return [`${key} matches an empty reply: make it require the verdict's own text`];
    if (key !== "score" || pattern.groupCount() > 0) return [];
    return [String.raw`score has no capture group: put brackets around the number, as in Rating: (\d+)`];
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    return [`${key} is not valid RE2 syntax, which has no lookahead or backreference (${error.message})`];
  }
}
