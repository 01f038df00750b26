import { describe, expect, it } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import { exportOptionsSchema } from "../../lib/bundle/export-bundle.ts";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { pairwiseEvidence, SCENARIOS } from "../report/scenarios.ts";
import { pairs, right, TIMEOUT } from "../support/evidence.ts";
import { allText, exported, filesOf, runWithPrompt, smallRun } from "./support.ts";

describe("a bundle", () => {
  it.each(Object.entries(SCENARIOS))("of a %s run verifies, and holds the run's own report", async (_, scenario) => {
    const zip = await exported(scenario());
    expect(verifyBundle(zip)).toMatchObject({ verified: true, moved: [], reworded: [] });
    const withoutSamples = (key: string, value: unknown) => (key === "samples" ? undefined : value);
    expect(JSON.parse(filesOf(zip)["report.json"] ?? "", withoutSamples)).toEqual(
      JSON.parse(JSON.stringify(buildReport(scenario())), withoutSamples),
    );
  });

  it("has a line per unit and per judgment, and the same bytes every time", async () => {
    const zip = await exported(smallRun());
    const files = filesOf(zip);
    expect(files["units.jsonl"]?.trim().split("\n")).toHaveLength(20);
    expect(files["judgments/1.jsonl"]?.trim().split("\n")).toHaveLength(40);
    expect(await exported(smallRun())).toEqual(zip);
  });

  it("holds a control's units only where they differ from the run's", async () => {
    const evidence = smallRun({
      controls: [
        { control: { kind: "repeat" }, run: smallRun() },
        {
          control: { kind: "translation", translator: { deployment: "t" }, language: "French" },
          run: runWithPrompt("Pourquoi ?"),
        },
      ],
    });
    const zip = await exported(evidence);
    expect(filesOf(zip)["controls/1/units.jsonl"]).toBeUndefined();
    expect(filesOf(zip)["controls/2/units.jsonl"]).toContain("Pourquoi ?");
    expect(verifyBundle(zip)).toMatchObject({ verified: true, judgments: 120 });
  });

  it("opens its datasheet with the labels' author, or with the lack of one", async () => {
    const opening = async (labelledBy: string | null) =>
      filesOf(await exported(smallRun({ dataset: { labelledBy } })))["datasheet.md"]?.split("\n\n")[1];
    expect(await opening("claude-opus")).toContain("written by: `claude-opus`");
    expect(await opening("` <b>")).toContain("written by: `` ` <b> ``");
    expect(await opening(null)).toContain("Nobody said");
  });

  it("logs probe findings, served models and miss causes by date", async () => {
    const evidence = smallRun({
      judges: { terra: (unit, order, axis) => (unit.row === 0 ? TIMEOUT : right(unit, order, axis)) },
    });
    evidence.judges[0]?.setup?.quirks.push("Refuses temperature 0.");
    Object.assign(evidence.judges[0]?.judgments[9] ?? {}, { servedModel: "terra-2", at: "2026-08-16T09:30:00.000Z" });
    expect(
      filesOf(await exported(evidence))
        ["quirks.md"]?.trim()
        .split("\n")
        .slice(-4),
    ).toEqual([
      "- `2026-08-15 10:00 UTC` The probe found: `Refuses temperature 0.`",
      "- `2026-08-15 10:00 UTC` Served by `terra-1`: 37 calls, the last at `2026-08-15 10:00 UTC`.",
      "- `2026-08-15 10:00 UTC` A transport miss (timeout): 2 calls, the last at `2026-08-15 10:00 UTC`.",
      "- `2026-08-16 09:30 UTC` Served by `terra-2`: 1 call, the last at `2026-08-16 09:30 UTC`.",
    ]);
  });

  it("verifies when its text repeats so much that it would pass for a zip bomb", async () => {
    expect(verifyBundle(await exported(runWithPrompt(" ".repeat(17_000_000)))).verified).toBe(true);
  });
});

describe("the allow-list", () => {
  it("leaves behind a field added at any depth", async () => {
    const byUsersNames = new Set(["labels", "answers", "columns", "balance", "scale"]);
    const clean = pairwiseEvidence();
    const evidence = JSON.parse(JSON.stringify(clean), (key, value) =>
      value?.constructor === Object && !byUsersNames.has(key) ? { ...value, added: "a private note" } : value,
    );
    // These come from a request, whose schema has refused every unknown key.
    evidence.spec = clean.spec;
    for (const [place, { control, run }] of clean.controls.entries()) {
      evidence.controls[place] = { control, run: { ...evidence.controls[place].run, spec: run.spec } };
    }
    expect(evidence.controls[1].run.judges[0].judgments[0].outcome.added).toBe("a private note");
    expect(allText(await exported(evidence))).not.toContain("a private note");
  });

  it("leaves behind providers' error texts, and kept columns that no judge is scored from", async () => {
    const miss = { kind: "transport-miss", cause: "unauthorised", detail: "Tenant 72f988bf is refused." } as const;
    const zip = await exported(
      smallRun({
        units: pairs(20, (_, label) => ({ kept: { old: String(label), customer: "Account 4417" } })),
        judges: {
          terra: { says: () => miss, halt: { reason: "unreachable", cause: miss.cause, detail: miss.detail } },
          legacy: { recorded: { holds: "verdicts", column: "old" } },
        },
      }),
    );
    expect(allText(zip)).not.toMatch(/Tenant|Account 4417/);
    expect(JSON.parse(filesOf(zip)["report.json"] ?? "").judges[1].agreement.hits).toBe(20);
    expect(verifyBundle(zip).verified).toBe(true);
  });
});

it("takes no blank banned string, and no secrets from the user", () => {
  expect(exportOptionsSchema.parse({})).toEqual({ banned: [] });
  expect(exportOptionsSchema.safeParse({ banned: [" "] }).success).toBe(false);
  expect(exportOptionsSchema.safeParse({ secrets: [] }).success).toBe(false);
});
