import { z } from "zod";
import { loadEvidence } from "../run/load-evidence.ts";
import { endedRun, reportOf } from "../run/reports.ts";
import type { Store } from "../store/store.ts";

export const reportFormatSchema = z.enum(["json", "html", "markdown", "junit", "csv"]);
export type ReportFormat = z.infer<typeof reportFormatSchema>;

export const MEDIA_TYPES: Record<ReportFormat, string> = {
  json: "application/json",
  html: "text/html",
  markdown: "text/markdown",
  junit: "application/xml",
  csv: "text/csv",
};

/** Each view is loaded when it is asked for: most commands need none of them. */
export async function renderReport(store: Store, id: string, format: ReportFormat): Promise<string> {
  const run = await endedRun(store, id);
  const report = await reportOf(store, run);
  switch (format) {
    case "json":
      return JSON.stringify(report);
    case "markdown":
      return (await import("../report/markdown.ts")).renderMarkdown(report);
    case "junit":
      return (await import("../report/junit.ts")).renderJunit(report);
    case "html":
      return (await import("../report/html/report.tsx")).renderHtml(report, await loadEvidence(store, run));
    case "csv":
      return (await import("../report/csv.ts")).renderCsv(report, await loadEvidence(store, run));
  }
}
