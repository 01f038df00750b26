import { STATUS_CODES } from "node:http";
import type { JSX } from "hono/jsx/jsx-runtime";
import { Refusal } from "../base/refusal.ts";
import { Page } from "../report/html/page.tsx";

/** The same for every request, so it tells nobody what exists or why their token failed. */
export function ForbiddenPage(): JSX.Element {
  return (
    <Page title="Link needed · judgeproof">
      <h1>This page needs a valid link</h1>
      <p>A link opens one page, and expires. To get a new one, run this, or ask whoever looks after judgeproof:</p>
      <pre>judgeproof link [runs | runs/ID | monitors | monitors/NAME]</pre>
    </Page>
  );
}

/** Only someone who holds a real link to `page` sees this. */
export function ExpiredPage({ page, posted }: { page: string; posted: boolean }): JSX.Element {
  return (
    <Page title="Link expired · judgeproof">
      <h1>This link has expired</h1>
      {posted && <p class="callout bad">What you sent just now was not saved. All that was saved earlier is kept.</p>}
      <p>Ask whoever sent it to you for a new one. They can make it with this command:</p>
      <pre>judgeproof link {page}</pre>
    </Page>
  );
}

export function GonePage(): JSX.Element {
  return (
    <Page title="Link withdrawn · judgeproof">
      <h1>This link no longer opens anything</h1>
      <p>
        What it was made for has been deleted, or the link was revoked. It does not open a later thing of the same name.
      </p>
      <p>Ask whoever sent it to you for a new one. This command makes a link to all that there is now:</p>
      <pre>judgeproof link</pre>
    </Page>
  );
}

/** Only a refusal is worded for the reader. Any other error may speak of storage, so it goes to the log alone. */
export function FailurePage({ status, error }: { status: number; error: Error }): JSX.Element {
  const title = STATUS_CODES[status] ?? "Error";
  const refusal = error instanceof Refusal ? error : null;
  return (
    <Page title={`${title} · judgeproof`}>
      <h1>{title}</h1>
      {refusal && <p>{refusal.message}</p>}
      {refusal?.problems.map(({ field, message }) => (
        <p>
          <code>{field}</code> {message}
        </p>
      ))}
      {status >= 500 && <p>The page could not be made. The app's log has the cause.</p>}
    </Page>
  );
}
