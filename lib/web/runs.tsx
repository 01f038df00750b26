import type { JSX } from "hono/jsx/jsx-runtime";
import pMap from "p-map";
import { describePurpose } from "../analysis/verdict/summary.ts";
import { moment } from "../base/wording.ts";
import { runsIn } from "../run/run.ts";
import { type RunSummary, summariseRun } from "../run/status.ts";
import { Entries, type Entry, Layout, Pager } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { statusBadge } from "./wording.ts";

const RUNS_PER_PAGE = 50;

const entryFor = ({ id, name, status, purpose, createdAt, result }: RunSummary): Entry => ({
  path: id,
  label: name,
  status: statusBadge(status),
  text: result?.headline ?? `This run is ${describePurpose(purpose)}. It has no result yet.`,
  details: [moment(createdAt), id],
});

export async function RunsPage({ visit, after }: { visit: Visit; after: string | undefined }): Promise<JSX.Element> {
  const { items, next } = await runsIn(visit.host.store).page({ after, limit: RUNS_PER_PAGE });
  const runs = await pMap(items, (run) => summariseRun(visit.host, run), { concurrency: 8 });
  return (
    <Layout visit={visit} kicker="judgeproof" title="Runs">
      {runs.length > 0 ? (
        <Entries visit={visit} entries={runs.map(entryFor)} />
      ) : (
        <p>
          There are no {after ? "older runs" : "runs yet"}. Start one with <code>judgeproof run SPEC</code>.
        </p>
      )}
      <Pager visit={visit} noun="runs" after={after} next={next} />
    </Layout>
  );
}
