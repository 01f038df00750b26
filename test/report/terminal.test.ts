import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import { compareJudges } from "../../lib/analysis/comparison/compare.ts";
import { renderComparison, renderTerminal } from "../../lib/report/terminal/terminal.ts";
import { evidenceOf, pairs, TIMEOUT } from "../support/evidence.ts";
import { pairwiseEvidence, passFailEvidence, SCENARIOS } from "./scenarios.ts";

const PLAIN = { width: 100, colour: false };

const rowsOf = (text: string, name: string) =>
  text
    .split("\n")
    .map((line) => line.split(/ {2,}/))
    .filter(([first]) => first === name)
    .map((cells) => cells.slice(1));

describe("a report", () => {
  const report = buildReport(pairwiseEvidence());
  const text = renderTerminal(report, PLAIN);

  test("opens with the verdict, and ends with what to try next", () => {
    expect(text).toMatch(/^steady and patchy pass/);
    expect(text.split("\n\n").at(-1)).toMatch(/^What to try next\n1\. /);
  });

  test("has the eight numbers", () => {
    // With no trusted ties a coin agrees on a quarter. Wilson's interval for 95 of 100 is 88.8% to 97.8%, and 95/90 is 105.6%.
    expect(text).toContain("Bar 80% · Ceiling 90% · Coin 25% · Majority 50%");
    expect(rowsOf(text, "steady")[0]).toEqual(["PASS", "95%", "88.8–97.8", "95/100", "<0.001", "105.6%"]);
    expect(rowsOf(text, "first-slot")[1]).toEqual(["100%", "100%", "100%", "0", "0", "unknown"]);
  });

  test("gives an INVALID judge its misses and a sample reply, and no figure", () => {
    expect(rowsOf(text, "rambling").slice(0, 2)).toEqual([
      ["INVALID", "–", "–", "–", "–", "–"],
      ["–", "–", "–", "0", "120", "–"],
    ]);
    expect(text).toContain("> Hard to say.");
  });

  test("never shows an unknown cost as zero", () => {
    // 80,000 tokens at 2 a million, and 4,000 at 8.
    expect(rowsOf(text, "steady")[2]).toContain("0.192");
    expect(rowsOf(text, "middling")[2]).toEqual(["200", "80,000", "4,000", "–", "–", "500 ms", "500 ms"]);
  });

  test("holds every warning, reason and next step", () => {
    const sentences = [...report.warnings.map(({ message }) => message), ...report.judges.map(({ reason }) => reason)];
    for (const sentence of [...sentences, ...report.nextSteps]) expect(text.replace(/\s+/g, " ")).toContain(sentence);
  });

  test("is the same text in colour", () => {
    const coloured = renderTerminal(report, { ...PLAIN, colour: true });
    expect(coloured).toContain("\u001b[32mPASS");
    expect(stripVTControlCharacters(coloured)).toBe(text);
  });

  test("shows no agreement column when no judge has a result", () => {
    const broken = renderTerminal(
      buildReport(evidenceOf({ units: pairs(20), judges: { down: () => TIMEOUT } })),
      PLAIN,
    );
    expect(rowsOf(broken, "down")).toEqual([["INVALID"], ["40", "0"]]);
  });
});

describe.each(Object.entries(SCENARIOS))("a %s report with long and hostile names", (_, scenario) => {
  const report = buildReport(scenario((text) => `${text}\u001b]0;title\u0007\r\u009b2J\u202e${"x".repeat(50)}`));

  test.each([60, 80, 100])("fits %i columns, and carries no control character", (width) => {
    const lines = renderTerminal(report, { width, colour: false }).split("\n");
    expect(lines.filter((line) => line.length > width || /[\p{Cc}\u202e]/u.test(line))).toEqual([]);
  });
});

test("a comparison gives the change, the units, and the battery before and after", () => {
  const evidence = passFailEvidence();
  const text = renderComparison(compareJudges({ evidence, judge: "lenient" }, { evidence, judge: "careful" }), PLAIN);
  // Careful is wrong on rows 0, 30, 60 and 90 of the passes, and on 2 of the 60 fails that lenient got wrong.
  expect(rowsOf(text, "overall")).toEqual([
    ["66.7%", "96.7%", expect.stringMatching(/^\+30 /), "better", "58", "4", "<0.001"],
  ]);
  expect(text).toContain("Broken: u0, u30, u60, u90\n");
  expect(text).toContain("and 48 more");
  expect(rowsOf(text, "Leniency")).toEqual([["found", expect.any(String), "not found", expect.any(String)]]);
});
