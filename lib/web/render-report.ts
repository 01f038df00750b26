import { z } from "zod";
import { gradedRows } from "../grade/graded-rows.ts";
import { gradingOf } from "../grade/result.ts";
import type { GradingRun } from "../grade/tabulate.ts";
import { isGrading } from "../grade/tabulate.ts";
import type { Services } from "../host/services.ts";
import { gradingView } from "../report/view/grading.ts";
import { loadEvidence } from "../run/load-evidence.ts";
import { endedRun, reportOf } from "../run/reports.ts";
import type { Store } from "../store/store.ts";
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

async function renderGrading(store: Store, run: GradingRun, format: ReportFormat): Promise<string> {
  if (format === "csv") return (await import("../report/csv.ts")).renderGradedRows(await gradedRows(store, run));
  const grading = await gradingOf(store, run);
  switch (format) {
    case "json":
      return JSON.stringify(grading);
    case "markdown":
      return (await import("../report/markdown.ts")).markdownOf(gradingView(grading));
    case "junit":
      return (await import("../report/junit.ts")).renderGradingJunit(grading);
    case "html":
      return (await import("../report/html/report.tsx")).renderGradingHtml(grading);
  }
}

/** Each view is loaded when it is asked for: most commands need none of them. */
export async function renderReport(services: Services, id: string, format: ReportFormat): Promise<string> {
  const { store } = services;
  const run = await endedRun(store, id);
  if (isGrading(run)) return renderGrading(store, run, format);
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
