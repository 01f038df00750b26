import type { JSX } from "hono/jsx/jsx-runtime";
import { isCalled } from "../judge/judge.ts";
import { singlesIn } from "../judge/panel.ts";
import { judgeAtWork } from "../run/answers.ts";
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
  const singles = singlesIn(await judgeAtWork(store, spec)).filter(isCalled);
  const instructions = new Set(singles.map(({ template }) => template.instructions));
  return (
    <details open={open}>
      <summary>What the judge is asked</summary>
      {Array.from(instructions, (text) => (
        <pre dir="auto">{text}</pre>
      ))}
    </details>
  );
}
