import { buildReport } from "../../lib/analysis/build-report.ts";
import type { Evidence } from "../../lib/analysis/evidence.ts";
import { renderHtml } from "../../lib/report/html/report.tsx";
import { AT } from "../support/evidence.ts";

/** The report's page, at a time when the gate is open to every judge and a monitor watches each. */
export function htmlOf(evidence: Evidence): string {
  const report = buildReport(evidence);
  const gates = report.judges.map(({ name }) => ({
    judge: name,
    open: true,
    reason: `${name} passed, and its monitor has seen nothing against it.`,
    monitors: [{ name: "weekly", status: "stable" }],
  }));
  return renderHtml(report, evidence, { at: AT, gates });
}

export const unitsIn = (html: string) =>
  Array.from(html.matchAll(/class="unit"[^>]*><summary><b>(.*?)</g), ([, id]) => id);
