import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;
/** npm forwards a Ctrl-C that the terminal has also sent, so two signals within this time count as one. */
const ECHO_MS = 500;

export const STORING_CALLS = "Storing the calls in flight, which are paid for. Ctrl-C again drops them.";

type Cleanup = () => Promise<void>;

const cleanups: Cleanup[] = [];
let stoppingSince: number | undefined;

function stop(signal: (typeof SIGNALS)[number]): void {
  const exit = (): never => process.exit(128 + constants.signals[signal]);
  if (stoppingSince === undefined) {
    stoppingSince = Date.now();
    void Promise.resolve(cleanups.at(-1)?.()).finally(exit);
  } else if (Date.now() - stoppingSince > ECHO_MS) exit();
}

/**
 * On Ctrl-C or SIGTERM, the latest cleanup that was registered runs before the process exits. A second signal exits at
 * once. This returns a function that removes the cleanup again.
 */
export function beforeStopping(cleanup: Cleanup): () => void {
  for (const signal of SIGNALS) process.off(signal, stop).on(signal, stop);
  cleanups.push(cleanup);
  return () => void cleanups.splice(cleanups.indexOf(cleanup), 1);
}
