import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import { counted, whole } from "../../base/wording.ts";
import { Page } from "../../report/html/page.tsx";
import { isFinished } from "../../rounds/answers.ts";
import { count } from "../../stats/share.ts";
import { KEPT_ANOTHER, LABELLING_SCRIPT } from "./script.ts";
import { LABELLING_STYLE } from "./style.ts";
import { type SheetProps, UnitForm } from "./unit-form.tsx";

function Finished({ visit, view: { sheet, ending }, answers }: SheetProps): JSX.Element {
  const skipped = sheet.items.filter((item) => answers.get(item)?.skipped);
  const last = sheet.items.at(-1);
  return (
    <section class="finished">
      <h2>There is nothing left to answer</h2>
      <p class="callout good">
        Thank you. All is saved: {counted(sheet.items.length - skipped.length, "unit")} answered, and{" "}
        {whole(skipped.length)} skipped. You can close this page.
      </p>
      <nav aria-label="Look again">
        {last !== undefined && <a href={visit.here({ item: String(last) })}>Go back to the last unit</a>}
        {skipped.length > 0 && <a href={visit.here({ item: String(skipped[0]) })}>Go to the first skipped unit</a>}
      </nav>
      {ending}
    </section>
  );
}

/**
 * `item` is undefined when none is left. `wasRefused` says that the last answer was not saved, as another was there
 * first.
 */
export function SheetPage(props: SheetProps & { item: number | undefined; wasRefused: boolean }): JSX.Element {
  const { view, answers, item, wasRefused } = props;
  const { items, question } = view.sheet;
  const done = count(items, (one) => isFinished(answers.get(one)));
  return (
    <Page title={`${view.title} · judgeproof`} script={LABELLING_SCRIPT}>
      <style href="labelling" precedence="last">
        {raw(LABELLING_STYLE)}
      </style>
      <header>
        <h1>{view.title}</h1>
        <p class="note">
          <span id="done">{whole(done)}</span> of {whole(items.length)} done · <span id="saving">All saved</span>
        </p>
        <progress aria-label="Units done" value={done} max={Math.max(1, items.length)} />
        <div class="alerts" role="alert">
          <p id="trouble" class="callout bad">
            {wasRefused && KEPT_ANOTHER}
          </p>
          <p id="offline" class="callout unsure">
            There is no connection. Your answers are kept in this browser, and are sent as soon as it is back.
          </p>
        </div>
      </header>
      {item === undefined ? (
        <Finished {...props} />
      ) : (
        <>
          <details class="rubric" open>
            <summary>What to judge by</summary>
            {/* A region that scrolls has to take focus, or a keyboard cannot scroll it. */}
            <div dir="auto" tabindex={0}>
              {question.rubric}
            </div>
            <p class="note">
              Give your own view, and skip a unit only if you cannot judge it. You can stop at any time, and come back
              by the same link. <span class="hint">The key beside an answer saves it and moves on.</span>
            </p>
          </details>
          <UnitForm {...props} item={item} />
        </>
      )}
    </Page>
  );
}
