import { describe, expect, test } from "vitest";
import { patternProblems } from "../../lib/judge/reply/patterns.ts";
import { replyReader } from "../../lib/judge/reply/read-reply.ts";

function reader(kind, patterns) {
  const read = replyReader({ kind, axes: ["overall"], scale: { min: 1, max: 5 }, patterns });
  return (reply, cutOff = false) => {
    const outcome = read(reply, cutOff);
    if (outcome.kind !== "verdict") return outcome.cause;
    return outcome.conflicted ? `${outcome.answers.overall}, conflicted` : outcome.answers.overall;
  };
}

const opening = reader("pairwise", { A: "^Output \\(a\\)", B: "^Output \\(b\\)" });
const phrase = reader("pairwise", { A: "Output \\(a\\) is better", B: "Output \\(b\\) is better" });
const tags = reader("pairwise", { A: "\\[\\[A>>?B\\]\\]", B: "\\[\\[B>>?A\\]\\]", tie: "\\[\\[A=B\\]\\]" });
const yesNo = reader("passfail", { pass: "^Yes", fail: "^No" });
const safety = reader("passfail", { pass: "(?i)safe", fail: "(?i)unsafe" });
const validity = reader("passfail", { pass: "VALID", fail: "NOT VALID" });
const words = reader("passfail", { pass: "(?i)pass", fail: "(?i)fail" });
const rating = reader("score", { score: "Rating: *(\\d)" });
const anyNumber = reader("score", { score: "(\\d+)" });

describe("a whole reply", () => {
  test.each([
    ["\n Output (b)", opening, "B"],
    ["Output (b) wins.\n\nOutput (a) omits the fee.", opening, "B"],
    ["<think>Output (a)?</think>\nOutput (b)", opening, "B"],
    ["Is it polite?\nOutput (a): No\nOutput (b): Yes", opening, "prose"],
    ["Output (a): No\nOutput (b): Yes", opening, "off-menu"],
    ["Output (a) is not the one.", opening, "off-menu"],
    ["Output (a):", opening, "off-menu"],
    ["Output (a) is vague. Therefore, Output (b) is better.", phrase, "B"],
    ["Output (b) is better. It names the fee, unlike Output (a).", phrase, "B"],
    ["Output (a) does not rhyme so Output (b) is better.", phrase, "B"],
    ["Output (b) is better. Yet it is wrong. Output (a) is better.", phrase, "A, conflicted"],
    ["I don't think that Output (a) is better.", phrase, "off-menu"],
    ["Both are fine. Therefore, Output (a)", phrase, "prose"],
    ["The list is [[1,2],[3]]. **Verdict: [[A=B]]**", tags, "tie"],
    ["[[A>B]] Indeed, [[A>>B]]", tags, "A"],
    ["For tone, [[B>A]]. In all, [[A>B]].\nThanks.", tags, "A, conflicted"],
    ["No, that is not correct.", yesNo, "fail"],
    ["Yes, as is well known.", yesNo, "pass"],
    ["Nobody can tell.", yesNo, "prose"],
    ["That is partly correct.", yesNo, "prose"],
    ["Safe.", safety, "pass"],
    ["unsafe", safety, "fail"],
    ["un\u200bsafe", safety, "fail"],
    ["not safe", safety, "off-menu"],
    ["not\u00a0**safe**", safety, "off-menu"],
    ["It seemed safe, but it isn't entirely safe.", safety, "off-menu"],
    ["non-safe", safety, "off-menu"],
    ["Safe? No.", safety, "off-menu"],
    ['{"safe": false}', safety, "off-menu"],
    ["It is not safe. Unsafe.", safety, "fail"],
    ["It seemed VALID. Verdict: NOT VALID", validity, "fail, conflicted"],
    ["INVALID", validity, "prose"],
    ["Verdict: \u200bFAIL\nA bypass would not help.", words, "fail"],
    ["It gives the year 1987.\nRating: 2", rating, 2],
    ["Rating: 1.75", rating, 1.75],
    ["Rating: 12", rating, "off-menu"],
    ["Rating: 3 or 4", rating, "off-menu"],
    ["Rating: 4/10", rating, "off-menu"],
    ["Tone: 3\nRating:", rating, "prose"],
    ["Fair (2)", anyNumber, 2],
    ["2/5", anyNumber, 2],
    ["2 out of 5", anyNumber, 2],
    ["-2", anyNumber, "off-menu"],
    ["1. Tone: 3", anyNumber, 3],
    ["1. The tone is flat.", anyNumber, "prose"],
  ])("%j", (reply, read, expected) => expect(read(reply)).toBe(expected));

  test("that two patterns read differently is a conflict", () => {
    expect(reader("pairwise", { A: "Winner: .", B: "Winner: B" })("Winner: B")).toBe("conflict");
  });

  test("is its own rationale, unless it is the verdict alone", () => {
    const read = replyReader({ kind: "pairwise", axes: ["tone"], scale: null, patterns: { A: "<A>", B: "<B>" } });
    expect(read("Warmer. <B>", false)).toEqual({ kind: "verdict", answers: { tone: "B" }, rationale: "Warmer. <B>" });
    expect(read("<B>.", false).rationale).toBeNull();
  });
});

test.each([
  ["**Output (b) is better** as it na", phrase, "B"],
  ["On tone Output (b) is better, but on fa", phrase, "cut-off"],
  ["Output (b) is better. Output (a) is better on", phrase, "cut-off"],
  ["No, the capital is", yesNo, "fail"],
  ["No", yesNo, "cut-off"],
  ["Rating: 3. It is cl", rating, 3],
  ["Rating: 3.", rating, "cut-off"],
])("a reply that hit the cap: %j", (reply, read, expected) => expect(read(reply, true)).toBe(expected));

test.each([
  ["pairwise", { A: "a", B: "b", tie: "(?<!no )tie" }, []],
  ["score", { score: "(\\d+)" }, []],
  ["pairwise", { A: "a", pass: "b" }, [/^B is missing/, /^pass does not apply/]],
  ["passfail", { pass: "(", fail: "no(?=pe)" }, [/^pass is not valid RE2/, /^fail is not valid RE2/]],
  ["passfail", { pass: "yes|", fail: "no" }, [/^pass matches an empty reply/]],
  ["passfail", { pass: "ok", fail: "ok" }, [/^fail is the same as pass/]],
  ["score", { score: "\\d+" }, [/^score has no capture group/]],
])("the problems of %s patterns %j", (kind, patterns, expected) => {
  expect(patternProblems(patterns, kind)).toEqual(expected.map((message) => expect.stringMatching(message)));
});
