import { medianSorted } from "simple-statistics";
import type { CallResult, Progress } from "./progress.ts";

/** A rare long reply is cheaper to ask for twice than to reserve room for in every call. */
const RARE = { calls: 3, share: 0.03 };

/** Raises the judge's cap once enough calls have had to be made again with a larger one. Says if it did. */
export function followCap(progress: Progress, results: CallResult[]): boolean {
  const parameters = progress.setup?.parameters;
  const fresh = results.flatMap(({ neededCap }) => neededCap ?? []);
  if (!parameters || fresh.length === 0) return false;
  const needed = [...(progress.neededCaps ?? []), ...fresh].filter((cap) => cap > parameters.maxTokens);
  needed.sort((left, right) => left - right);
  const isRare = needed.length < Math.max(RARE.calls, RARE.share * progress.tally.called);
  progress.neededCaps = isRare ? needed : [];
  if (isRare) return false;
  const maxTokens = Math.ceil(medianSorted(needed));
  progress.tokensPerCall += maxTokens - parameters.maxTokens;
  parameters.maxTokens = maxTokens;
  return true;
}
