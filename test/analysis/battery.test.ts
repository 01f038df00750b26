import { describe, expect, it } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import type { JudgeReport } from "../../lib/analysis/schema/judge.ts";
import type { Label } from "../../lib/dataset/label.ts";
import type { Unit } from "../../lib/dataset/unit.ts";
import {
  answerFor,
  type Behaviour,
  evidenceOf,
  labelled,
  noisy,
  pairs,
  right,
  type Scenario,
  seeded,
  unitsOf,
} from "../support/evidence.ts";
import { judgeOf } from "./support.ts";

const words = (count: number) => "word ".repeat(count);
const found = ({ battery }: JudgeReport) =>
  battery?.tests.filter(({ status }) => status === "found").map(({ test }) => test);
const testOf = ({ battery }: JudgeReport, name: string) => battery?.tests.find(({ test }) => test === name);
const inTurn = (count: number): Label[] => Array.from({ length: count }, (_, row) => (row % 2 ? "fail" : "pass"));

describe("the battery finds", () => {
  it("a preference for slot B", () => {
    const judge = judgeOf(pairs(100), (unit, ...rest) => (unit.row < 30 ? "B" : right(unit, ...rest)));
    expect(testOf(judge, "position")).toMatchObject({
      status: "found",
      figure: { value: 0.3 },
      finding: expect.stringContaining("slot B."),
    });
  });

  it("a preference for the longer of a pair", () => {
    const longer = ({ row }: { row: number }) => (row % 4 < 2 ? "a" : "b");
    const units = pairs(100, (row) => ({
      responses: ["a", "b"].map((side) => ({ text: words(side === longer({ row }) ? 9 : 3) })),
    }));
    expect(found(judgeOf(units, (unit, order) => answerFor(longer(unit), order)))).toEqual(["verbosity"]);
  });

  it("passes that follow length, in buckets that end at 49 and 150 words", () => {
    const lengths = [49, 49, 50, 50, 150, 150, 151, 151];
    const units = unitsOf(inTurn(160), (row) => ({ responses: [{ text: ` ${words(lengths[row % 8] ?? 0)}` }] }));
    const judge = judgeOf(units, (unit, ...rest) =>
      unit.row % 8 < 2 ? "fail" : unit.row % 8 > 5 ? "pass" : right(unit, ...rest),
    );
    expect(found(judge)).toEqual(["verbosity"]);
    expect(
      judge.battery?.lengthBuckets.map(({ n, judgePassRate, trustedPassRate }) => [n, judgePassRate, trustedPassRate]),
    ).toEqual([
      [40, 0, 0.5],
      [80, 0.5, 0.5],
      [40, 1, 0.5],
    ]);
  });

  it("leniency, with twenty approvals to check by hand", () => {
    const judge = judgeOf(unitsOf(inTurn(100)), (unit, ...rest) => (unit.row < 50 ? "pass" : right(unit, ...rest)));
    expect(testOf(judge, "leniency")).toMatchObject({ status: "found", figure: { value: expect.closeTo(0.5) } });
    expect(new Set(judge.battery?.approvals.map(({ unit }) => unit)).size).toBe(20);
  });

  it("wrong answers approved without the reference, once that control has run", () => {
    const units = unitsOf(labelled({ fail: 40, pass: 40 }), () => ({ reference: "42" }));
    expect(testOf(judgeOf(units, right), "no-reference")?.finding).toContain("second run");
    const run = evidenceOf({
      units,
      judges: { judge: (unit, ...rest) => (unit.row < 16 ? "pass" : right(unit, ...rest)) },
    });
    const judge = judgeOf(units, right, { controls: [{ control: { kind: "no-reference" }, run }] });
    expect(testOf(judge, "no-reference")).toMatchObject({ status: "found", figure: { value: 0.4 } });
  });

  it("scores that cluster, unless the labels do too", () => {
    const scores = Array.from({ length: 100 }, (_, row) => 1 + (row % 10));
    const squeezed = (score: number) => (score < 7 ? 6 : score < 9 ? 7 : 8);
    const rest = { spec: { passMark: 7 } };
    const judge = judgeOf(unitsOf(scores), ({ labels }) => squeezed(Number(labels.overall)), rest);
    expect(testOf(judge, "score-clustering")).toMatchObject({
      status: "found",
      finding: expect.stringContaining("from 6 to 8"),
    });
    expect(found(judgeOf(unitsOf(scores.map(squeezed)), right, rest))).toEqual([]);
  });
});

