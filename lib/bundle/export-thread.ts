// The thread that `exportRun` starts. It is built as a file of its own.

import { parentPort, workerData } from "node:worker_threads";
import { buildReport } from "../analysis/build-report.ts";
import { Refusal } from "../base/refusal.ts";
import { completedControls, loadEvidence } from "../run/load-evidence.ts";
import { cachedReport } from "../run/reports.ts";
import { borrowedStore } from "../store/lent-store.ts";
import { exportBundle } from "./export-bundle.ts";
import type { ExportJob, ExportResult } from "./export-run.ts";

async function work({ store: port, run, options }: ExportJob): Promise<ExportResult> {
  try {
    const store = borrowedStore(port);
    const controls = await completedControls(store, run);
    const [evidence, cached] = await Promise.all([
      loadEvidence(store, run, controls),
      cachedReport(store, run, controls),
    ]);
    return { zip: await exportBundle(evidence, cached ?? buildReport(evidence), options) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: { kind: error.kind, message: error.message, problems: error.problems } };
  }
}

parentPort?.postMessage(await work(workerData));
