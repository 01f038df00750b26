// A quota is charged a call's whole cap, used or not. So a cap starts small, and follows what the model really uses.
import type { Reply } from "./exchange.ts";

export const LARGEST_CAP = 32_768;
/** A reply that is longer than this with no thought behind it is a model that repeats itself. */
const LARGEST_CAP_WITHOUT_REASONING = 4096;
const SMALLEST_RAISED_CAP = 2048;
const STEP = 256;

/** The cap for a model that gave this whole reply. It has room for one that is twice as long. */
export function capToFit({ tokens }: Reply, sentCap: number): number {
  const wanted = tokens ? STEP * Math.ceil((2 * tokens.output) / STEP) : sentCap;
  return Math.min(LARGEST_CAP, Math.max(SMALLEST_RAISED_CAP, wanted));
}

/** The server ended the reply at a limit of its own, such as the end of its context. */
export const endedBeforeCap = ({ cutOff, text, tokens }: Reply, sentCap: number): boolean =>
  cutOff && text !== "" && tokens !== null && tokens.output < sentCap / 2;

/** The cap to try after a reply that was cut off. Undefined when a larger one would not help. */
export function capAfterCutOff(reply: Reply, sentCap: number): number | undefined {
  if (!reply.cutOff || endedBeforeCap(reply, sentCap)) return undefined;
  // Fewer characters than tokens means that the tokens went on hidden reasoning.
  const largest = reply.hasReasoned || reply.text.length < sentCap / 2 ? LARGEST_CAP : LARGEST_CAP_WITHOUT_REASONING;
  return sentCap < largest ? Math.min(largest, Math.max(SMALLEST_RAISED_CAP, 4 * sentCap)) : undefined;
}
