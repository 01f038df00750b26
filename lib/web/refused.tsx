import { STATUS_CODES } from "node:http";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { Refusal } from "../base/refusal.ts";
import { Page } from "../report/html/page.tsx";

function Notice({ title, children }: { title: string; children: Child }): JSX.Element {
  return (
    <Page title={`${title} · judgeproof`}>
      <h1>{title}</h1>
      {children}
    </Page>
  );
}

const WayHome = (): JSX.Element => (
  <>
    <p>To get a link to the home page, run this, or ask whoever looks after judgeproof:</p>
    <pre>judgeproof link</pre>
  </>
);

/** The same for every request, so it tells nobody what exists or why their token failed. */
export function ForbiddenPage(): JSX.Element {
  return (
    <Notice title="This page needs a valid link">
      <p>
        The pages of judgeproof hold private conversations, so each opens only from a signed link. If you were sent one,
        check that you copied all of it.
      </p>
      <WayHome />
    </Notice>
  );
}

/** Only someone who holds a real link to `page` sees this. */
export function ExpiredPage({ page, posted }: { page: string; posted: boolean }): JSX.Element {
  return (
    <Notice title="This link has expired">
      {posted && <p class="callout bad">What you sent just now was not saved. All that was saved earlier is kept.</p>}
      <p>Ask whoever sent it to you for a new one. They can make it with this command:</p>
      <pre>judgeproof link {page}</pre>
    </Notice>
  );
}

export function GonePage(): JSX.Element {
  return (
    <Notice title="This link no longer opens anything">
      <p>
        What it was made for has been deleted, or the link was revoked. It does not open anything that was made later
        under the same name.
      </p>
      <WayHome />
    </Notice>
  );
}

/** Only a refusal is worded for the reader. Any other error may speak of storage, so it goes to the log alone. */
export function FailurePage({ status, error }: { status: number; error: Error }): JSX.Element {
  if (status >= 500) {
    return (
      <Notice title="This page could not be made">
        <p>Try again in a minute. If it fails again, the app's log has the cause, and this tests its storage:</p>
        <pre>judgeproof doctor</pre>
      </Notice>
    );
  }
  const refusal = error instanceof Refusal ? error : null;
  if (refusal?.kind === "not-found") {
    return (
      <Notice title="There is nothing here">
        <p>{refusal.message} It has been deleted, or the link was made with a wrong name.</p>
        <WayHome />
      </Notice>
    );
  }
  return (
    <Notice title="This request was refused">
      <p>{refusal?.message ?? `${STATUS_CODES[status]}.`}</p>
      {refusal?.problems.map(({ field, message }) => (
        <p>
          <code>{field}</code> {message}
        </p>
      ))}
      <p>Nothing was changed. Go back, or open the link again as you were given it.</p>
    </Notice>
  );
}
