import type { JSX } from "hono/jsx/jsx-runtime";
import { passagesIn, type UnitTranscript } from "../../judge/shown.ts";
import { UserText } from "./user-text.tsx";

/** A unit's prompt, its responses, its reference answer, and whatever else the judge saw. */
export function Transcript({ unit }: { unit: UnitTranscript }): JSX.Element {
  return (
    <dl class="transcript">
      {passagesIn(unit).map(({ title, text, response }) => (
        <div class={response && unit.responses.length === 2 ? "side" : undefined}>
          <dt>{response?.model ? `${title} · ${response.model}` : title}</dt>
          <dd>
            <UserText text={text} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
