import { expect, test } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import { renderMarkdown } from "../../lib/report/markdown.ts";
import { evidenceOf, pairs, right } from "../support/evidence.ts";
import { pairwiseEvidence, SCENARIOS } from "./scenarios.ts";

test("the verdict and the warnings come before the figures", () => {
  const text = renderMarkdown(buildReport(pairwiseEvidence()));
  expect(text).toMatch(/^# support-replies\n\n\*\*steady and patchy pass/);
  expect(text.match(/^## .*/gm)?.slice(0, 3)).toEqual(["## Warnings", "## Verdicts", "## The eight numbers"]);
  expect(text).toContain("| steady | **PASS** | 95% | 88.8–97.8 | 95/100 |");
  expect(text).toContain("| rambling | **INVALID** | – | – | – |");
  expect(text).toContain("`patterns`");
});

test.each(Object.entries(SCENARIOS))("a %s report has no hole where a figure is missing", (_, scenario) => {
  expect(renderMarkdown(buildReport(scenario()))).not.toMatch(/\b(null|undefined|NaN)\b/);
});

test.each([
  ["a|b\n# c", "a\\|b \\# c"],
  ["<img src=x>", "\\<img src=x\\>"],
  ["![x](http://example.test)", "!\\[x\\](http\\://example.test)"],
  ["www.example.test", "www\\.example.test"],
  ["`<b>`", "\\`\\<b\\>\\`"],
  ["1. *one*", "1\\. \\*one\\*"],
  ["__proto__", "\\_\\_proto\\_\\_"],
])("the name %j stays text", (name, escaped) => {
  const report = buildReport(evidenceOf({ units: pairs(40), judges: { [name]: right } }));
  expect(renderMarkdown(report)).toContain(`\n| ${escaped} | **PASS** |`);
});
