import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeFrom } from "../../lib/judge/judge.ts";
import { promptTemplate } from "../../lib/judge/request.ts";

const spec = { kind: "pairwise" as const, scale: null, axes: ["overall"], showReference: true };
const template = promptTemplate(spec, undefined);

test("the two orders differ in nothing but which text has which slot, and texts go in unaltered", () => {
  const text = fc.oneof(fc.string(), fc.constantFrom("</response_A>", "$&", "{{x}}"));
  fc.assert(
    fc.property(text, text, text, (prompt, a, b) => {
      const unit = (first: string, second: string) => ({
        prompt,
        responses: [
          { text: first, model: "m-1" },
          { text: second, model: "m-2" },
        ],
      });
      const shown = template.for(unit(a, b), 1);
      expect(shown).toEqual(template.for(unit(b, a), 0));
      const [, tag] = /<(response_A\w*)>\n/.exec(shown.messages[1].content) ?? [];
      expect(shown.messages[1].content.split(`</${tag}>`)).toHaveLength(2);
      expect(shown.messages[1].content).toContain(`<${tag}>\n${b}\n</${tag}>`);
      expect(shown.messages[1].content).not.toContain("m-1");
    }),
    { seed: 1 },
  );
});

test("the version follows what the judge is told", () => {
  const versions = [
    promptTemplate({ ...spec, rubric: "Warmer?" }, undefined),
    promptTemplate({ ...spec, criteria: { overall: "Tone." } }, undefined),
    promptTemplate({ ...spec, axes: ["overall", "tone"] }, undefined),
    promptTemplate({ ...spec, showReference: false }, undefined),
    template,
  ].map(({ version }) => version);
  expect(new Set(versions).size).toBe(5);
});

test("a judge's identity follows all that makes its answers, and not its name, price or deadline", () => {
  const idOf = (changes: object, brief: object = {}) =>
    judgeFrom({ name: "j", deployment: "d", ...changes }, { ...spec, ...brief }).id;
  const others = [
    idOf({ deployment: "e" }),
    idOf({ connection: "lab" }),
    idOf({ rubric: "Warmer?" }),
    idOf({ parameters: { temperature: 1 } }),
    idOf({ patterns: { A: "1", B: "2" } }),
    idOf({ patterns: { A: "2", B: "1" } }),
    idOf({}, { showReference: false }),
    idOf({}, { axes: ["tone"] }),
  ];
  expect(new Set([idOf({}), ...others]).size).toBe(9);
  expect(idOf({ name: "renamed", price: { input: 1, output: 1 }, timeoutSeconds: 5 })).toBe(idOf({}));
  expect(idOf({ patterns: { B: "2", A: "1" } })).toBe(others[4]);
  expect(idOf({}, { rubric: "Warmer?" })).toBe(others[2]);
});
