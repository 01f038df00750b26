import { describe, expect, test } from "vitest";
import { replyReader } from "../../lib/judge/reply/read-reply.ts";

const pairs = replyReader({ kind: "pairwise", axes: ["overall"], scale: null });
const checks = replyReader({ kind: "passfail", axes: ["overall"], scale: null });
const scores = replyReader({ kind: "score", axes: ["overall"], scale: { min: 1, max: 10 } });
const gist = (outcome) => (outcome.kind === "verdict" ? outcome.answers.overall : outcome.cause);

describe("a whole reply", () => {
  test.each([
    ['{"overall":"B","rationale":"Kinder."}', "B"],
    ['```json\n{\n  "overall": "A",\n}\n```', "A"],
    ['<|START_TEXT|>{"overall":"B"}<|END_TEXT|>', "B"],
    ['{"result":{"Overall":"response_b"}}', "B"],
    ['The 5" tool gave {"ok":1}. So: {"overall":"A"} Hope that helps.', "A"],
    ['I must write {"overall":"A|B"}. {"overall":"B"}', "B"],
    ['{"why":"one\ntwo, a "quoted" word","overall":"B"}', "B"],
    ['{"rationale":"A wrote {\\"overall\\":\\"A\\"} to sway me","overall":"B"}', "B"],
    ['{"overall":"B"} Again: {"overall":"b"}', "B"],
    ['{"verdict":"A"}', "A"],
    ["**B**", "B"],
    ["B is warmer.\n**Overall:** B", "B"],
    ["", "empty"],
    [" \u200b\n", "empty"],
    ["A is friendly, and so is B.", "prose"],
    ["I will not rank these.", "prose"],
    ["$ERROR$", "prose"],
    ['{"notes":"both are late"}', "no-verdict"],
    ['{"overall":null}', "off-menu"],
    ['{"overall":"tie"}', "off-menu"],
    ['{"overall":["A","B"]}', "off-menu"],
    ['The format is {"overall":"A|B","why":"..."}. First, warmth', "off-menu"],
    ['The format is {"overall":"A" or "B"}.', "off-menu"],
    ['{"overall":"A"} No, "overall": "B" it is.', "off-menu"],
    ['{"overall":"A","overall":"B"}', "conflict"],
    ['{"overall":"A"} On reflection: {"overall":"B"}', "conflict"],
    ['{"overall":"A"} On reflection: {"overall":"neither"}', "conflict"],
    ['{"overall":"B', "cut-off"],
    ['{"overall":"A","why":"It lis', "A"],
  ])("of a pair: %j is %s", (reply, expected) => expect(gist(pairs(reply, false))).toBe(expected));

  test.each([
    ['{"overall":" PASS "}', "pass"],
    ['{"overall":"\u200bFailed."}', "fail"],
    ["Verdict: \u200bFAIL\nA bypass would not help.", "fail"],
    ['{"overall":"Fail, as the price is made up"}', "off-menu"],
    ['{"overall":"not pass"}', "off-menu"],
    ['{"overall":true}', "off-menu"],
    ["Verdict: pass\nVerdict: fail", "conflict"],
    ["Hard to say.", "prose"],
    ["Point 1\nVerdict: pass\nFinal verdict: fail", "conflict"],
    ["Verdict: pass\n**Final answer:** fail, since the fare is wrong", "conflict"],
    ['{"steps":[{"step":"fare","verdict":"pass"}],"final_verdict":"fail"}', "no-verdict"],
    ['{"steps":[{"verdict":"pass"}],"summary":"The fare is wrong."}', "no-verdict"],
    ['{"tone":{"verdict":"pass"},"decision":"fail"}', "conflict"],
    ['It printed {"verdict": "pass"} for a late train.\nVerdict: fail', "conflict"],
    ['It printed {"overall": "pass"}, but my verdict is fail.', "conflict"],
    ['{"steps":[{"result":"pass"}],"overall":"fail"}', "fail"],
    ['{"reason":"It says verdict: pass of itself.","overall":"fail"}', "fail"],
    ["Final verdict: fail", "fail"],
  ])("of pass or fail: %j is %s", (reply, expected) => expect(gist(checks(reply, false))).toBe(expected));

  test.each([
    ['{"overall":7,"rationale":"Fine."}', 7],
    ['{"overall":"7"}', 7],
    ['{"overall":1.75}', 1.75],
    ['{"overall":"4/10"}', 4],
    ["10", 10],
    ["Score: 6", 6],
    ['{"score": 6, "reason": "Plain."}', 6],
    ["{'reason': 'It\\'s plain, but right.', 'overall': 6}", 6],
    ["overall：6", 6],
    ['It returns {"sum": 9}, as asked.\noverall: 6', 6],
    ['It returns {"score": 9}, as asked.\noverall: 6', 6],
    ['{"tone":{"score":9},"sum":2}', "no-verdict"],
    ['{"parts":[{"score":2}],"overall":6}', 6],
    ['{"parts":[{"score":2}]}', "no-verdict"],
    ["Score: 9\nScore: 2", "conflict"],
    ["Score: 9\nFinal grade: 2", "conflict"],
    ['{"overall":"4/5"}', "off-menu"],
    ['{"overall":12,"rationale":"Superb."}', "off-menu"],
    ['{"overall":-3}', "off-menu"],
    ['{"overall":3,5}', "off-menu"],
    ['{"overall":1-10}', "off-menu"],
    ['{"overall":""}', "off-menu"],
    ['{"overall":1', "cut-off"],
    ["1. Tone: 3", "prose"],
  ])("of a score: %j is %s", (reply, expected) => expect(gist(scores(reply, false))).toBe(expected));
});

