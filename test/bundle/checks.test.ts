import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { matchesIn, screensFor } from "../../lib/bundle/screens.ts";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { pairs } from "../support/evidence.ts";
import { allText, exported, filesOf, refusalOf, runWithPrompt, smallRun } from "./support.ts";

/** Made-up keys are assembled here, so that secret scanners do not take them for real ones. */
const FILLER = "a1B2c3D4".repeat(5);
const SECRET = "plum-quince-medlar";
const OPTIONS = { banned: ["Project Héron", "straße"], secrets: [SECRET, "https://models.corp.example/"] };

it("looking for a clue first never loses a match", () => {
  const pieces = [
    "http",
    "S3",
    ":",
    "//",
    "://",
    ".",
    "a-b",
    "AZURE",
    "azure",
    ".com",
    ".net",
    "windows",
    "webhook.office",
  ];
  const more = ["10.0.0", ".4", "255", ":80", ":8", "@", "jo", "example.org", "é", " ", "\\n"];
  const texts = fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 12 }).map((parts) => parts.join(""));
  const samples = fc.sample(texts, { seed: 16, numRuns: 20_000 });
  for (const screen of screensFor({ banned: [], secrets: [] }).filter(({ clue }) => clue)) {
    const matching = samples.filter((text) => text.search(screen.pattern) >= 0);
    expect(matching.length).toBeGreaterThan(10);
    expect(matching.filter((text) => matchesIn(text, screen).length === 0)).toEqual([]);
  }
});

describe("the checks", () => {
  it.each([
    ["keys", `sk-proj-${FILLER}`],
    ["keys", `ghp_${FILLER}`],
    ["keys", `Authorization: Bearer ${FILLER}`],
    ["keys", `{"api-key": "${FILLER}"}`],
    ["keys", `AccountKey=${FILLER}==`],
    ["keys", `eyJ${FILLER}.eyJ${FILLER}.${FILLER}`],
    ["endpoints", "https://example.com/a?b=c"],
    ["endpoints", String.raw`https:\/\/example.com`],
    ["endpoints", "contoso.openai.azure.com"],
    ["endpoints", "10.0.0.4:8080"],
    ["emails", "jo.bloggs+x@example.co.uk"],
    ["emails", String.raw`jo\u0040example.com`],
    ["emails", "zoë@example.com"],
    ["banned", "PROJECT HÉRON"],
    ["banned", "project\n he\u0301ron"],
    ["banned", "STRASSE"],
    ["banned", JSON.stringify(String.raw`Project H\u00e9ron`)],
    ["secrets", SECRET],
    ["secrets", "MODELS.corp.example"],
  ])("%s: refuses %j, and names the place but not the text", async (check, text) => {
    const { message, problems } = await refusalOf(() => exported(runWithPrompt(`See ${text} now.`), OPTIONS));
    expect(problems).toEqual([{ field: 'units.jsonl line 4, unit "u3"', message: `1 match of the ${check} check` }]);
    expect(message).not.toContain(text);
    expect(message).toContain(check === "keys" || check === "secrets" ? "Revoke it" : "--mask");
  });

  it.each([
    "pip install sk-learn-is-not-the-name-of-the-package",
    "x = 1\n@app.route('/')",
    JSON.stringify("x = 1\n@app.route('/')"),
    "npm install zod@4.6.7",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "api_key = YOUR_API_KEY",
    "The list is EMPTY.",
    "I\nate",
  ])("let %j through", async (text) => {
    const zip = await exported(runWithPrompt(text), { banned: ["Nate Ng", "nate"], secrets: ["EMPTY", ""] });
    expect(filesOf(zip)["units.jsonl"]).toContain(JSON.stringify(text));
  });

  it("cover the spec, replies and controls", async () => {
    const run = smallRun();
    Object.assign(run.judges[0]?.judgments[2] ?? {}, { reply: "a@example.com or b@example.com" });
    const evidence = smallRun({
      spec: { rubric: "Ask c@example.com." },
      controls: [{ control: { kind: "repeat" }, run }],
    });
    expect((await refusalOf(() => exported(evidence))).problems).toEqual([
      { field: expect.stringMatching(/^spec\.json line/), message: "1 match of the emails check" },
      { field: 'controls/1/judgments/1.jsonl line 3, unit "u1"', message: "2 matches of the emails check" },
    ]);
  });

  it("do not quote a unit's id that is itself a secret", async () => {
    const evidence = smallRun({ units: pairs(20, (row) => (row ? {} : { id: SECRET })) });
    const { message, problems } = await refusalOf(() => exported(evidence, OPTIONS));
    expect(problems[0]?.field).toBe("units.jsonl line 1");
    expect(message + JSON.stringify(problems)).not.toContain(SECRET);
  });

  it("are recorded without what they looked for", async () => {
    const zip = await exported(smallRun(), OPTIONS);
    const { checks } = JSON.parse(filesOf(zip)["manifest.json"] ?? "");
    expect(checks).toMatchObject(
      ["secrets", "keys", "endpoints", "emails", "banned"].map((check) => ({ check, found: 0 })),
    );
    expect(allText(zip)).not.toMatch(/héron|straße|quince|corp\.example/i);
  });
});

