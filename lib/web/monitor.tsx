import type { JSX } from "hono/jsx/jsx-runtime";
import { counted, moment, points } from "../base/wording.ts";
import { type Check, checksOf } from "../monitor/monitor.ts";
import { checkStatus, type MonitorDetail, monitorDetail } from "../monitor/status.ts";
import { facts, type Part } from "../report/view/blocks.ts";
import { decidingAxes } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { flipsOf } from "./flips.tsx";
import { HistoryChart } from "./history-chart.tsx";
import { Instructions } from "./instructions.tsx";
import { Entries, type Entry, Layout, Pager, Parts } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { checkBadge, statusBadge, TRIGGERS, tallyOf } from "./wording.ts";

/** Several alarms can stand at once, though the status names only the gravest. */
function findingsOf({ status, standing, checkedAt }: MonitorDetail): string[] {
  if (status === "no-baseline") return ["There is no baseline yet, so drift cannot be seen."];
  if (status === "stable") return ["No alarm stands."];
  return [
    standing.drift.length > 0 && `The judge has drifted on ${standing.drift.join(", ")}.`,
    standing.invalid && "The last check had no valid result.",
    (standing.overdue || status === "overdue") && `A check is overdue: none has ended since ${moment(checkedAt)}.`,
  ].filter((finding) => finding !== false);
}

/** The check that the drift alarm rests on. Trials and invalid checks leave that alarm as it stands. */
async function latestMeasured(store: Store, name: string): Promise<Check | null> {
  for await (const check of checksOf(store, name).each()) {
    if (check.trigger !== "prompt" && (check.status === "stable" || check.status === "alarm")) return check;
  }
  return null;
}

/** What someone who has just followed an alarm's link needs first. */
export async function Standing({ visit, monitor }: { visit: Visit; monitor: MonitorDetail }): Promise<JSX.Element> {
  const { name, status, activeCheck } = monitor;
  const latest = await latestMeasured(visit.host.store, name);
  const flipped = latest ? flipsOf(latest).length : 0;
  const active = activeCheck && (await checkStatus(visit.host, name, activeCheck));
  return (
    <div class={`callout ${statusBadge(status).tone}`}>
      <p class="lead">{findingsOf(monitor).join(" ")}</p>
      {monitor.undelivered.map(({ title, since, why }) => (
        <p>
          <b>Undelivered since {moment(since)}:</b> {title}. {why}
        </p>
      ))}
      {latest && (
        <p>
          Latest valid check, {moment(latest.createdAt)}: {latest.summary}
        </p>
      )}
      {latest && flipped > 0 && (
        <p>
          <a href={`${await visit.beneath(`checks/${latest.id}`)}#flips`}>
            Read the {counted(flipped, "flipped unit")}
          </a>
        </p>
      )}
      {active && active.endedAt === null && (
        <p>
          Started {moment(active.createdAt)}: {active.summary}
        </p>
      )}
      {status === "no-baseline" && !active && (
        <p>
          Measure one: <code>judgeproof rebaseline {name} --reason TEXT</code>
        </p>
      )}
    </div>
  );
}

/** As many as a chart can keep apart on a phone. */
const CHECKS_PER_PAGE = 30;

function checkEntry(check: Check): Entry {
  const flipped = flipsOf(check).length;
  return {
    path: `checks/${check.id}`,
    label: moment(check.createdAt),
    status: checkBadge(check),
    text: check.summary,
    details: [TRIGGERS[check.trigger], check.servedModel, flipped > 0 ? `${counted(flipped, "unit")} flipped` : null],
  };
}

const spotCheckEntry = (spotCheck: MonitorDetail["spotChecks"][number]): Entry => ({
  path: `spot-checks/${spotCheck.id}`,
  label: moment(spotCheck.createdAt),
  text: tallyOf(spotCheck),
});

const baselineEntries = ({ baselines }: MonitorDetail): Entry[] =>
  baselines.toReversed().map(({ check, at, reason, setup }, index) => ({
    path: `checks/${check}`,
    label: moment(at),
    status: index === 0 ? { text: "IN FORCE", tone: "good" } : { text: "REPLACED", tone: "void" },
    text: reason,
    details: [setup.servedModel],
  }));

const frozenFacts = ({ spec, ...frozen }: MonitorDetail): Part =>
  facts({
    Frozen: `${moment(frozen.createdAt)}, from run ${frozen.run}`,
    Judge: frozen.judge,
    Deployment: spec.judges[0]?.deployment,
    Axes: decidingAxes(spec).join(", "),
    Threshold: `A drop of ${points(frozen.threshold)}`,
    Schedule: frozen.schedule,
    "Prompt version": frozen.promptVersion,
    "Dataset hash": frozen.datasetHash,
  });

interface MonitorProps {
  visit: Visit;
  name: string;
  after: string | undefined;
}

export async function MonitorPage({ visit, name, after }: MonitorProps): Promise<JSX.Element> {
  const monitor = await monitorDetail(visit.host, name);
  const { items: checks, next } = await checksOf(visit.host.store, name).page({ after, limit: CHECKS_PER_PAGE });
  const { judge, status, spec, threshold, nextCheckAt, spotChecks, baselines } = monitor;
  const details = [`Judge ${judge}`, `next check due ${moment(nextCheckAt)}`];
  return (
    <Layout visit={visit} kicker="Monitor" title={name} status={statusBadge(status)} details={details}>
      <Standing visit={visit} monitor={monitor} />
      <nav aria-label="Sections">
        <a href="#checks">Checks</a>
        <a href="#spot-checks">Spot checks</a>
        {baselines.length > 0 && <a href="#baselines">Baselines</a>}
        <a href="#frozen">What is frozen</a>
      </nav>
      {checks.some(({ axes }) => Object.keys(axes).length > 0) && (
        <>
          <h2>History</h2>
          <p class="note">
            The checks below, evenly spaced, oldest first. A fall counts as drift when it reaches the threshold, further
            runs confirm it, and noise does not explain it.
          </p>
          {decidingAxes(spec).map((axis) => (
            <HistoryChart checks={checks.toReversed()} axis={axis} threshold={threshold} />
          ))}
        </>
      )}
      <section id="checks">
        <h2>Checks</h2>
        {checks.length > 0 ? (
          <Entries visit={visit} entries={checks.map(checkEntry)} />
        ) : (
          <p>There are none to show.</p>
        )}
        <Pager visit={visit} noun="checks" after={after} next={next} />
      </section>
      <section id="spot-checks">
        <h2>Spot checks</h2>
        {spotChecks.length > 0 ? (
          <Entries visit={visit} entries={spotChecks.map(spotCheckEntry)} />
        ) : (
          <p>
            One is drawn each week. To draw one now: <code>judgeproof spot-check {name}</code>
          </p>
        )}
      </section>
      {baselines.length > 0 && (
        <section id="baselines">
          <h2>Baselines</h2>
          <Entries visit={visit} entries={baselineEntries(monitor)} />
        </section>
      )}
      <h2 id="frozen">What is frozen</h2>
      <Parts of={[frozenFacts(monitor)]} />
      <Instructions store={visit.host.store} spec={spec} />
    </Layout>
  );
}
