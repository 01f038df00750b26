import { createRequire } from "node:module";
import { type MessagePort, Worker } from "node:worker_threads";
import { Refusal } from "../base/refusal.ts";
import type { Run } from "../run/run.ts";
import { lendStore } from "../store/lent-store.ts";
import type { Store } from "../store/store.ts";
import type { ExportOptions } from "./export-bundle.ts";

export interface ExportJob {
  store: MessagePort;
  run: Run;
  options: ExportOptions;
}

type Zip = Uint8Array<ArrayBuffer>;

/** A `Refusal` would lose its class on the way between threads. */
export type ExportResult = { zip: Zip } | { refusal: Pick<Refusal, "kind" | "message" | "problems"> };

function inThread(store: Store, run: Run, options: ExportOptions): Promise<Zip> {
  let worker: Worker;
  return new Promise<Zip>((resolve, reject) => {
    const job: ExportJob = { store: lendStore(store, reject), run, options };
    worker = new Worker(createRequire(import.meta.url).resolve("#export-thread"), {
      workerData: job,
      transferList: [job.store],
    });
    worker.once("error", reject).once("message", (result: ExportResult) => {
      if ("zip" in result) resolve(result.zip);
      else reject(new Refusal(result.refusal.kind, result.refusal.message, result.refusal.problems));
    });
  }).finally(() => worker?.terminate());
}

let previous: Promise<unknown> = Promise.resolve();

/**
 * A large export is seconds of computing, so it has a thread of its own, and requests and model calls go on meanwhile.
 * Each holds a whole run in memory, so they take turns.
 */
export function exportRun(store: Store, run: Run, options: ExportOptions): Promise<Zip> {
  const zip = previous.then(() => inThread(store, run, options));
  previous = zip.then(
    () => undefined,
    () => undefined,
  );
  return zip;
}
