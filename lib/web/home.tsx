import type { JSX } from "hono/jsx/jsx-runtime";
import { ROUNDS } from "./labelling/round-page.tsx";
import { Entries, Layout, type Listing } from "./layout.tsx";
import { MONITORS } from "./monitors.tsx";
import { GRADINGS, RUNS } from "./runs.tsx";
import type { Visit } from "./visit.ts";

/** Monitors come first, since an alarm cannot wait. */
const LISTINGS: Listing[] = [MONITORS, RUNS, GRADINGS, ROUNDS];

const SHOWN = 5;

async function Section({ visit, listing }: { visit: Visit; listing: Listing }): Promise<JSX.Element> {
  const { title, page, query, whenEmpty } = listing;
  const first = await listing.first(visit.host, SHOWN);
  const entries = first.map((entry) => ({ ...entry, path: entry.path && `${page}/${entry.path}` }));
  return (
    <section>
      <h2>{title}</h2>
      <Entries visit={visit} entries={entries} whenEmpty={whenEmpty} />
      {entries.length > 0 && (
        <nav aria-label={title}>
          <a href={await visit.beneath(page, query)}>All {title.toLowerCase()}</a>
        </nav>
      )}
    </section>
  );
}

export function HomePage({ visit }: { visit: Visit }): JSX.Element {
  return (
    <Layout visit={visit} kicker="judgeproof" title="Home">
      {LISTINGS.map((listing) => (
        <Section visit={visit} listing={listing} />
      ))}
    </Layout>
  );
}
