// Format 2 keeps records of the past that format 1 did not: which units were tried, by which judges, and all that was
// seen of each deployment. They are derived here, once, by going through the old runs and checks in their order.

import pMap from "p-map";
import { z } from "zod";
import type { Report } from "../analysis/schema/report.ts";
import { byCodeUnit } from "../base/digest.ts";
import type { Settings } from "../base/settings.ts";
import { datasetSchema, datasetsIn } from "../dataset/stored.ts";
import { recordRun } from "../gate/record-run.ts";
import { isCalled, judgeFrom } from "../judge/judge.ts";
import { rememberSet, setsLike } from "../labels/labelled-sets.ts";
import type { Monitor } from "../monitor/monitor.ts";
import { checkSchema, checksOf, readableMonitors, trackFinding } from "../monitor/monitor.ts";
import { messageAbout } from "../monitor/news.ts";
import { owe } from "../notify/outbox.ts";
import { attemptsIn, attemptsOn, candidatesOf, triesAfter } from "../qualify/attempts.ts";
import { registrationIn } from "../run/load-evidence.ts";
import { reportOf } from "../run/reports.ts";
import type { Run } from "../run/run.ts";
import { runsIn } from "../run/run.ts";
import { track } from "../run/track-record.ts";
import { briefOf } from "../spec/spec.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import * as format1 from "./format-1.ts";

const isOld = (run: Run): boolean =>
  run.judges.some(({ key }) => /^\d{1,2}$/.test(key)) || run.result?.release === "0.1.0";

/** Gives the run's judges their identities among the attempts, and counts their tries as of when it started. */
async function countTries(store: Store, run: Run): Promise<void> {
  if (!(await registrationIn(store, run.id).find("registration"))) return;
  const dataset = await datasetsIn(store).get(run.spec.dataset);
  const candidates = candidatesOf(run.spec, dataset.summary);
  await attemptsOn(store, dataset.summary.hash).update(run.id, (attempt) => {
    attempt.candidates = candidates.map(({ id }) => ({ id, passed: false }));
  });
  const attempts = await attemptsIn(store, await setsLike(store, await rememberSet(store, dataset)));
  await registrationIn(store, run.id).update("registration", (registered) => {
    registered.tries ??= triesAfter(
      attempts.filter((attempt) => attempt.run < run.id),
      candidates,
    );
  });
}

/** The old gate kept a failure whose run was deleted. Nothing else of that run is left to read against a bar. */
async function keepDeletedFailures(store: Store, run: Run, { dataset }: Report): Promise<void> {
  for (const spec of run.spec.judges) {
    const judge = judgeFrom(spec, briefOf(run.spec, dataset));
    const ruling = await new Collection<format1.Old>(
      store,
      `rulings/${format1.fingerprint(run.spec, spec)}`,
      "ruling",
    ).find(dataset.hash);
    if (!isCalled(judge) || !ruling || ruling.verdict === "PASS" || (await runsIn(store).find(ruling.run))) continue;
    const { endpoint = null } = run.judges.find(({ name }) => name === judge.name) ?? {};
    const seen = { runs: [], servedModels: [], isGone: false, result: null, objection: `gave ${ruling.verdict}.` };
    await track(store, judge.deployment, {
      ...seen,
      key: `${run.id} ${ruling.run}`,
      source: `run ${ruling.run}`,
      connection: judge.connection,
      endpoint,
      judge: judge.id,
    });
  }
}

async function replayRun(store: Store, run: Run): Promise<void> {
  if (run.purpose.kind === "qualification") await countTries(store, run);
  if (!run.result) return;
  const report = await reportOf(store, run);
  await recordRun({ store }, run, report);
  if (run.purpose.kind === "qualification") await keepDeletedFailures(store, run, report);
}

/** A monitor's alarms and new baselines closed the old gate. An alarm that nobody heard is owed from now on. */
async function stepsOf(store: Store, settings: Settings, { frozen, standing }: Monitor): Promise<Step[]> {
  const checks = (await checksOf(store, frozen.name).readable(checkSchema.loose())).items;
  const against = checks.filter(({ status, trigger }, place) =>
    trigger === "baseline"
      ? place < checks.length - 1 && status === "stable"
      : trigger !== "prompt" && status === "alarm",
  );
  const findings = against.map(({ id, endedAt, createdAt, trigger, summary }) => ({
    at: endedAt ?? createdAt,
    take: () =>
      trackFinding({ store, settings }, frozen, id, {
        objection: trigger === "baseline" ? "got a new baseline." : `found this. ${summary}`,
      }),
  }));
  const isStanding = standing.drift.length > 0 || standing.invalid;
  const news = checks.filter(({ status }) => isStanding && status === (standing.invalid ? "invalid" : "alarm"));
  const debts = news.map(({ id, createdAt }) => ({
    at: createdAt,
    take: () => owe({ store, now: () => new Date(createdAt) }, messageAbout(frozen.name, id)),
  }));
  return [...findings, ...debts];
}

interface Step {
  at: string;
  take(): Promise<void>;
}

/** One damaged run must not lock the rest away. A fault of the disk or of Azure has a code, and is tried again. */
function passOverDamage(error: Error): void {
  if ("code" in error || "statusCode" in error) throw error;
}

/** Every step can be taken twice with the effect of once, so a process that dies halfway leaves no harm. */
export async function recordHistory(store: Store, settings: Settings): Promise<void> {
  const done = new Collection(store, "upgrade", "step");
  if (await done.find("history")) return;
  const { items: runs } = await runsIn(store).readable(z.looseObject({ judges: z.array(z.looseObject({})) }));
  if (runs.length === 0) return;
  const old = runs.filter(isOld);
  if (old.length > 0) {
    for (const dataset of (await datasetsIn(store).readable(datasetSchema)).items)
      await rememberSet(store, dataset).catch(passOverDamage);
    const ofMonitors = await pMap((await readableMonitors(store)).items, (monitor) =>
      stepsOf(store, settings, monitor),
    );
    const steps = [
      ...old.map((run) => ({ at: run.createdAt, take: () => replayRun(store, run) })),
      ...ofMonitors.flat(),
    ];
    for (const { take } of steps.sort((one, other) => byCodeUnit(one.at, other.at))) await take().catch(passOverDamage);
  }
  await done.create("history", {});
}
