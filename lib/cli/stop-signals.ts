import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;
/** npm passes on the Ctrl-C that the terminal has already sent. */
const ECHO_MS = 500;

export const STORING_CALLS = "Storing the calls in flight, which are paid for. Ctrl-C again drops them.";

type Farewell = () => Promise<void>;

const farewells: Farewell[] = [];
let stoppingSince: number | undefined;

function stop(signal: (typeof SIGNALS)[number]): void {
  const exit = (): never => process.exit(128 + constants.signals[signal]);
  if (stoppingSince === undefined) {
    stoppingSince = Date.now();
    void Promise.resolve(farewells.at(-1)?.()).finally(exit);
  } else if (Date.now() - stoppingSince > ECHO_MS) exit();
}

/**
 * On Ctrl-C or SIGTERM, the latest farewell that was given runs before the process exits. A second signal exits at
 * once. This returns a function that takes the farewell back.
 */
export function beforeStopping(farewell: Farewell): () => void {
  for (const signal of SIGNALS) process.off(signal, stop).on(signal, stop);
  farewells.push(farewell);
  return () => void farewells.splice(farewells.indexOf(farewell), 1);
}
