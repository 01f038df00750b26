import pMap from "p-map";
import { z } from "zod";
import { type Host, isAlive } from "../host/services.ts";
import { isCalled, probeJudge } from "../judge/judge.ts";
import { setupOf, singlesIn } from "../judge/panel.ts";
import { wantedFor } from "../model/probe.ts";
import { configuredChannels } from "../notify/channels.ts";
import { NO_CHANNEL, sendWaiting, undelivered, undeliveredSchema } from "../notify/outbox.ts";
import { judgeAtWork } from "../run/answers.ts";
import { timeId } from "../store/ids.ts";
import { changesBetween } from "./assess.ts";
import {
  checkInstance,
  isAhead,
  isOverdue,
  latestSetup,
  type Monitor,
  monitorsIn,
  nextSlot,
  readableMonitors,
  trackFinding,
  UNREADABLE,
} from "./monitor.ts";
import { messageAbout, overdueNews, tell } from "./news.ts";
import { DAY_MS } from "./schedule.ts";
import { drawSpotCheck } from "./spot-check.ts";
import { claimCheck, setAside } from "./start-check.ts";

export const dueSchema = z.object({
  monitors: z.array(
    z.object({
      monitor: z.string(),
      check: z.string().nullable().describe("The check that was started or taken up again."),
      overdue: z.boolean(),
      spotCheck: z.string().nullable(),
      failure: z.string().nullable().describe("What could not be done for this monitor."),
    }),
  ),
  delivered: z.int().describe("How many of the waiting messages have now been accepted by a channel."),
  undelivered: z.array(undeliveredSchema).describe("Messages that no channel has accepted. They are tried again."),
});
export type Due = z.infer<typeof dueSchema>;

const FIRST_BASELINE = { trigger: "baseline", reason: "The first try met an outage." } as const;
const PROBE_PATIENCE_MS = 60_000;
/** A daily cron job that starts a second earlier than yesterday must still find the probe due. */
const JITTER_MS = 10 * 60_000;

/** Takes the monitor's daily probe, if it is due. Of several timers that ask at once, only one gets true. */
function claimProbe({ store, now }: Host, name: string): Promise<boolean> {
  return monitorsIn(store).update(name, (monitor) => {
    const isDue =
      isAhead(monitor.probedAt, now()) || now().getTime() - Date.parse(monitor.probedAt) >= DAY_MS - JITTER_MS;
    if (isDue) monitor.probedAt = now().toISOString();
    return isDue;
  });
}

/** Goes on with an interrupted check under a new orchestration. What it had stored is not paid for again. */
async function takeUp({ store, engine, now }: Host, name: string, instance: string): Promise<string | null> {
  const active = await monitorsIn(store).update(name, ({ active }) => {
    if (active?.instance !== instance) return null;
    active.execution += 1;
    active.instance = checkInstance(active.id, active.execution);
    active.startedAt = now().toISOString();
    return active;
  });
  if (!active) return null;
  await engine.start("check", active.instance, { monitor: name, check: active.id, execution: active.execution });
  return active.id;
}

/** One call to each of the judge's deployments. Going down and coming back count as changes too. */
async function deploymentHasChanged(host: Host, monitor: Monitor): Promise<boolean> {
  const singles = singlesIn(await judgeAtWork(host.store, monitor.frozen.spec)).filter(isCalled);
  const found = await pMap(singles, async (judge) => {
    const lastSeen = setupOf(monitor.lastSeen, judge);
    const parameters = setupOf(latestSetup(monitor), judge)?.parameters;
    const probed = await probeJudge(host.models(judge), judge, {
      parameters,
      stillWanted: wantedFor(PROBE_PATIENCE_MS),
    });
    const isGone = probed.kind === "failure" && probed.cause === "not-found";
    const servedModels = probed.kind === "ready" && probed.setup.servedModel ? [probed.setup.servedModel] : [];
    const isNews = isGone ? lastSeen !== null : servedModels.some((model) => model !== lastSeen?.servedModel);
    if (isNews) await trackFinding(host, monitor.frozen, host.now().toISOString(), { isGone, servedModels }, judge);
    if (probed.kind !== "ready") return "down";
    return lastSeen && changesBetween(lastSeen, { ...lastSeen, ...probed.setup }).length === 0 ? "same" : "changed";
  });
  return found.includes("down") ? monitor.lastSeen !== null : found.includes("changed");
}

/** No retry is put off for more than a day, so a time beyond that came from a wrong clock and counts as due. */
function isRetryDue({ retry }: Monitor, now: Date): boolean {
  if (!retry) return false;
  const wait = Date.parse(retry.at) - now.getTime();
  return wait <= JITTER_MS || wait > DAY_MS + JITTER_MS;
}

