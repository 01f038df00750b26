import type { JSX } from "hono/jsx/jsx-runtime";
import pMap from "p-map";
import type { JudgeReport } from "../analysis/schema/judge.ts";
import { resultsIn } from "../analysis/verdict/ranking.ts";
import { describePurpose } from "../analysis/verdict/summary.ts";
import { moment, money, whole } from "../base/wording.ts";
import type { Host } from "../host/services.ts";
import { Blocks } from "../report/html/blocks.tsx";
import { facts, list, type MaybeBlock, table, text, verdictCell } from "../report/view/blocks.ts";
import { reportOf } from "../run/reports.ts";
import { howToResume } from "../run/resume-command.ts";
import { runsIn } from "../run/run.ts";
import { isUnderWay, type RunStatus, summariseRun } from "../run/status.ts";
import { Layout, NextSteps, SmallPrint } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { runBadge } from "./wording.ts";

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
  paused: "The run has reached its budget.",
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

function Stopped({ run: { status, failure } }: { run: RunStatus }): JSX.Element | null {
  if (!STOPS[status]) return null;
  return (
    <p class="callout unsure">
      {STOPS[status]} Its judgments are kept. {failure}
    </p>
  );
}

/** The run's own record does not say why a judge has no valid result, and leaves out the reference judge. */
async function invalidJudges({ store }: Host, { id, result }: RunStatus): Promise<JudgeReport[]> {
  if (!result) return [];
  const run = await runsIn(store).get(id);
  if (!run.spec.reference && result.verdicts.every(({ verdict }) => verdict !== "INVALID")) return [];
  return resultsIn(await reportOf(store, run)).filter(({ verdict }) => verdict === "INVALID");
}

function Invalid({ judge, isCandidate }: { judge: JudgeReport; isCandidate: boolean }): JSX.Element {
  const { name, reason, guard, misses } = judge;
  const miss = misses.find(({ kind }) => kind === guard);
  const sample = miss?.samples[0]?.text;
  return (
    <div class="callout unsure">
      <p class="lead">
        {isCandidate ? "Judge" : "The reference judge"} <bdi>{name}</bdi> has no valid result.
      </p>
      <Blocks blocks={[text(reason)]} />
      {sample && <blockquote dir="auto">{sample}</blockquote>}
      <Blocks blocks={[text(miss?.advice)]} />
    </div>
  );
}

function stepsFor(run: RunStatus, invalid: JudgeReport[]): string[] {
  const { id, status, purpose, budget, result, judges } = run;
  if (isUnderWay(run)) return [];
  // A check is made again as a whole, and its runs cannot be resumed.
  if (purpose.kind === "monitor") return [`See what the monitor made of it: judgeproof monitors ${purpose.monitor}`];
  if (status !== "completed") return [howToResume(id, status === "paused" ? budget?.limit : undefined)];
  // A grading gives its judge no verdict, and its headline has the cause.
  const hasLostCalls =
    purpose.kind === "grading"
      ? result?.outcome === "no-result" &&
        judges.some((judge) => judge.transportMisses > 0 || judge.halted === "unreachable")
      : invalid.some(({ guard }) => guard === "transport");
  const steps = [
    hasLostCalls &&
      `If the cause can be mended with no change to the spec, ask again for what was lost: judgeproof resume ${id}`,
    invalid.length > 0 &&
      purpose.kind === "qualification" &&
      `If you change the spec, the judges that stay the same need not be paid for again: judgeproof run SPEC --reuse ${id}`,
  ];
  return steps.filter((step) => step !== false);
}

const verdictsOf = ({ verdicts }: NonNullable<RunStatus["result"]>): MaybeBlock =>
  table("Verdicts", verdicts, { Judge: ({ judge }) => judge, Verdict: ({ verdict }) => verdictCell(verdict) });

function budgetOf({ limit, spent }: NonNullable<RunStatus["budget"]>): MaybeBlock {
  return facts({
    Tokens: limit.tokens ? `${whole(spent.tokens)} spent of ${whole(limit.tokens)}` : null,
    Money: limit.money ? `${money(spent.money)} spent of ${money(limit.money)}` : null,
  });
}

/** A control is a run of its own, which this page's link does not open. The report has its comparison. */
async function controlsOf(host: Host, ids: string[]): Promise<MaybeBlock> {
  const items = await pMap(ids, async (id) => {
    const run = await runsIn(host.store).find(id);
    if (run?.purpose.kind !== "control") return null;
    return { badge: runBadge(await summariseRun(host, run)), lead: run.purpose.control.kind, text: `Run ${id}` };
  });
  return list(items);
}

interface RunProps {
  visit: Visit;
  run: RunStatus;
  live: boolean;
  /** The link is to the run's report, and there is none at present. */
  inPlaceOfReport?: boolean;
}

export async function RunPage({ visit, run, live, inPlaceOfReport }: RunProps): Promise<JSX.Element> {
  const { id, name, purpose, createdAt, endedAt, result, judges, budget } = run;
  const controls = await controlsOf(visit.host, run.controls);
  const invalid = await invalidJudges(visit.host, run);
  const candidates = result?.verdicts.map(({ judge }) => judge) ?? [];
  const details = [id, `started ${moment(createdAt)}`, endedAt && `ended ${moment(endedAt)}`];
  return (
    <Layout
      visit={visit}
      kicker={purpose.kind === "grading" ? "Grading" : "Run"}
      title={name}
      status={runBadge(run)}
      details={details}
    >
      {inPlaceOfReport && <p class="callout void">This link will show the report once the run has ended.</p>}
      {purpose.kind !== "qualification" && !result && <p>This run is {describePurpose(purpose)}.</p>}
      {isUnderWay(run) ? <Refreshing visit={visit} live={live} /> : <Stopped run={run} />}
      {invalid.map((judge) => (
        <Invalid judge={judge} isCandidate={candidates.includes(judge.name)} />
      ))}
      <NextSteps steps={stepsFor(run, invalid)} />
      {result && (
        <>
          <h2>Result</h2>
          <p>{result.headline}</p>
          {/* A control or a check qualifies nobody, so it must not show a PASS. */}
          {purpose.kind === "qualification" && <Blocks blocks={[verdictsOf(result)]} />}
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
          <Blocks blocks={[budgetOf(budget)]} />
        </>
      )}
      {controls && (
        <>
          <h2>Controls</h2>
          <p class="note">The report compares the run with each control that has completed.</p>
          <Blocks blocks={[controls]} />
        </>
      )}
    </Layout>
  );
}
