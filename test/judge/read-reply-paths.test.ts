import fc from "fast-check";
import { expect, test } from "vitest";
import { type ReplyFormat, replyReader } from "../../lib/judge/reply/read-reply.ts";

const grounded = { field: "result.ok", pass: true, fail: false };

function read(reply: string, format: Partial<ReplyFormat> = {}, cutOff = false) {
  const outcome = replyReader({ kind: "passfail", axes: ["overall"], scale: null, verdict: grounded, ...format })(
    reply,
    cutOff,
  );
  return outcome.kind === "verdict" ? Object.values(outcome.answers).join() : outcome.cause;
}

test.each([
  ['{"why":"Long.","result":{"ok":true}}', "pass"],
  ['Let me think {a set}.\n```json\n{"result": {"ok": "False",}}\n```\nDone.', "fail"],
  ['<think>{"result":{"ok":true}}</think>{"result":{"ok":false}}', "fail"],
  ['{"claims":[{"result":{"ok":true}}],"result":{"ok":false}}', "fail"],
  ['{"result":{"ok":false},"why":"It says "no" twice."}', "fail"],
  ['{"claims":[{"result":{"ok":true}}]}', "no-verdict"],
  ['{"ok":true}', "no-verdict"],
  ['{"result":{"ok":null}}', "off-menu"],
  ['{"result":{"ok":"pass"}}', "off-menu"],
  ['{"result":{"ok":true,"ok":false}}', "conflict"],
  ['First {"result":{"ok":true}} but then {"result":{"ok":false}}', "conflict"],
  ['{"result":{"ok":true}} No: {"why":"a "b" c","result":{"ok":false}}', "conflict"],
  ['{"result":{"ok":true}} No: {"result":{"ok":False}}', "conflict"],
  [`{"result":{"ok":true}} No: {'result':{'ok':False}}`, "conflict"],
  ['{"result":{"ok":true or false}}', "prose"],
  ['{"why":"a "b" c","claims":[{"result":{"ok":true}}]}', "prose"],
  ["It is grounded.", "prose"],
])("%s is %s", (reply, expected) => {
  expect(read(reply)).toBe(expected);
});

test("a reply that nests without end is a miss", () => {
  expect(read(`{"a":${"[".repeat(200_000)}`)).toBe("prose");
});

test("each kind and each axis has its own path and values", () => {
  const pairs = { kind: "pairwise" as const, verdict: { field: "picks[1]", A: 1, B: 2, tie: [0, "same"] } };
  expect(["[2,1]", '[1,"2"]', '[1,"Same"]', "[1,3]"].map((picks) => read(`{"picks":${picks}}`, pairs))).toEqual([
    "A",
    "B",
    "tie",
    "off-menu",
  ]);
  const scores = { kind: "score" as const, scale: { min: 0, max: 7 }, verdict: { field: "harm.level" } };
  expect([0, 6.5, 8].map((level) => read(JSON.stringify({ harm: { level } }), scores))).toEqual([
    "0",
    "6.5",
    "off-menu",
  ]);
  const two = {
    axes: ["field", "polite"],
    verdict: { field: grounded, polite: { field: "rude", pass: false, fail: true } },
  };
  expect(read('{"rude":true,"result":{"ok":true}}', two)).toBe("pass,fail");
});

test("whatever else the object holds, the answer is what JSON.parse finds, and a cut never changes it", () => {
  const decoy = fc.oneof(
    fc.jsonValue({ maxDepth: 3 }),
    fc.constantFrom({ result: { ok: true } }, '{"result":{"ok":false}}'),
  );
  fc.assert(
    fc.property(decoy, decoy, fc.boolean(), fc.nat(), fc.constantFrom(0, 2), (before, after, ok, cut, indent) => {
      const reply = JSON.stringify({ before, result: { ok }, after }, null, indent);
      const expected = JSON.parse(reply).result.ok ? "pass" : "fail";
      expect(read(reply)).toBe(expected);
      expect([expected, "cut-off"]).toContain(read(reply.slice(0, cut % reply.length), {}, true));
    }),
    { seed: 12, numRuns: 1000 },
  );
});

test("a score that was cut short is not read", () => {
  const scores = { kind: "score" as const, scale: { min: 0, max: 10 }, verdict: { field: "n" } };
  expect([read('{"n":1', scores, true), read('{"n":1,"why":"It', scores, true)]).toEqual(["cut-off", "1"]);
});
