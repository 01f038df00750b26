import type { JSX } from "hono/jsx/jsx-runtime";
import pMap from "p-map";
import { z } from "zod";
import type { Purpose } from "../analysis/evidence.ts";
import { describePurpose } from "../analysis/verdict/summary.ts";
import { moment } from "../base/wording.ts";
import { withPresentHeadline } from "../grade/result.ts";
import type { Host } from "../host/services.ts";
import { type Run, runsIn } from "../run/run.ts";
import { type RunSummary, summariseRun } from "../run/status.ts";
import type { Page } from "../store/collection.ts";
import type { PageRequest } from "../store/store.ts";
import { Entries, type Entry, Layout, type Listing, Pager } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { runBadge } from "./wording.ts";

const RUNS_PER_PAGE = 50;
/** Monitors make most of the runs, so many are read at a time in looking for the others. */
const READ_AT_ONCE = 500;

/** Runs are listed apart by purpose, or a monitor's checks would bury those that people started. */
export const runListSchema = z.enum(["runs", "gradings", "checks"]);
type RunList = z.infer<typeof runListSchema>;

const LISTS: Record<RunList, Pick<Listing, "title" | "whenEmpty">> = {
  runs: { title: "Runs", whenEmpty: "There are no runs yet. To qualify some judges: judgeproof run SPEC" },
  gradings: {
    title: "Gradings",
    whenEmpty: "Nothing has been graded yet. To put a qualified judge to work: judgeproof grade RUN JUDGE FILE",
  },
  checks: { title: "Runs made by monitors", whenEmpty: "No monitor has made a run yet." },
};

function listOf({ kind }: Purpose): RunList {
  if (kind === "monitor") return "checks";
  return kind === "grading" ? "gradings" : "runs";
}

const entryFor = (run: RunSummary): Entry => ({
  path: run.id,
  label: run.name,
  status: runBadge(run),
  text: run.result?.headline ?? `This run is ${describePurpose(run.purpose)}. It has no result yet.`,
  details: [moment(run.createdAt), run.id],
});

async function entriesOn(host: Host, list: RunList, { after, limit }: PageRequest): Promise<Page<Entry>> {
  const found: Run[] = [];
  let next: string | null | undefined = after;
  while (next !== null && found.length <= limit) {
    const page: Page<Run> = await runsIn(host.store).page({ after: next, limit: READ_AT_ONCE });
    found.push(...page.items.filter(({ purpose }) => listOf(purpose) === list));
    next = page.next;
  }
  const summarise = async (run: Run): Promise<RunSummary> =>
    summariseRun(host, await withPresentHeadline(host.store, run));
  const runs = await pMap(found.slice(0, limit), summarise, { concurrency: 8 });
  return { items: runs.map(entryFor), next: found.length > limit ? (runs.at(-1)?.id ?? null) : null };
}

const listingOf = (list: RunList): Listing => ({
  ...LISTS[list],
  page: "runs",
  query: { list },
  first: async (host, limit) => (await entriesOn(host, list, { limit })).items,
});

export const RUNS = listingOf("runs");
export const GRADINGS = listingOf("gradings");

interface RunsProps {
  visit: Visit;
  list: RunList;
  after: string | undefined;
}

export async function RunsPage({ visit, list, after }: RunsProps): Promise<JSX.Element> {
  const { items, next } = await entriesOn(visit.host, list, { after, limit: RUNS_PER_PAGE });
  const { title, whenEmpty } = LISTS[list];
  return (
    <Layout visit={visit} kicker="judgeproof" title={title}>
      <nav aria-label="Other runs">
        {runListSchema.options
          .filter((other) => other !== list)
          .map((other) => (
            <a href={visit.here({ list: other })}>{LISTS[other].title}</a>
          ))}
      </nav>
      <Entries visit={visit} entries={items} whenEmpty={after ? "There are no older runs." : whenEmpty} />
      <Pager visit={visit} noun="runs" query={{ list }} after={after} next={next} />
    </Layout>
  );
}
