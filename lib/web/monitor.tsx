import type { JSX } from "hono/jsx/jsx-runtime";
import { counted, listed, moment, points } from "../base/wording.ts";
import { monitorGate } from "../grade/monitor-gate.ts";
import { isCalled } from "../judge/judge.ts";
import { singlesIn } from "../judge/panel.ts";
import { type Check, checksOf } from "../monitor/monitor.ts";
import { howToMeasure, stepsAfter, stepsWhenOverdue } from "../monitor/next-steps.ts";
import { RECENT_SPOT_CHECKS, readersInWords } from "../monitor/spot-check-sheet.ts";
import { checkStatus, type MonitorDetail, monitorDetail } from "../monitor/status.ts";
import { Blocks, Sentence } from "../report/html/blocks.tsx";
import { facts, type MaybeBlock, present } from "../report/view/blocks.ts";
import { judgeAtWork } from "../run/answers.ts";
import { decidingAxes, type Spec } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { flipsOf } from "./flips.tsx";
import { HistoryChart } from "./history-chart.tsx";
import { Entries, type Entry, Layout, NextStep, NextSteps, Pager } from "./layout.tsx";
import { spotCheckEntry } from "./spot-check.tsx";
import type { Visit } from "./visit.ts";
import { checkBadge, statusBadge, TRIGGERS } from "./wording.ts";

/** Several alarms can stand at once, though the status names only the gravest. */
function findingsOf({ status, standing, checkedAt, readers }: MonitorDetail): string[] {
  if (status === "no-baseline") return ["There is no baseline yet, so drift cannot be seen."];
  if (status === "stable") return [readers?.isBelowBar ? "The checks show no drift." : "No alarm stands."];
  return [
    standing.drift.length > 0 && `The judge has drifted on ${standing.drift.join(", ")}.`,
    standing.invalid && "The last check had no valid result.",
    (standing.overdue || status === "overdue") && `A check is overdue: none has ended since ${moment(checkedAt)}.`,
  ].filter((finding) => finding !== false);
}

/** When the judge took over from another. It is empty if it was the monitor's first. */
const tookOverAt = ({ predecessors }: MonitorDetail): string => predecessors.at(-1)?.until ?? "";

/**
 * This judge's latest check that has one of these statuses. A trial raises no alarm and ends none, so it is passed
 * over.
 */
async function latestWith(store: Store, monitor: MonitorDetail, statuses: Check["status"][]): Promise<Check | null> {
  for await (const check of checksOf(store, monitor.name).each()) {
    if (check.createdAt < tookOverAt(monitor)) break;
    if (check.trigger !== "prompt" && statuses.includes(check.status)) return check;
  }
  return null;
}

/**
 * Only the most urgent steps are shown, because a judge must be measured before anything can be done about its drift.
 */
function stepsFor(monitor: MonitorDetail, checks: (Check | null)[]): string[] {
  const { status, standing, undelivered } = monitor;
  const [check] = present(checks);
  let steps = check ? stepsAfter(monitor, check) : [];
  if (steps.length === 0 && status === "no-baseline") steps = [`To measure a baseline: ${howToMeasure(monitor)}`];
  if (steps.length === 0 && (standing.overdue || status === "overdue")) steps = stepsWhenOverdue(monitor);
  return undelivered.length > 0 ? [...steps, "Mend the channel, and then test it: judgeproof test-alarm"] : steps;
}

