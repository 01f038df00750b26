// The thread that `exportRun` starts. It is built as a file of its own.

import { parentPort, workerData } from "node:worker_threads";
import { Refusal } from "../base/refusal.ts";
import { loadEvidence } from "../run/load-evidence.ts";
import { reportOnEvidence } from "../run/reports.ts";
import { borrowedStore } from "../store/lent-store.ts";
import { exportBundle } from "./export-bundle.ts";
import type { ExportJob, ExportResult } from "./export-run.ts";

async function work({ store: port, run, options }: ExportJob): Promise<ExportResult> {
  try {
    const store = borrowedStore(port);
    const evidence = await loadEvidence(store, run);
    return { zip: await exportBundle(evidence, await reportOnEvidence(store, evidence), options) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: { kind: error.kind, message: error.message, problems: error.problems } };
  }
}

parentPort?.postMessage(await work(workerData));
