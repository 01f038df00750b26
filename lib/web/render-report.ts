import { z } from "zod";
import type { Services } from "../host/services.ts";
import { loadEvidence } from "../run/load-evidence.ts";
import { endedRun, reportOf } from "../run/reports.ts";
import { presentState } from "./present-state.ts";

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
export async function renderReport(services: Services, id: string, format: ReportFormat): Promise<string> {
  const { store } = services;
  const run = await endedRun(store, id);
  const report = await reportOf(store, run);
  switch (format) {
    case "json":
      return JSON.stringify(report);
    case "markdown":
      return (await import("../report/markdown.ts")).renderMarkdown(report);
    case "junit":
      return (await import("../report/junit.ts")).renderJunit(report);
    case "html": {
      const { renderHtml } = await import("../report/html/report.tsx");
      const state = await presentState(services, run.spec, report);
      return renderHtml(report, await loadEvidence(store, run), state);
    }
    case "csv":
      return (await import("../report/csv.ts")).renderCsv(report, await loadEvidence(store, run));
  }
}