describe("masking", () => {
  const mask = { ...OPTIONS, mask: true };
  const reportOf = (zip: Uint8Array) => JSON.parse(filesOf(zip)["report.json"] ?? "");

  it("keeps a text's length, spaces and question marks, and is recorded", async () => {
    const zip = await exported(runWithPrompt("Is Project Héron at http://a.example/?q=1? Ask jo@example.com."), mask);
    expect(filesOf(zip)["units.jsonl"]).toContain("Is ███████ ███1█ at █████████████████?█2█? Ask ████████████3█.");
    expect(filesOf(zip)["datasheet.md"]).toContain("`emails`: 0 found, 1 masked.");
    expect(verifyBundle(zip).verified).toBe(true);
  });

  it("keeps clusters apart that are named by address", async () => {
    const units = pairs(20, (row) => ({ id: `${row}@example.com`, cluster: `customer${row % 4}@example.com` }));
    const zip = await exported(smallRun({ units }), mask);
    expect(allText(zip)).not.toContain("example.com");
    expect(reportOf(zip).judges[0].agreement).toMatchObject({ hits: 16, clusters: 4 });
    expect(verifyBundle(zip).verified).toBe(true);
  });

  it("reaches through a reply's escapes and leaves it JSON", async () => {
    const evidence = smallRun();
    const reply = String.raw`{"overall":"B","rationale":"Cites\njo\u0040example.com and \"https:\/\/a.example\"."}`;
    Object.assign(evidence.judges[0]?.judgments[0] ?? {}, { reply });
    const zip = await exported(evidence, mask);
    const stored = JSON.parse(filesOf(zip)["judgments/1.jsonl"]?.split("\n")[0] ?? "");
    expect(JSON.parse(stored.reply).rationale).toMatch(/^Cites\n█+\d█ and "█+\d█"\.$/);
    expect(verifyBundle(zip).verified).toBe(true);
  });

  it.each([`sk-${FILLER}`, SECRET, `https://a.example/?sig=${FILLER}`])("never lets %s out", async (text) => {
    const options = { ...mask, banned: ["quince", "sk-"] };
    expect((await refusalOf(() => exported(runWithPrompt(text), options))).message).toContain("never masked");
  });

  it("is refused where it would change a verdict, or cannot reach the text", async () => {
    const banning = async (text: string) =>
      (await refusalOf(() => exported(smallRun(), { mask: true, banned: [text] }))).message;
    expect(await banning('"overall":"B"')).toContain("would change the results");
    expect(await banning("responses")).toContain("would change the results");
    expect(await banning("Deployment quirks")).toContain("judgeproof's own wording");
  });

  it("leaves a bundle that verifies and is clean, whatever surrounds the matches", async () => {
    const piece = fc.constantFrom(
      "jo@example.com",
      "https://example.com/x",
      "Project Héron",
      "\\",
      '"',
      "\n",
      " ",
      "n",
      "😀",
      "?",
    );
    const text = fc.array(piece, { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(""));
    const property = fc.asyncProperty(text, text, async (a, b) => {
      const zip = await exported(
        smallRun({ units: pairs(6, () => ({ responses: [{ text: a }, { text: b }] })) }),
        mask,
      );
      expect(allText(zip)).not.toMatch(/jo@example|https:\/\/example|Project H|Héron/);
      const [first] = filesOf(zip)["units.jsonl"]?.split("\n") ?? [];
      expect(JSON.parse(first ?? "").responses[0].text).toHaveLength(a.length);
      expect(verifyBundle(zip).moved).toEqual([]);
    });
    await fc.assert(property, { seed: 12, numRuns: 60 });
  });
});
