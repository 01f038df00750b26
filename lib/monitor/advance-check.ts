import pMap from "p-map";
import type { Services } from "../host/services.ts";
import type { RunRef } from "../judging/assignment.ts";
import { configuredChannels } from "../notify/channels.ts";
import { type DeliveryRef, deliveriesOf } from "../notify/outbox.ts";
import { beginNextExecution, newRun, runJudgesOf, runsIn } from "../run/run.ts";
import type { Store } from "../store/store.ts";
import { assess, changesBetween, type Measurement, measure } from "./assess.ts";
import { RUNS_TO_CONFIRM } from "./drift.ts";
import {
  type ActiveCheck,
  type Check,
  type CheckRef,
  checksOf,
  type Monitor,
  monitorsIn,
  watchedJudge,
} from "./monitor.ts";
import { messageAbout, newsOf, standingAfter, tell } from "./news.ts";

/** No runs means that the check has its result. */
export interface NextInCheck {
  runs: RunRef[];
  deliveries: DeliveryRef[];
}

const isActive = ({ active }: Monitor, { check, execution }: CheckRef): boolean =>
  active?.id === check && active.execution === execution;

const measureAll = (store: Store, runs: string[]): Promise<Measurement[]> =>
  pMap(runs, (run) => measure(store, run), { concurrency: 1 });

/** Makes the check's first `count` runs exist, takes up any that an earlier execution left, and gives the open ones. */
async function openRuns(services: Services, monitor: Monitor, active: ActiveCheck, count: number): Promise<RunRef[]> {
  const { store, now } = services;
  const { name, spec: frozen } = monitor.frozen;
  const spec = {
    ...frozen,
    judges: frozen.judges.map((judge) => ({ ...judge, rubric: active.rubric ?? judge.rubric })),
  };
  const inherited = monitor.lastSeen ?? monitor.baselines.at(-1)?.setup ?? null;
  const judges = runJudgesOf([await watchedJudge(store, spec)], services.settings).map((judge) => ({
    ...judge,
    inherited,
  }));
  const ids = Array.from({ length: count }, (_, index) => `${active.id}-${index + 1}`);
  await monitorsIn(store).update(
    name,
    (draft) => draft.active?.id === active.id && Object.assign(draft.active, { runs: ids }),
  );

  const { instance } = active;
  const runs = await pMap(ids, async (id) => {
    await runsIn(store).create(
      id,
      newRun({ id, spec, judges, instance, purpose: { kind: "monitor", monitor: name } }, now()),
    );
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
  // Whoever asked for a baseline sees that it failed, and the one in force still holds.
  if (isBaseline && check.status === "invalid") return;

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
    Object.assign(draft, { checkedAt: at, probedAt: at });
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

  const current = await measureAll(store, active.runs);
  const baseline = isBaseline ? current : await measureAll(store, baselines.at(-1)?.runs ?? []);
  const { dropped, ...assessment } = assess(frozen, baseline, current);
  // An alarm is confirmed before it is raised, and before it is called off.
  const inDoubt = dropped || (standing.drift.length > 0 && assessment.status !== "invalid");
  if (inDoubt && count < RUNS_TO_CONFIRM) {
    return { runs: await openRuns(services, monitor, active, RUNS_TO_CONFIRM), deliveries: [] };
  }

  const { instance, startedAt, ...request } = active;
  const servedModel = current.at(-1)?.setup?.servedModel ?? null;
  const check = { ...request, ...assessment, servedModel, endedAt: now().toISOString() };
  // The runs of a baseline agree with each other even when the judge has changed since it was last seen.
  const seen = current.at(-1)?.setup;
  if (isBaseline && seen && monitor.lastSeen) check.notes.push(...changesBetween(monitor.lastSeen, seen));
  if (configuredChannels(settings).length === 0) check.notes.push("No channel is set up, so alarms reach nobody.");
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
