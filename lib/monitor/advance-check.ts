import pMap from "p-map";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import { setupOf, singlesIn } from "../judge/panel.ts";
import type { RunRef } from "../judging/assignment.ts";
import { rememberShowing } from "../labels/showings.ts";
import { configuredChannels } from "../notify/channels.ts";
import { type DeliveryRef, deliveriesOf } from "../notify/outbox.ts";
import { judgeAtWork } from "../run/answers.ts";
import { beginNextExecution, newRun, runJudgesOf, runsIn } from "../run/run.ts";
import type { Store } from "../store/store.ts";
import type { Terms } from "./assess.ts";
import { assess, changesBetween } from "./assess.ts";
import { RUNS_TO_CONFIRM } from "./drift.ts";
import { barsOf, type Measurement, measure } from "./measure.ts";
import type { Frozen } from "./monitor.ts";
import {
  type ActiveCheck,
  type Check,
  type CheckRef,
  checksOf,
  latestSetup,
  type Monitor,
  monitorsIn,
  trackFinding,
} from "./monitor.ts";
import { FELL_BEFORE_BASELINE, messageAbout, newsOf, standingAfter, tell } from "./news.ts";
import { DAY_MS } from "./schedule.ts";

/** No runs means that the check has its result. */
export interface NextInCheck {
  runs: RunRef[];
  deliveries: DeliveryRef[];
}

const isActive = ({ active }: Monitor, { check, execution }: CheckRef): boolean =>
  active?.id === check && active.execution === execution;

const measureAll = (store: Store, { judge }: Frozen, runs: string[]): Promise<Measurement[]> =>
  pMap(runs, async (run) => measure(store, await runsIn(store).get(run), judge), { concurrency: 1 });

/** The timer fires this often. Each further outage doubles the wait, so a long one does not fill the history. */
const FIRST_RETRY_MS = 15 * 60_000;

function retryAfter({ retry }: Monitor, current: Measurement[], now: Date): Monitor["retry"] {
  if (!current.some(({ isOutage }) => isOutage)) return null;
  const count = retry?.count ?? 0;
  return {
    count: count + 1,
    at: new Date(now.getTime() + Math.min(DAY_MS, FIRST_RETRY_MS * 2 ** count)).toISOString(),
  };
}

/**
 * Tells the gate what a check has against the judge. The runs themselves tell it of other models and unreadable
 * replies.
 */
async function objectTo(
  services: Services,
  monitor: Monitor,
  check: Check,
  current: Measurement[],
  terms: Terms,
): Promise<void> {
  const { frozen, baselines } = monitor;
  let found: Pick<Check, "status" | "summary"> = check;
  // A baseline agrees with itself even when the judge has changed, so it is also compared with what came before.
  if (check.trigger === "baseline" && check.status === "stable") {
    found = assess(terms, await measureAll(services.store, frozen, baselines.at(-1)?.runs ?? [frozen.run]), current);
  }
  // A check whose runs are all valid is invalid only when the judge has stopped answering on some units.
  const isEvasive = check.status === "invalid" && current.every(({ fault }) => fault === null);
  if (found.status !== "alarm" && !isEvasive) return;
  if (check.status === "stable") check.notes.push(`${FELL_BEFORE_BASELINE} ${found.summary}`);
  await trackFinding(services, frozen, check.id, { objection: `found this. ${found.summary}` });
}

/** Makes the check's first `count` runs exist, takes up any that an earlier execution left, and gives the open ones. */
async function openRuns(services: Services, monitor: Monitor, active: ActiveCheck, count: number): Promise<RunRef[]> {
  const { store, now } = services;
  const { name, spec: frozen } = monitor.frozen;
  const spec = {
    ...frozen,
    budget: monitor.budget ?? undefined,
    judges: frozen.judges.map((judge) => ({ ...judge, rubric: active.rubric ?? judge.rubric })),
  };
  const judge = await judgeAtWork(store, spec);
  const firstRun = `${active.id}-1`;
  if (active.trigger === "prompt") {
    await rememberShowing(store, firstRun, judge.id, await datasetsIn(store).get(spec.dataset));
  }
  const judges = runJudgesOf(singlesIn(judge), services.settings).map((single) => ({
    ...single,
    inherited: setupOf(latestSetup(monitor), single),
  }));
  const ids = Array.from({ length: count }, (_, index) => `${active.id}-${index + 1}`);
  await monitorsIn(store).update(name, (draft) => {
    if (draft.active?.id === active.id) draft.active.runs = ids;
  });

  const { instance } = active;
  const purpose = { kind: "monitor", monitor: name } as const;
  const runs = await pMap(ids, async (id) => {
    await runsIn(store).create(id, newRun({ id, spec, judges, instance, ledger: firstRun, purpose }, now()));
    return runsIn(store).update(id, (run) => {
      if (run.instance !== instance && !run.result) beginNextExecution(run, now(), instance);
      return run;
    });
  });
  return runs.filter(({ status }) => status === "running").map(({ id, execution }) => ({ run: id, execution }));
}

