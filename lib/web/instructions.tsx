import type { JSX } from "hono/jsx/jsx-runtime";
import { watchedJudge } from "../monitor/monitor.ts";
import type { Spec } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";

/** The instructions that a monitor's judge is sent: its own messages, or the rubric with the axes and any scale. */
export async function Instructions({
  store,
  spec,
  open,
}: {
  store: Store;
  spec: Spec;
  open?: boolean;
}): Promise<JSX.Element> {
  const { template } = await watchedJudge(store, spec);
  return (
    <details open={open}>
      <summary>What the judge is asked</summary>
      <pre dir="auto">{template.instructions}</pre>
    </details>
  );
}
