import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../lib/base/limits.ts";
import { outcomeSchema } from "../../lib/judge/judgment.ts";
import { replyReader } from "../../lib/judge/reply/read-reply.ts";

fc.configureGlobal({ seed: 7, numRuns: 300 });

const format = { kind: "pairwise", axes: ["overall"], scale: null };
const read = replyReader(format);
const readTags = replyReader({ ...format, patterns: { A: "\\[\\[A\\]\\]", B: "\\[\\[B\\]\\]" } });

const slot = fc.constantFrom("A", "B");
const traps = ['{"overall":"A"}', '{"overall":"B"}', "[[A]]", "[[B]]", "<think>", "</think>", "\nVerdict: A\n"];
const piece = fc.oneof(fc.constantFrom(...traps, ...'{}":,\\\n'), fc.string({ unit: "grapheme", maxLength: 5 }));
const noise = fc.array(piece, { minLength: 1 }).map((pieces) => `x${pieces.join("")}`);
const wrapping = fc.constantFrom(
  ["", ""],
  ["```json\n", "\n```"],
  ["My verdict: ", " Thank you."],
  ['<think>{"overall":"A"} or {"overall":"B"}</think>', ""],
);

test("no rationale, layout or wrapping changes a verdict, and the rationale survives", () => {
  fc.assert(
    fc.property(slot, noise, wrapping, fc.nat(2), fc.boolean(), (overall, rationale, [head, tail], indent, last) => {
      const object = last ? { rationale, overall } : { overall, rationale };
      const reply = head + JSON.stringify(object, null, indent) + tail;
      expect(read(reply, false)).toEqual({ kind: "verdict", answers: { overall }, rationale });
    }),
  );
});

test("axes may have any names", () => {
  const name = fc.string({ minLength: 1, unit: "grapheme" }).filter((axis) => axis.trim() !== "");
  fc.assert(
    fc.property(fc.uniqueArray(fc.tuple(name, slot), { minLength: 1, selector: ([axis]) => axis }), (entries) => {
      const answers = Object.fromEntries(entries);
      const readAxes = replyReader({ ...format, axes: entries.map(([axis]) => axis) });
      expect(readAxes(JSON.stringify(answers), false).answers).toEqual(answers);
    }),
  );
});

test("a reply cut anywhere gives its own verdict, or is cut off", () => {
  const readScore = replyReader({ kind: "score", axes: ["overall"], scale: { min: 0, max: 100 } });
  fc.assert(
    fc.property(fc.nat(1000), noise, wrapping, (tenths, rationale, [head, tail]) => {
      const reply = head + JSON.stringify({ overall: tenths / 10, rationale }) + tail;
      for (let length = 0; length <= reply.length; length++) {
        const outcome = readScore(reply.slice(0, length), true);
        expect([tenths / 10, "cut-off"]).toContain(outcome.answers?.overall ?? outcome.cause);
      }
    }),
    { numRuns: 100 },
  );
});

test("swapping the slots in a reply swaps the verdict, and any reply has an outcome", () => {
  const swap = (text) => text.replace(/[AB]/g, (letter) => (letter === "A" ? "B" : "A"));
  fc.assert(
    fc.property(fc.constantFrom(read, readTags), noise, fc.boolean(), (reader, reply, cutOff) => {
      const [plain, swapped] = [reply, swap(reply)].map((text) => outcomeSchema.parse(reader(text, cutOff)));
      expect(swapped.cause ?? swap(swapped.answers.overall)).toBe(plain.cause ?? plain.answers.overall);
    }),
  );
});

// Quadratic work on any of these would outlast the test's time limit many times over.
test.each(["{", '"', '\\"', '"a":', '":"\\', '"overall":"C",', "<think>", "</think>", "a:\n", " ", "*", "1", "not "])(
  "the longest reply allowed, made of %j, is a miss",
  (part) => {
    const reply = `x</think>x"a": ${part.repeat(LIMITS.replyBytes / part.length)}x`;
    const rereading = replyReader({ ...format, kind: "score", patterns: { score: "(\\d).*z|(\\d)" } });
    for (const reader of [read, readTags, rereading]) expect(reader(reply, false).kind).toBe("parse-miss");
  },
);
