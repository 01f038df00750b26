import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { moment } from "../base/wording.ts";
import type { Host } from "../host/services.ts";
import { Badge, Sentence } from "../report/html/blocks.tsx";
import { Page } from "../report/html/page.tsx";
import { present, type TonedCell } from "../report/view/blocks.ts";
import { PAGES_STYLE } from "./style.ts";
import type { Visit } from "./visit.ts";

/** Short facts for one line of small print. Those that are null are left out. */
type Details = (string | null)[];

/** A line breaks between them, and not at a hyphen in a date or an id. */
export function SmallPrint({ details }: { details: Details }): JSX.Element {
  return (
    <>
      {present(details).map((detail) => (
        <>
          <span class="detail">{detail}</span>{" "}
        </>
      ))}
    </>
  );
}

interface LayoutProps {
  visit: Visit;
  kicker: string;
  title: string;
  status?: TonedCell;
  details?: Details;
  children?: Child;
}

export function Layout({ visit, kicker, title, status, details, children }: LayoutProps): JSX.Element {
  return (
    <Page title={`${title} · ${kicker}`}>
      {/* Hono moves a style with a precedence into the head. */}
      <style href="pages" precedence="last">
        {raw(PAGES_STYLE)}
      </style>
      <header>
        <p class="note kicker">{kicker}</p>
        <h1>{title}</h1>
        {details && (
          <p class="note">
            {status && <Badge {...status} />} <SmallPrint details={details} />
          </p>
        )}
      </header>
      {children}
      <footer class="note">
        Anyone who has this link can use it, and the links on this page, until {moment(visit.expiresAt.toISOString())}.
      </footer>
    </Page>
  );
}

/** One sentence of advice. If it ends in a command, that is set apart to be copied. */
export function NextStep({ text }: { text: string }): JSX.Element {
  const [words = "", command] = text.split(/(?<=:) (?=judgeproof )/);
  return (
    <>
      <Sentence text={words} /> {command && <code class="command">{command}</code>}
    </>
  );
}

export function NextSteps({ steps }: { steps: string[] }): JSX.Element | null {
  if (steps.length === 0) return null;
  return (
    <section>
      <h2>What to do next</h2>
      <ul>
        {steps.map((step) => (
          <li>
            <NextStep text={step} />
          </li>
        ))}
      </ul>
    </section>
  );
}

export interface Entry {
  /** The page that it opens, from this one; null if that cannot be shown. */
  path: string | null;
  label: string;
  status?: TonedCell;
  text: string;
  details?: Details;
}

/** A page that lists things, as the home page shows it. */
export interface Listing {
  title: string;
  page: string;
  query?: Record<string, string>;
  /** How to make the first one. */
  whenEmpty: string;
  /** The entries at the top of that page. */
  first(host: Host, limit: number): Promise<Entry[]>;
}

interface EntriesProps {
  visit: Visit;
  entries: Entry[];
  whenEmpty?: string;
}

/** A list of links. On a phone its columns stack, where a table's would scroll out of sight. */
export async function Entries({
  visit,
  entries,
  whenEmpty = "There are none to show.",
}: EntriesProps): Promise<JSX.Element> {
  if (entries.length === 0)
    return (
      <p>
        <NextStep text={whenEmpty} />
      </p>
    );
  const addresses = await Promise.all(entries.map(({ path }) => path && visit.beneath(path)));
  return (
    <ul class="entries">
      {entries.map(({ label, status, text, details = [] }, index) => (
        <li>
          {status && <Badge {...status} />}
          {addresses[index] ? <a href={addresses[index]}>{label}</a> : <b>{label}</b>}
          <div>
            {text}{" "}
            <small>
              <SmallPrint details={details} />
            </small>
          </div>
        </li>
      ))}
    </ul>
  );
}

interface PagerProps {
  visit: Visit;
  noun: string;
  /** What every page of this list has in its address. */
  query?: Record<string, string>;
  after: string | undefined;
  next: string | null;
}

export function Pager({ visit, noun, query, after, next }: PagerProps): JSX.Element | null {
  if (!after && !next) return null;
  return (
    <nav aria-label={`Pages of ${noun}`}>
      {after && <a href={visit.here(query)}>Newest {noun}</a>}
      {next && <a href={visit.here({ ...query, after: next })}>Older {noun}</a>}
    </nav>
  );
}
