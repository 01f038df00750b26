import type { Store } from "../store/store.ts";
import type { JudgeRef } from "./assignment.ts";
import { progressIn } from "./progress.ts";

const WRITE_EVERY_MS = 1000;

const unwritten = new WeakMap<Store, Map<string, number>>();

/**
 * Adds a call to the progress that is shown, which would otherwise stand still until the slowest call of a wave ended.
 * No decision rests on this count, so it is written once a second, and a write that fails is let go.
 */
export function countAnswer(store: Store, { run, execution, judge }: JudgeRef): void {
  const counts = unwritten.get(store) ?? new Map<string, number>();
  unwritten.set(store, counts);
  const key = `${run}/${execution}/${judge}`;
  const waiting = counts.get(key) ?? 0;
  counts.set(key, waiting + 1);
  if (waiting > 0) return;

  function write(): void {
    const count = counts.get(key) ?? 0;
    counts.delete(key);
    progressIn(store, run)
      .update(judge, (progress) => {
        // Once every lane has ended, the tally is complete.
        const isOpen = Object.values(progress.claims).some(({ from, to }) => to > from);
        if (isOpen && progress.execution === execution) progress.answered = (progress.answered ?? 0) + count;
      })
      .catch(() => undefined);
  }
  setTimeout(write, WRITE_EVERY_MS).unref();
}