async function startWhatIsDue(host: Host, monitor: Monitor): Promise<string | null> {
  const { active, frozen, baselines } = monitor;
  if (active && (await isAlive(host, active))) return null;
  // A trial or a new baseline may have been stopped on purpose, so neither is resumed. Finishing such a baseline would
  // also call off any alarm that stands.
  const isAbandoned = active?.trigger === "prompt" || (active?.trigger === "baseline" && baselines.length > 0);
  if (active && !isAbandoned) return takeUp(host, frozen.name, active.instance);
  if (active) await setAside(host, frozen.name, active);
  const now = host.now();
  const retry = baselines.length > 0 ? ({ trigger: "retry" } as const) : FIRST_BASELINE;
  const retried = await claimCheck(host, frozen.name, retry, (latest) => !latest.active && isRetryDue(latest, now));
  if (retried || baselines.length === 0) return retried;

  const scheduled = await claimCheck(host, frozen.name, { trigger: "schedule" }, (latest) => {
    if (latest.active || (nextSlot(latest, now) > now && !isAhead(latest.checkedAt, now))) return false;
    // Storing the present time makes this one check stand for all the slots that were missed.
    latest.slotTakenAt = host.now().toISOString();
    return true;
  });
  if (scheduled || !(await claimProbe(host, frozen.name))) return scheduled;
  if (!(await deploymentHasChanged(host, monitor))) return null;
  return claimCheck(host, frozen.name, { trigger: "model-change" }, (latest) => latest.active === null);
}

async function raiseIfOverdue(host: Host, monitor: Monitor): Promise<boolean> {
  const { frozen, checkedAt, standing } = monitor;
  // A time in the future came from a wrong clock. It does not show that a check was missed, and one is started at once.
  if (!isOverdue(monitor, host.now()) || isAhead(checkedAt, host.now())) return false;
  if (standing.overdue) return true;
  await tell(host, messageAbout(frozen.name, `overdue-${Date.parse(checkedAt)}`), overdueNews(monitor));
  await monitorsIn(host.store).update(frozen.name, (latest) => {
    latest.standing.overdue = latest.checkedAt === checkedAt;
  });
  return true;
}

/**
 * A spot check's id follows from the time of the last one, so two timers draw the same ten units and send them once.
 */
async function drawIfDue(host: Host, monitor: Monitor): Promise<string | null> {
  const dueAt = isAhead(monitor.spotCheckedAt, host.now())
    ? host.now().setUTCMinutes(0, 0, 0)
    : Date.parse(monitor.spotCheckedAt) + 7 * DAY_MS;
  if (host.now().getTime() < dueAt - JITTER_MS || monitor.baselines.length === 0) return null;
  const { id } = await drawSpotCheck(host, monitor, timeId(new Date(dueAt)));
  await monitorsIn(host.store).update(monitor.frozen.name, (latest) => {
    latest.spotCheckedAt = host.now().toISOString();
  });
  return id;
}

type Attended = Due["monitors"][number];

const nothingDoneFor = (monitor: string): Attended => ({
  monitor,
  check: null,
  overdue: false,
  spotCheck: null,
  failure: null,
});

async function attend(host: Host, monitor: Monitor): Promise<Attended> {
  const done = nothingDoneFor(monitor.frozen.name);
  try {
    done.overdue = await raiseIfOverdue(host, monitor);
    done.check = await startWhatIsDue(host, monitor);
    done.spotCheck = await drawIfDue(host, monitor);
    if (done.spotCheck && configuredChannels(host.settings).length === 0)
      done.failure = `Its spot check was not sent. ${NO_CHANNEL}`;
  } catch (error) {
    // One broken monitor must not silence the rest. If it stays broken, it becomes overdue.
    done.failure = (error as Error).message;
    host.log("error", "monitor not attended", { monitor: done.monitor, failure: done.failure });
  }
  return done;
}

/** All that the timer does: overdue alarms, checks, daily probes, spot checks, and messages that still wait. */
export async function runDue(host: Host): Promise<Due> {
  const { items, damaged } = await readableMonitors(host.store);
  const attended = await pMap(items, (monitor) => attend(host, monitor), { concurrency: 8 });
  for (const monitor of damaged) host.log("error", "monitor not attended", { monitor, failure: UNREADABLE });
  const monitors = [...attended, ...damaged.map((monitor) => ({ ...nothingDoneFor(monitor), failure: UNREADABLE }))];
  const waiting = await undelivered(host.store);
  await sendWaiting(host);
  const left = await undelivered(host.store);
  host.log("info", "timer ran", { monitors: monitors.length });
  return { monitors, delivered: Math.max(0, waiting.length - left.length), undelivered: left };
}