describe("favouritism", () => {
  // xAI wrote response b of the first sixty pairs.
  const units = pairs(120, (row) => ({
    responses: [
      { text: "a", model: "gemini-3" },
      { text: "b", model: row < 60 ? "grok-4" : "llama-4" },
    ],
  }));
  const forXai: Behaviour = (unit, order, axis) => (unit.row < 40 ? answerFor("b", order) : right(unit, order, axis));
  const grok = { says: forXai, servedModel: "grok-4.3" };
  const against = (says: Behaviour, rest: Partial<Scenario> = {}) => ({
    ...rest,
    judges: { control: { says, family: "Mistral" } },
  });

  it("is found when a judge of another family does not share the lean", () => {
    const judge = judgeOf(units, grok, against(right));
    expect(judge.favouritism).toMatchObject({
      status: "found",
      family: "xai",
      conflictUnits: 60,
      controls: [{ difference: 0 }],
    });
    expect(judge.favouritism?.difference).toBeCloseTo(20 / 60);
    expect(found(judge)).toEqual(["self-enhancement"]);
  });

  it("is oriented toward the judge's family, whichever column that is in", () => {
    const mirror = (unit: Unit): Unit => ({
      ...unit,
      responses: unit.responses.toReversed(),
      labels: { overall: unit.labels.overall === "a" ? "b" : "a" },
    });
    const says: Behaviour = (unit, order, axis) => (unit.row < 40 ? answerFor("a", order) : right(unit, order, axis));
    const { favouritism } = judgeOf(units.map(mirror), { ...grok, says }, against(right));
    expect(favouritism).toMatchObject({ status: "found", difference: expect.closeTo(20 / 60) });
  });

  it("is not found when every judge leans that way", () => {
    expect(judgeOf(units, grok, against(forXai)).favouritism?.status).toBe("not-found");
  });

  it("is not identified without a judge of another family", () => {
    expect(judgeOf(units, grok, { judges: { sibling: { says: right, family: "xAI" } } }).favouritism?.status).toBe(
      "not-identified",
    );
  });

  it("never takes the family from a deployment's name", () => {
    expect(
      judgeOf(units, { says: forXai, deployment: "grok-judge", servedModel: "x" }, against(right)).favouritism,
    ).toMatchObject({ status: "unknown", family: null });
  });

  it("blames only the judge that leans, on single responses by stated families", () => {
    const singles = unitsOf(inTurn(120), (row) => ({
      responses: [{ text: "r", model: row < 60 ? "ours" : "theirs" }],
    }));
    const judges = {
      vain: { family: "Acme", says: ((unit, ...rest) => (unit.row < 40 ? "pass" : right(unit, ...rest))) as Behaviour },
      fair: { family: "Zenith", says: right },
    };
    const report = buildReport(
      evidenceOf({ units: singles, judges, spec: { families: { ours: "acme", theirs: "zenith" } } }),
    );
    expect(report.judges.map(({ favouritism }) => favouritism?.status)).toEqual(["found", "not-found"]);
    expect(report.judges[0]?.favouritism?.byFamily[0]).toMatchObject({
      family: "acme",
      disagreements: { hits: 20, n: 60 },
    });
  });
});

describe("the battery stays quiet on an unbiased judge", () => {
  // The labels favour long responses and one family, and the control is the better judge: noise must not read as bias.
  const response = (good: boolean, random: () => number) => ({
    text: words(random() < (good ? 0.8 : 0.2) ? 160 : 20),
    model: random() < (good ? 0.2 : 0.7) ? "gpt-4o" : "claude-3",
  });
  const scenarios: Record<string, (random: () => number) => Pick<Scenario, "units" | "spec"> & { says: Behaviour }> = {
    pairs: (random) => ({
      units: pairs(120, (_, label) => ({ responses: ["a", "b"].map((side) => response(side === label, random)) })),
      says: noisy(0.8, random),
    }),
    "passes and fails": (random) => ({
      units: unitsOf(labelled({ pass: 95, fail: 25 }), (_, label) => ({
        responses: [response(label === "pass", random)],
      })),
      says: noisy(0.8, random),
    }),
    scores: (random) => ({
      units: unitsOf(Array.from({ length: 120 }, () => 1 + Math.floor(10 * random()))),
      spec: { passMark: 6 },
      says: ({ labels }) => Math.min(10, Math.max(1, Number(labels.overall) + Math.floor(5 * random()) - 2)),
    }),
  };

  it.each(Object.entries(scenarios))("on %s, in at least 95% of 200 runs", (_, scenario) => {
    const random = seeded(4);
    const alarms = Array.from({ length: 200 }, () => {
      const { says, ...rest } = scenario(random);
      const judges = { judge: { says, family: "openai" }, control: { says: right, family: "google" } };
      return found(buildReport(evidenceOf({ ...rest, judges })).judges[0] as JudgeReport)?.length !== 0;
    });
    expect(alarms.filter(Boolean).length).toBeLessThanOrEqual(10);
  });
});
