import type { JSX } from "hono/jsx/jsx-runtime";
import pMap from "p-map";
import { describePurpose } from "../analysis/verdict/summary.ts";
import { moment, money, whole } from "../base/wording.ts";
import type { Host } from "../host/services.ts";
import { facts, list, type Part, table, text, verdictCell } from "../report/view/blocks.ts";
import { runsIn } from "../run/run.ts";
import { isUnderWay, type RunStatus, summariseRun } from "../run/status.ts";
import { Layout, Parts, SmallPrint } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { statusBadge } from "./wording.ts";

export const REFRESH_SECONDS = 3;

type JudgeStatus = RunStatus["judges"][number];

const HALTS: Record<NonNullable<JudgeStatus["halted"]>, string> = {
  unreachable: "stopped: its deployment cannot be reached",
  guard: "stopped: too many misses",
  "model-changed": "stopped: its deployment now serves another model",
  "cannot-pass": "stopped early: it can no longer pass",
  budget: "stopped: the budget is spent",
};

const STOPS: Partial<Record<RunStatus["status"], string>> = {
  paused: "The run has reached its budget. To go on, raise it with --budget-tokens or --budget-money.",
  cancelled: "The run was cancelled.",
  interrupted: "The run was cut off.",
};

function Progress({ judge }: { judge: JudgeStatus }): JSX.Element {
  const { name, planned, called, transportMisses, parseMisses, halted } = judge;
  const calls = planned === null ? "No calls yet" : `${whole(called)} of ${whole(planned)} calls`;
  const misses = `misses: ${whole(transportMisses)} transport, ${whole(parseMisses)} parse`;
  return (
    <div class="progress">
      <label>
        {name} <progress value={called} max={planned || 1} />
      </label>
      <small>
        <SmallPrint details={[calls, called > 0 ? misses : null, halted && HALTS[halted]]} />
      </small>
    </div>
  );
}

/** Whoever needs more time to read must be able to stop the reloading (WCAG 2.2.1). */
function Refreshing({ visit, live }: { visit: Visit; live: boolean }): JSX.Element {
  return (
    <p>
      {live ? `This page refreshes every ${REFRESH_SECONDS} seconds. ` : "This page is not refreshing. "}
      <a href={visit.here(live ? { refresh: "off" } : {})}>{live ? "Stop refreshing" : "Start refreshing"}</a>
    </p>
  );
}

function Stopped({ run: { id, status, failure, purpose } }: { run: RunStatus }): JSX.Element | null {
  if (!STOPS[status]) return null;
  return (
    <div class="callout unsure">
      <p>
        {STOPS[status]} {failure}
      </p>
      {purpose.kind !== "monitor" && (
        <p>
          Its judgments are kept: <code>judgeproof resume {id}</code>
        </p>
      )}
    </div>
  );
}

const verdictsOf = ({ headline, verdicts }: NonNullable<RunStatus["result"]>): Part[] => [
  text(headline),
  table("Verdicts", verdicts, { Judge: ({ judge }) => judge, Verdict: ({ verdict }) => verdictCell(verdict) }),
];

function budgetOf({ limit, spent }: NonNullable<RunStatus["budget"]>): Part {
  return facts({
    Tokens: limit.tokens ? `${whole(spent.tokens)} spent of ${whole(limit.tokens)}` : null,
    Money: limit.money ? `${money(spent.money)} spent of ${money(limit.money)}` : null,
  });
}

/** A control is a run of its own, which this page's link does not open. The report has its comparison. */
async function controlsOf(host: Host, ids: string[]): Promise<Part> {
  const items = await pMap(ids, async (id) => {
    const run = await runsIn(host.store).find(id);
    if (run?.purpose.kind !== "control") return null;
    const { status } = await summariseRun(host, run);
    return { badge: statusBadge(status), lead: run.purpose.control.kind, text: `Run ${id}` };
  });
  return list(items);
}

export async function RunPage(props: { visit: Visit; run: RunStatus; live: boolean }): Promise<JSX.Element> {
  const { visit, run, live } = props;
  const { id, name, status, purpose, createdAt, endedAt, result, judges, budget } = run;
  const controls = await controlsOf(visit.host, run.controls);
  const details = [id, `started ${moment(createdAt)}`, endedAt && `ended ${moment(endedAt)}`];
  return (
    <Layout visit={visit} kicker="Run" title={name} status={statusBadge(status)} details={details}>
      {purpose.kind !== "qualification" && <p>This run is {describePurpose(purpose)}.</p>}
      {isUnderWay(run) ? <Refreshing visit={visit} live={live} /> : <Stopped run={run} />}
      {result && (
        <>
          <h2>Result</h2>
          {/* A control or a check qualifies nobody, so it must not show a PASS. */}
          {purpose.kind === "qualification" && <Parts of={verdictsOf(result)} />}
          <p>
            <a href={await visit.beneath("report")}>Read the report</a>
          </p>
        </>
      )}
      {judges.length > 0 && <h2>Progress</h2>}
      {judges.map((judge) => (
        <Progress judge={judge} />
      ))}
      {budget && (
        <>
          <h2>Budget</h2>
          <Parts of={[budgetOf(budget)]} />
        </>
      )}
      {controls && (
        <>
          <h2>Controls</h2>
          <p class="note">The report compares the run with each control that has completed.</p>
          <Parts of={[controls]} />
        </>
      )}
    </Layout>
  );
}
