import { html } from "hono/html";
import type { Verdict } from "../analysis/schema/figures.ts";
import type { Grading } from "../analysis/schema/grading.ts";
import type { Report } from "../analysis/schema/report.ts";
import { printable } from "../base/wording.ts";
import { count } from "../stats/share.ts";
import { standInFinding } from "./view/raters.ts";

/** Never "skipped", which CI servers show as green. */
const ELEMENTS: Record<Verdict, "failure" | "error" | null> = {
  PASS: null,
  FAIL: "failure",
  UNDERPOWERED: "failure",
  UNCONFIRMED: "failure",
  MEASURED: "failure",
  CANNOT_PASS: "failure",
  INVALID: "error",
  INCOMPLETE: "error",
};

/** HTML's escapes are XML's too. */
const xml = (text: string): string => String(html`${printable(text)}`);

interface TestCase {
  judge: string;
  axis: string;
  verdict: Verdict;
  reason: string;
}

function testCase({ judge, axis, verdict, reason }: TestCase): string {
  const element = ELEMENTS[verdict];
  const body = element
    ? `<${element} type="${verdict}" message="${verdict}: ${xml(reason)}">${xml(reason)}</${element}>`
    : `<system-out>${xml(reason)}</system-out>`;
  return `    <testcase classname="${xml(judge)}" name="${xml(axis)}">${body}</testcase>`;
}

function testSuite(
  { name, createdAt }: Pick<Report, "name" | "createdAt">,
  cases: TestCase[],
  summary: string[],
): string {
  const tally = (element: string): number => count(cases, ({ verdict }) => ELEMENTS[verdict] === element);
  const totals = `name="${xml(name)}" tests="${cases.length}" failures="${tally("failure")}" errors="${tally("error")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals} timestamp="${xml(createdAt)}">`,
    ...cases.map(testCase),
    `    <system-out>${summary.map(xml).join("\n")}</system-out>`,
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

/** A test case per candidate and deciding axis. */
export function renderJunit(report: Report): string {
  const { headline, warnings, judges, decides } = report;
  const cases = judges.flatMap(({ name, axes }) =>
    axes.filter(({ axis }) => decides.includes(axis)).map((result) => ({ ...result, judge: name })),
  );
  const standIns = judges.flatMap(({ name, altTest }) => (altTest ? `${name}: ${standInFinding(altTest)}` : []));
  return testSuite(report, cases, [headline, ...warnings.map(({ message }) => message), ...standIns]);
}

/** One test case: that the threshold is met or, where none was given, that there is a result. */
export function renderGradingJunit(grading: Grading): string {
  const { purpose, outcome, check, headline, warnings } = grading;
  const verdict = outcome === "no-result" ? "INVALID" : check?.passed === false ? "FAIL" : "PASS";
  const reason = check && outcome === "measured" ? check.reason : headline;
  return testSuite(
    grading,
    [{ judge: purpose.judge, axis: check ? "threshold" : "grading", verdict, reason }],
    [headline, ...warnings],
  );
}
