import { html } from "hono/html";
import type { Verdict } from "../analysis/schema/figures.ts";
import type { AxisReport } from "../analysis/schema/judge.ts";
import type { Report } from "../analysis/schema/report.ts";
import { printable } from "../base/wording.ts";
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

function testCase(judge: string, { axis, verdict, reason }: AxisReport): string {
  const element = ELEMENTS[verdict];
  const body = element
    ? `<${element} type="${verdict}" message="${verdict}: ${xml(reason)}">${xml(reason)}</${element}>`
    : `<system-out>${xml(reason)}</system-out>`;
  return `    <testcase classname="${xml(judge)}" name="${xml(axis)}">${body}</testcase>`;
}

/** A test case per candidate and deciding axis. */
export function renderJunit({ name, createdAt, headline, warnings, judges: all, decides }: Report): string {
  const judges = all.map((judge) => ({ ...judge, axes: judge.axes.filter(({ axis }) => decides.includes(axis)) }));
  const results = judges.flatMap(({ axes }) => axes.map(({ verdict }) => ELEMENTS[verdict]));
  const tally = (element: string): number => results.filter((result) => result === element).length;
  const counts = `tests="${results.length}" failures="${tally("failure")}" errors="${tally("error")}"`;
  const totals = `name="${xml(name)}" ${counts}`;
  const standIns = judges.flatMap(({ name, altTest }) => (altTest ? `${name}: ${standInFinding(altTest)}` : []));
  const summary = [headline, ...warnings.map(({ message }) => message), ...standIns].map(xml).join("\n");
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals} timestamp="${xml(createdAt)}">`,
    ...judges.flatMap((judge) => judge.axes.map((axis) => testCase(judge.name, axis))),
    `    <system-out>${summary}</system-out>`,
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
