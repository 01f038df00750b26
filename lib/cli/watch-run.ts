import { money, whole } from "../base/wording.ts";
import type { Client } from "../client/client.ts";
import type { ImprovementStatus } from "../qualify/improve/status.ts";
import { howToResume } from "../run/resume-command.ts";
import type { RunStatus } from "../run/status.ts";
import { isRemote } from "./connect.ts";
import { say } from "./output.ts";
import { beforeStopping, STORING_CALLS } from "./stop-signals.ts";
import { progressBars, progressLine } from "./views/runs.ts";

const LOG_EVERY_MS = 15_000;

type Progress = Pick<RunStatus, "status" | "judges" | "budget">;

/** A run or an improvement, as a command follows it. */
interface Work<Status> {
  id: string;
  wait(onProgress?: (status: Status) => void): Promise<Status>;
  cancel(): Promise<unknown>;
}

export const runAt = (client: Client, id: string): Work<RunStatus> => ({
  id,
  wait: (onProgress) => client.waitForRun(id, onProgress),
  cancel: () => client.cancel(id),
});

export const improvementAt = (client: Client, id: string): Work<ImprovementStatus> => ({
  id,
  wait: (onProgress) => client.waitForImprovement(id, onProgress),
  cancel: () => client.cancelImprovement(id),
});

/** Shows progress as bars in a terminal, and as an occasional line in a log. */
async function progressShower(): Promise<{ show(status: Progress): void; clear(): void }> {
  if (process.stderr.isTTY) {
    const { createLogUpdate } = await import("log-update");
    const update = createLogUpdate(process.stderr, { showCursor: true });
    return { show: (status) => update(progressBars(status)), clear: () => update.clear() };
  }
  let shownAt = Date.now();
  function show(status: Progress): void {
    if (Date.now() - shownAt < LOG_EVERY_MS) return;
    shownAt = Date.now();
    say(progressLine(status));
  }
  return { show, clear: () => undefined };
}

/**
 * Shows progress until the work ends. If this process runs the work, Ctrl-C or SIGTERM cancels it. Otherwise they only
 * stop the watching.
 */
export async function watch<Status extends Progress>(work: Work<Status>, isOurs = !isRemote()): Promise<Status> {
  const { id } = work;
  const progress = await progressShower();
  let isLeaving = false;
  const stopWatching = beforeStopping(async () => {
    isLeaving = true;
    progress.clear();
    if (isOurs) say(STORING_CALLS);
    say(isOurs ? howToResume(id) : `The run goes on. To see it: judgeproof follow ${id}`);
    // The cancel is refused if the run has just ended.
    const isCancelled = isOurs && (await work.cancel().catch(() => null));
    if (isCancelled) await work.wait();
  });
  const status = await work.wait((latest) => {
    if (!isLeaving) progress.show(latest);
  });
  // The process is about to exit, and must print no report of a run that was stopped.
  if (isLeaving) await new Promise(() => undefined);
  stopWatching();
  progress.clear();

  if (status.status === "paused" && status.budget) {
    const { limit, spent } = status.budget;
    const cost = limit.money ? ` and ${money(spent.money)}` : "";
    const where = status.judges.length > 0 ? `: ${progressLine(status)}` : "";
    say(`The run reached its budget, having spent ${whole(spent.tokens)} tokens${cost}${where}.`);
    say(howToResume(id, limit));
  }
  return status;
}

export async function watchRun(client: Client, id: string, isOurs?: boolean): Promise<RunStatus> {
  const status = await watch(runAt(client, id), isOurs);
  if (status.result) return status;
  throw new Error(`Run ${id} was cut off. ${status.failure ?? ""}\nNothing stored is lost. ${howToResume(id)}`);
}
