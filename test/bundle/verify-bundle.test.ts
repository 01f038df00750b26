import { readFileSync } from "node:fs";
import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { Refusal } from "../../lib/base/refusal.ts";
import { verificationSchema, verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { AT, wrongOn } from "../support/evidence.ts";
import { type Edits, edited, exported, filesOf, refusalOf, smallRun, zipOf } from "./support.ts";

const zip = await exported(smallRun({ controls: [{ control: { kind: "repeat" }, run: smallRun({ id: "run-2" }) }] }));
const JUDGMENTS = "judgments/1.jsonl";
const OLDER = "0.0.1";

const swap = (old: string | RegExp, now: string) => (text: string) => text.replace(old, now);
const dropFirstLine = swap(/.*\n/, "");
const change = (file: string, path: unknown, old: unknown, now: unknown) => ({ file, path, old, new: now });
const like = (text: string) => expect.stringContaining(text);

// Unit u0 is labelled a, and the judge said B and then A: one of its four disagreements in twenty.
const FORGERIES: [string, Edits, unknown][] = [
  [
    "a figure",
    { "report.json": swap('"hits": 16', '"hits": 19') },
    change("report.json", "judges.0.agreement.hits", 19, 16),
  ],
  [
    "a label",
    { "units.jsonl": swap('"overall":"a"', '"overall":"b"') },
    change("report.json", "judges.0.agreement.hits", 16, 17),
  ],
  ["the spec's bar", { "spec.json": swap("0.8", "0.5") }, change("run.json", "registration.bar", 0.8, 0.5)],
  [
    "the bar in both places",
    { "spec.json": swap("0.8", "0.5"), "run.json": swap("0.8", "0.5") },
    change("report.json", "bar", 0.8, 0.5),
  ],
  ["a dropped judgment", { [JUDGMENTS]: dropFirstLine }, change(JUDGMENTS, "lines", 40, 39)],
  [
    "a control's dropped judgment",
    { [`controls/1/${JUDGMENTS}`]: dropFirstLine },
    change(`controls/1/${JUDGMENTS}`, "lines", 40, 39),
  ],
  [
    "a repeated judgment",
    { [JUDGMENTS]: swap(/.*\n/, "$&$&") },
    change(JUDGMENTS, "line 2 (unit u0, order 0)", '{"overall":"B"}', like("a repeat")),
  ],
  ["an added file", { "summary.md": () => "It passed." }, change("summary.md", "", like("no bundle"), null)],
];

describe.each([undefined, OLDER])("with the hashes recomputed, and the release given as %s, verify", (release) => {
  it.each(FORGERIES)("catches %s", (_, edits, expected) => {
    const verification = verificationSchema.parse(verifyBundle(edited(zip, edits, release)));
    expect(verification.verified).toBe(false);
    expect(verification.moved).toContainEqual(expected);
  });
});

const FORGED_TEXTS: [string, Edits, unknown][] = [
  [
    "a figure in a sentence",
    { "report.json": swap(/("reason": "[^"]*?)80/, "$170") },
    change("report.json", "judges.0.reason", like("70"), like("80")),
  ],
  [
    "a figure in the Markdown",
    { "report.md": swap("80%", "95%") },
    change("report.md", like("line"), like("95%"), like("80%")),
  ],
  [
    "a verdict in the Markdown",
    { "report.md": swap("**UNDERPOWERED**", "**PASS**") },
    change("report.md", like("line"), like("PASS"), like("UNDERPOWERED")),
  ],
];