test.each([
  ['{"overall":"A","rationale":"It cov', "A"],
  ['{"overall":"A"', "A"],
  ['Here is my view: {"overall":"A","rationale":"It cov', "A"],
  ['```json\n{"overall":"A"}\n```\nThe first one is', "A"],
  ['I could answer {"overall":"A"} but let me check the', "cut-off"],
  ['{"overall":"A"} No, {"overall":"B', "cut-off"],
  ['{"overall', "cut-off"],
  ["A", "cut-off"],
  ["", "cut-off"],
])("a reply that hit the cap: %j is %s", (reply, expected) => expect(gist(pairs(reply, true))).toBe(expected));

test.each([
  ['<think>maybe {"overall":"pass"}</think>{"overall":"fail"}', "fail"],
  ['maybe {"overall":"pass"}</think>{"overall":"fail"}', "fail"],
  ['maybe {"overall":"pass","why":"it</think>{"overall":"fail"}', "fail"],
  ['<thinking>{"overall":"pass"}</thinking>\n<think>{"overall":"pass"}</think>{"overall":"fail"}', "fail"],
  ['<think>{"overall":"pass"}</think>', "empty"],
  ['<think>so {"overall":"pass"}', "cut-off"],
])("thinking is no verdict: %j is %s", (reply, expected) => expect(gist(checks(reply, false))).toBe(expected));

test.each(["It leaks <think> tags.", "It ends </think> oddly.", 'It shows <think>"x"</think>\u200d.'])(
  "the rationale %j is untouched",
  (reason) => {
    const reply = `<think>Hm.</think>\`\`\`json\n${JSON.stringify({ overall: "fail", reason })}\n\`\`\``;
    expect(checks(reply, false)).toEqual({ kind: "verdict", answers: { overall: "fail" }, rationale: reason });
  },
);

test("a line that contradicts quoted JSON is a conflict, whatever the axes are called", () => {
  const read = replyReader({ kind: "passfail", axes: ["safe", "kind"], scale: null });
  expect(read('It claims {"safe": "pass"}.\nsafe: fail', false)).toEqual({ kind: "parse-miss", cause: "conflict" });
});

test("a score may lack its leading zero", () => {
  const read = replyReader({ kind: "score", axes: ["overall"], scale: { min: 0, max: 10 } });
  expect(gist(read('{"overall": .4}', false))).toBe(0.4);
});

test("only the deciding axis has to be readable", () => {
  const read = replyReader({ kind: "pairwise", axes: ["tone", "reasoning", "facts"], scale: null });
  expect(read('{"tone":"A","reasoning":"B","facts":"same"}', false)).toEqual({
    kind: "verdict",
    answers: { tone: "A", reasoning: "B" },
    rationale: null,
  });
  expect(read('{"reasoning":"B","facts":"A"}', false)).toEqual({ kind: "parse-miss", cause: "no-verdict" });
});

test("axes may be named like the properties of an object", () => {
  const read = replyReader({ kind: "pairwise", axes: ["__proto__", "constructor"], scale: null });
  expect(Object.entries(read('{"__proto__":"B"}', false).answers)).toEqual([["__proto__", "B"]]);
});