async function conclude(services: Services, monitor: Monitor, check: Check, current: Measurement[]): Promise<void> {
  const { store } = services;
  const { name } = monitor.frozen;
  // A trial of an edited prompt is not the frozen judge: it raises no alarm and ends none.
  if (check.trigger === "prompt" || monitor.lastCheck === check.id) return;
  const seen = current.at(-1)?.setup ?? null;
  const isBaseline = check.trigger === "baseline";
  const retry = retryAfter(monitor, current, services.now());
  // A baseline that failed sends no message: whoever asked for it sees that, and the one in force still holds.
  if (isBaseline && check.status === "invalid") {
    if (monitor.baselines.length === 0)
      await monitorsIn(store).update(name, (draft) => Object.assign(draft, { retry }));
    return;
  }

  const last = monitor.lastCheck === null ? undefined : await checksOf(store, name).find(monitor.lastCheck);
  const churned = ({ axes }: Check): boolean => Object.values(axes).some((axis) => axis.churned);
  const newlyChurned = churned(check) && !(last && churned(last));
  const changed = newlyChurned || Boolean(seen && monitor.lastSeen && changesBetween(monitor.lastSeen, seen).length);
  const news = newsOf(monitor, check, changed);
  if (news) await tell(services, messageAbout(name, check.id), news);

  await monitorsIn(store).update(name, (draft) => {
    if (draft.lastCheck === check.id) return;
    const at = services.now().toISOString();
    Object.assign(draft, { standing: standingAfter(draft.standing, check), lastCheck: check.id, lastSeen: seen });
    Object.assign(draft, { retry, checkedAt: at, probedAt: at }, check.status !== "invalid" && { measuredAt: at });
    if (isBaseline && seen)
      draft.baselines.push({ check: check.id, at, reason: check.reason ?? "", runs: check.runs, setup: seen });
  });
}

/** Decides from what is stored whether the check needs more runs, and if not, records its result and its news. */
export async function advanceCheck(services: Services, ref: CheckRef): Promise<NextInCheck> {
  const { store, settings, now, log } = services;
  const monitor = await monitorsIn(store).get(ref.monitor);
  const { active, frozen, baselines, standing } = monitor;
  if (!active || !isActive(monitor, ref)) return { runs: [], deliveries: [] };

  const isBaseline = active.trigger === "baseline";
  const count = Math.max(active.runs.length, isBaseline ? RUNS_TO_CONFIRM : 1);
  const open = await openRuns(services, monitor, active, count);
  if (open.length > 0) return { runs: open, deliveries: [] };

  const current = await measureAll(store, frozen, active.runs);
  const baseline = isBaseline ? current : await measureAll(store, frozen, baselines.at(-1)?.runs ?? []);
  const terms = { ...frozen, bars: await barsOf(store, await runsIn(store).get(frozen.run), frozen.judge) };
  const { dropped, ...assessment } = assess(terms, baseline, current);
  // An alarm is confirmed before it is raised, and before it is called off.
  const inDoubt = dropped || (standing.drift.length > 0 && assessment.status !== "invalid");
  if (inDoubt && count < RUNS_TO_CONFIRM) {
    return { runs: await openRuns(services, monitor, active, RUNS_TO_CONFIRM), deliveries: [] };
  }

  const { instance, startedAt, ...request } = active;
  const seen = current.at(-1)?.setup;
  const check = { ...request, ...assessment, servedModel: seen?.servedModel ?? null, endedAt: now().toISOString() };
  // The runs of a baseline agree with each other even when the judge has changed since it was last seen.
  if (isBaseline && seen && monitor.lastSeen) check.notes.push(...changesBetween(monitor.lastSeen, seen));
  if (configuredChannels(settings).length === 0) check.notes.push("No channel is set up, so alarms wait until one is.");
  if (check.trigger !== "prompt") await objectTo(services, monitor, check, current, terms);
  await checksOf(store, frozen.name).create(check.id, check);
  await conclude(services, monitor, check, current);
  log("info", "check ended", { ...ref, status: check.status });

  const message = messageAbout(frozen.name, check.id);
  return { runs: [], deliveries: (await deliveriesOf(store, message)).map(({ channel }) => ({ ...message, channel })) };
}

/** Last of all, so that whoever waits for the check also learns how its message fared. */
export async function releaseCheck({ store }: Services, ref: CheckRef): Promise<void> {
  await monitorsIn(store).update(ref.monitor, (monitor) => {
    if (isActive(monitor, ref)) monitor.active = null;
  });
}