/** What someone who has just followed an alarm's link needs first. */
async function CurrentState({ visit, monitor }: { visit: Visit; monitor: MonitorDetail }): Promise<JSX.Element> {
  const { store } = visit.host;
  const { name, status, standing, activeCheck } = monitor;
  const latest = await latestWith(store, monitor, ["stable", "alarm"]);
  const failed = standing.invalid || status === "no-baseline" ? await latestWith(store, monitor, ["invalid"]) : null;
  const flipped = latest ? flipsOf(latest).length : 0;
  const active = activeCheck ? await checkStatus(visit.host, name, activeCheck) : null;
  const cutOff = active?.status === "interrupted" && active.trigger !== "prompt" ? active : null;
  return (
    <>
      <div class={`callout ${statusBadge(status).tone}`}>
        <p class="lead">{findingsOf(monitor).join(" ")}</p>
        {monitor.undelivered.map(({ title, since, why }) => (
          <p>
            <b>Undelivered since {moment(since)}:</b> {title}. {why}
          </p>
        ))}
        {failed && (
          <p>
            Tried {moment(failed.createdAt)}: <Sentence text={failed.summary} />
          </p>
        )}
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
      </div>
      {/* While a check runs, the monitor takes no other. */}
      {active?.status !== "running" && <NextSteps steps={stepsFor(monitor, [cutOff, failed, latest])} />}
    </>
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

const baselineEntries = ({ baselines }: MonitorDetail): Entry[] =>
  baselines.toReversed().map(({ check, at, reason, setup }, index) => ({
    path: `checks/${check}`,
    label: moment(at),
    status: index === 0 ? { text: "IN FORCE", tone: "good" } : { text: "REPLACED", tone: "void" },
    text: reason,
    details: [setup.servedModel],
  }));

const frozenFacts = ({ spec, ...frozen }: MonitorDetail): MaybeBlock =>
  facts({
    Frozen: `${moment(frozen.createdAt)}, from run ${frozen.run}`,
    Judge: frozen.judge,
    "Before it": frozen.predecessors.map(({ frozen, until }) => `${frozen.judge}, until ${moment(until)}`).join("; "),
    Deployment: listed(spec.judges.flatMap(({ deployment }) => deployment ?? [])),
    Axes: decidingAxes(spec).join(", "),
    Threshold: `A drop of ${points(frozen.threshold)}`,
    Schedule: frozen.schedule,
    "Prompt version": frozen.promptVersion,
    "Dataset hash": frozen.datasetHash,
  });

/** The instructions that a monitor's judge is sent: its own messages, or the rubric with the axes and any scale. */
async function Instructions({ store, spec }: { store: Store; spec: Spec }): Promise<JSX.Element> {
  const singles = singlesIn(await judgeAtWork(store, spec)).filter(isCalled);
  const instructions = new Set(singles.map(({ template }) => template.instructions));
  return (
    <details>
      <summary>What the judge is asked</summary>
      {Array.from(instructions, (text) => (
        <pre dir="auto">{text}</pre>
      ))}
    </details>
  );
}

interface MonitorProps {
  visit: Visit;
  name: string;
  after: string | undefined;
}

export async function MonitorPage({ visit, name, after }: MonitorProps): Promise<JSX.Element> {
  const monitor = await monitorDetail(visit.host, name);
  const { items: checks, next } = await checksOf(visit.host.store, name).page({ after, limit: CHECKS_PER_PAGE });
  const { judge, status, spec, threshold, nextCheckAt, spotChecks, baselines } = monitor;
  const gate = status === "stable" ? await monitorGate(visit.host, name) : null;
  const details = [`Judge ${judge}`, `next check due ${moment(nextCheckAt)}`];
  return (
    <Layout visit={visit} kicker="Monitor" title={name} status={statusBadge(status)} details={details}>
      {gate && !gate.open && (
        <p class="callout bad">
          <NextStep text={gate.reason} />
        </p>
      )}
      <CurrentState visit={visit} monitor={monitor} />
      {monitor.readers?.isBelowBar && <p class="callout bad">{readersInWords(monitor.readers)}</p>}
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
          {checks.some(({ createdAt }) => createdAt < tookOverAt(monitor)) && (
            <p class="note">
              Judge {judge} took over on {moment(tookOverAt(monitor))}. The checks before that are those of an earlier
              judge.
            </p>
          )}
          {decidingAxes(spec).map((axis) => (
            <HistoryChart checks={checks.toReversed()} axis={axis} threshold={threshold} />
          ))}
        </>
      )}
      <section id="checks">
        <h2>Checks</h2>
        <Entries visit={visit} entries={checks.map(checkEntry)} />
        <Pager visit={visit} noun="checks" after={after} next={next} />
      </section>
      <section id="spot-checks">
        <h2>Spot checks</h2>
        {monitor.readers && <p>{readersInWords(monitor.readers)}</p>}
        {spotChecks.length > 0 ? (
          <Entries visit={visit} entries={spotChecks.map((one) => spotCheckEntry(one, "spot-checks/"))} />
        ) : (
          <p>
            One is drawn each week{baselines.length === 0 ? ", once there is a baseline. " : ". "}
            {baselines.length > 0 && <NextStep text={`To draw one now: judgeproof spot-check ${name} --new`} />}
          </p>
        )}
        {spotChecks.length === RECENT_SPOT_CHECKS && (
          <nav aria-label="Pages of spot checks">
            <a href={await visit.beneath("spot-checks")}>All spot checks</a>
          </nav>
        )}
      </section>
      {baselines.length > 0 && (
        <section id="baselines">
          <h2>Baselines</h2>
          <Entries visit={visit} entries={baselineEntries(monitor)} />
        </section>
      )}
      <h2 id="frozen">What is frozen</h2>
      <Blocks blocks={[frozenFacts(monitor)]} />
      <Instructions store={visit.host.store} spec={spec} />
    </Layout>
  );
}