describe("verify", () => {
  it("catches a changed verdict, or lists it as the method's doing in another release's bundle", () => {
    const edits = { "report.json": swap('"verdict": "UNDERPOWERED"', '"verdict": "PASS"') };
    const expected = change("report.json", "judges.0.verdict", "PASS", "UNDERPOWERED");
    expect(verifyBundle(edited(zip, edits))).toMatchObject({ verified: false, moved: [expected] });
    expect(verifyBundle(edited(zip, edits, OLDER))).toMatchObject({ verified: true, byMethod: [expected] });
  });

  it("still checks the counts of an older bundle's judge that today's method would withhold", () => {
    // The second half of the answers came from another model, which gave a figure then and is INVALID now.
    const changed = (text: string) =>
      text
        .split("\n")
        .map((line, at) => (at < 20 ? line : line.replace("terra-1", "terra-2")))
        .join("\n");
    const older = verifyBundle(edited(zip, { [JUDGMENTS]: changed }, OLDER));
    expect([older.verified, older.byMethod[0]]).toEqual([
      true,
      change("report.json", "judges.0.verdict", "UNDERPOWERED", "INVALID"),
    ]);
    const forged = verifyBundle(
      edited(zip, { [JUDGMENTS]: changed, "report.json": swap('"hits": 16', '"hits": 19') }, OLDER),
    );
    expect(forged.moved).toEqual([change("report.json", "judges.0.agreement.hits", 19, 16)]);
  });

  it.each(FORGED_TEXTS)(
    "catches %s, or says that it is another release's and was not checked",
    (_, edits, expected) => {
      expect(verifyBundle(edited(zip, edits)).moved).toContainEqual(expected);
      expect(verifyBundle(edited(zip, edits, OLDER)).reworded).toContainEqual(expected);
    },
  );

  it("catches an edit that moves no figure by its hash", () => {
    const files = filesOf(zip);
    files[JUDGMENTS] = swap("A simulated reason", "Another reason")(files[JUDGMENTS] ?? "");
    expect(verifyBundle(zipOf(files)).moved).toMatchObject([{ file: JUDGMENTS, path: "sha256" }]);
  });

  it.each([
    [{ outcome: { kind: "verdict", answers: { overall: "A" }, rationale: null } }, '{"overall":"B"}'],
    [{ outcome: { kind: "parse-miss", cause: "cut-off" } }, '{"overall":"B"}'],
    [{ outcome: { kind: "transport-miss", cause: "timeout", detail: "" } }, '{"overall":"B"}'],
    [{ reply: null }, "no reply"],
    [{ reply: "Hard to say." }, "parse-miss: prose"],
  ])("catches an outcome that the reply does not support, though the report agrees with it: %j", async (edit, now) => {
    const evidence = smallRun();
    Object.assign(evidence.judges[0]?.judgments[0] ?? {}, edit);
    expect(verifyBundle(await exported(evidence)).moved).toMatchObject([
      { path: "line 1 (unit u0, order 0)", new: now },
    ]);
  });

  it("holds a relative bar to the ceiling, unless a resume has moved the ceiling since", async () => {
    // The reference agrees on 18 of 20, and half of that is 0.45.
    const reference = wrongOn(({ row }) => row < 2);
    const movedWith = async (bar: number, at: string) => {
      const registration = { bar, at, datasetHash: "d", promptHash: "p" };
      return verifyBundle(await exported(smallRun({ reference, registration, spec: { bar: { ofCeiling: 0.5 } } })))
        .moved;
    };
    expect(await movedWith(0.45, AT)).toEqual([]);
    expect(await movedWith(0.4, AT)).toEqual([change("run.json", "registration.bar", 0.4, 0.45)]);
    expect(await movedWith(0.4, "2026-08-14T10:00:00.000Z")).toEqual([]);
  });

  it("catches lines that were only put in another order", () => {
    const { moved } = verifyBundle(edited(zip, { "report.md": swap(/^(.*)\n\n(.*)/, "$2\n\n$1") }));
    expect(moved).toMatchObject([{ file: "report.md", path: "line 1", new: "# simulated" }]);
  });

  const REWORDINGS: [string, Edits][] = [
    ["a sentence", { "report.json": swap('"headline": "', '"headline": "In short: ') }],
    ["a heading", { "report.md": swap("## Verdicts", "## Rulings") }],
    ["a line it lacks", { "datasheet.md": swap(/Every figure.*\n\n/, "") }],
    ["a field it lacks", { "report.json": swap(/ *"cheapestPassing".*\n/, "") }],
  ];
  it.each(REWORDINGS)("allows another release %s, and lists it, but not this release", (_, edits) => {
    const older = verifyBundle(edited(zip, edits, OLDER));
    expect(older).toMatchObject({ verified: true, reworded: [{ file: Object.keys(edits)[0] }] });
    expect(verifyBundle(edited(zip, edits)).verified).toBe(false);
  });

  // Written once by release 0.1.0. If this fails, bundles that users have published fail too.
  it("still verifies a bundle of format 1", () => {
    const published = readFileSync(new URL("format-1.zip", import.meta.url));
    expect(verifyBundle(published).moved).toEqual([]);
  });

  it("verifies one whose ceiling and bar came from two of three raters, unless that ceiling was edited", () => {
    const published = readFileSync(new URL("format-1-raters.zip", import.meta.url));
    const { moved, byMethod } = verifyBundle(published);
    expect(moved).toEqual([]);
    expect(byMethod).toContainEqual({ file: "report.json", path: "ceiling.agreement.hits", old: 49, new: 114 });
    const forged = edited(published, { "report.json": (text) => text.replace('"hits": 49', '"hits": 59') });
    expect(verifyBundle(forged).moved).toContainEqual(expect.objectContaining({ path: "ceiling.agreement.hits" }));
  });
});

describe("a file that is not a readable bundle", () => {
  const zeros = zipSync({ "units.jsonl": new Uint8Array(40_000_000) });
  const understated = Buffer.from(zeros);
  understated.writeUInt32LE(100, 22);
  understated.writeUInt32LE(100, understated.lastIndexOf("PK\x01\x02") + 24);
  const { [JUDGMENTS]: _, ...withoutJudgments } = filesOf(zip);

  it.each([
    ["empty", new Uint8Array(), "not a whole zip"],
    ["text", Buffer.from("hello ".repeat(20)), "not a whole zip"],
    ["cut short", zip.subarray(0, zip.length / 2), "not a whole zip"],
    ["inflating", zeros, "inflates far more"],
    ["inflating past its stated size", understated, "not a whole zip"],
    ["another zip", zipOf({ "a.txt": "a" }), "no manifest.json"],
    ["of a later format", zipOf({ "manifest.json": '{"formatVersion":3}' }), "Upgrade judgeproof"],
    ["short of a file", zipOf(withoutJudgments), "judgments/1.jsonl is missing"],
    ["not JSON", edited(zip, { "units.jsonl": swap('{"id":"u1"', "{") }), "units.jsonl line 2 is not JSON"],
    ["off the schema", edited(zip, { [JUDGMENTS]: swap('"order":0', '"order":7') }), "line 1 has a bad order"],
    [
      "unlike any run",
      edited(zip, { "spec.json": swap('"name": "terra"', '$&, "patterns": { "A": "(", "B": ")" }') }),
      "is not that of a run",
    ],
  ])("is refused when %s", async (_name, bytes, words) => {
    expect((await refusalOf(() => verifyBundle(bytes))).message).toContain(words);
  });

  it("never crashes when a byte is damaged", () => {
    const property = fc.property(fc.nat(zip.length - 1), fc.integer({ min: 1, max: 255 }), (at, bits) => {
      const bytes = zip.map((byte, place) => (place === at ? byte ^ bits : byte));
      try {
        const { verified, judgments } = verifyBundle(bytes);
        return !verified || judgments === 80;
      } catch (error) {
        return error instanceof Refusal;
      }
    });
    fc.assert(property, { seed: 3, numRuns: 150 });
  });
});
