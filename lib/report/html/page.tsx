import { hash } from "node:crypto";
import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { BASE_STYLE } from "./style/base.ts";
import { CHART_STYLE } from "./style/charts.ts";
import { REPORT_STYLE } from "./style/report.ts";

export interface PageScript {
  /** JavaScript, which runs as a module once the page has been read. It must hold nothing that a user wrote. */
  source: string;
  /** Whether it may send requests, which can then go to the page's own origin alone. */
  posts?: boolean;
}

/** No other script runs and nothing is loaded, so text that slipped past escaping could still do no harm. */
function policyFor(script: PageScript | undefined): string {
  const rules = [
    "default-src 'none'",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "form-action 'self'",
    "base-uri 'none'",
  ];
  if (script) rules.push(`script-src 'sha256-${hash("sha256", script.source, "base64")}'`);
  if (script?.posts) rules.push("connect-src 'self'");
  return rules.join("; ");
}

interface PageProps {
  title: string;
  script?: PageScript;
  children?: Child;
}

/** A whole document. The children go inside `<main>` and supply the `<h1>`. */
export function Page({ title, script, children }: PageProps): JSX.Element {
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en-GB">
        <head>
          <meta charset="utf-8" />
          <meta http-equiv="Content-Security-Policy" content={policyFor(script)} />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{title}</title>
          {/* An empty icon stops the browser asking for /favicon.ico. */}
          <link rel="icon" href="data:," />
          <style>{raw(BASE_STYLE + REPORT_STYLE + CHART_STYLE)}</style>
        </head>
        <body>
          <main>{children}</main>
          {script && <script type="module">{raw(script.source)}</script>}
        </body>
      </html>
    </>
  );
}
