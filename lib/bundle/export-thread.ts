// The thread that `exportRun` starts. It is built as a file of its own.

import { parentPort, workerData } from "node:worker_threads";
import { Refusal } from "../base/refusal.ts";
import { loadEvidence } from "../run/load-evidence.ts";
import { borrowedStore } from "../store/lent-store.ts";
import { exportBundle } from "./export-bundle.ts";
import type { ExportJob, ExportResult } from "./export-run.ts";

async function work({ store, run, options }: ExportJob): Promise<ExportResult> {
  try {
    return { zip: exportBundle(await loadEvidence(borrowedStore(store), run), options) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: { kind: error.kind, message: error.message, problems: error.problems } };
  }
}

parentPort?.postMessage(await work(workerData));
