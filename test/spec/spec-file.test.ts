import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Refusal } from "../../lib/base/refusal.ts";
import { parseSpecFile, specFileSchema } from "../../lib/spec/spec-file.ts";

const SPEC = { name: "café", dataset: "units.csv", bar: 0.8, judges: [{ name: "m", deployment: "large" }] };
const YAML = "name: café\ndataset: units.csv\nbar: 0.8 # fixed\njudges:\n  - name: m\n    deployment: large\n";
const SECRET = "sk-5f1c9a7e";

const parse = (content: string | Buffer) => parseSpecFile(Buffer.from(content));

function refusalOf(content: string | object) {
  try {
    parse(typeof content === "string" ? content : JSON.stringify({ ...SPEC, ...content }));
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
  throw new Error("Expected a refusal.");
}

describe("reading", () => {
  test.each([
    ["YAML", YAML],
    ["YAML from Notepad", `\ufeff---\r\n${YAML.replaceAll("\n", "\r\n")}`],
    ["YAML from PowerShell", Buffer.from(`\ufeff${YAML}`, "utf16le")],
    ["JSON indented with tabs", JSON.stringify(SPEC, null, "\t")],
    ["JSON with comments and a trailing comma", `// March\n${JSON.stringify(SPEC).replace(/}$/, ", /* end */ }")}`],
  ])("%s", (_, content) => {
    const defaults = { axes: ["overall"], showReference: true, guards: { transport: 0.05, parse: 0.5 } };
    expect(parse(content)).toEqual({ ...SPEC, ...defaults });
  });

  test("the dataset's options, $schema and merged settings", () => {
    const spec = parse(`
      $schema: ./spec.schema.json
      name: n
      dataset: { path: u.csv, labels: { 0: tie, 1: a, no: b, skip: null } }
      bar: { ofCeiling: 0.9 }
      judges:
        - &first { name: m, deployment: large }
        - { <<: *first, name: again }`);
    expect(spec.dataset).toEqual({ path: "u.csv", labels: { 0: "tie", 1: "a", no: "b", skip: null } });
    expect(spec.judges[1]).toEqual({ name: "again", deployment: "large" });
  });

  test("it can be published as JSON Schema", () => {
    const { required } = z.toJSONSchema(specFileSchema, { io: "input" });
    expect(required).toEqual(["name", "dataset", "bar", "judges"]);
  });
});

describe("refusing", () => {
  test("every problem names its field", () => {
    const { problems } = refusalOf({
      name: undefined,
      bar: 80,
      dataset: { path: "u.csv", scale: { min: "one", max: 5 } },
      judges: [{ name: "m", deploymnet: "large" }],
    });
    expect(Object.fromEntries(problems.map(({ field, message }) => [field, message]))).toEqual({
      name: "is missing: give text",
      bar: "must be a fraction such as 0.8",
      "dataset.scale.min": "must be a number",
      "judges.0.deploymnet": expect.stringContaining("spelling"),
    });
  });

  test("a percentage is told the form that a bar takes", () => {
    expect(refusalOf({ bar: "80%" }).problems).toEqual([{ field: "bar", message: expect.stringContaining("0.8") }]);
  });

  test("an endpoint or a key is refused, and not repeated", () => {
    const refusal = refusalOf({ endpoint: `https://${SECRET}.test`, judges: [{ name: "m", apiKey: SECRET }] });
    expect(refusal.problems.map(({ field }) => field)).toEqual(["judges.0.apiKey", "endpoint"]);
    for (const { message } of refusal.problems) expect(message).toContain("belong in the settings");
    expect(refusal.message + JSON.stringify(refusal.problems)).not.toContain(SECRET);
  });

  test.each([
    `apiKey: "${SECRET}`,
    `apiKey: *${SECRET}`,
    `apiKey: !${SECRET} x`,
    `apiKey: |${SECRET}`,
    `apiKey:${SECRET}`,
  ])("a key on a broken line is not repeated either: %s", (line) => {
    const { message, problems } = refusalOf(YAML + line);
    expect(message + JSON.stringify(problems)).not.toContain(SECRET);
  });

  test.each([
    ["a repeated key", `${YAML}bar: 0.5\n`, "line 7", "repeats a key"],
    ["a repeated key in JSON", '{"bar": 0.8,\n"bar": 0.5}', "line 2", "repeats a key"],
    ["JSON with comments", '{\n// March\n/* one\ntwo */\n"bar": 0.8,\n"bar": 0.5}\n', "line 6", "repeats a key"],
    ["a tab", YAML.replace("    dep", "\tdep"), "line 6", "tab"],
    ["a colon in text", `${YAML}rubric: Decide: which?\n`, "line 7", "quotes"],
    ["a pattern in double quotes", `${YAML}    patterns: { A: "\\[A" }\n`, "line 7", "single quotes"],
    ["a no-break space", YAML.replace("bar: ", "bar:\u00a0"), "line 3", "no-break space"],
  ])("%s has its line and its fix", (_, content, field, fix) => {
    expect(refusalOf(content).problems[0]).toEqual({ field, message: expect.stringContaining(fix) });
  });

  test("an empty file says what a spec needs", () => {
    expect(refusalOf("# to do\n").message).toContain("empty");
  });
});
