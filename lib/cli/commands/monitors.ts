import { Refusal } from "../../base/refusal.ts";
import type { Client } from "../../client/client.ts";
import type { CheckStatus } from "../../monitor/status.ts";
import { connect, home, isRemote } from "../connect.ts";
import { readRubric } from "../files.ts";
import type { BudgetOptions } from "../options.ts";
import { budgetIn } from "../options.ts";
import { EXIT, type ExitCode, type Output, print, say } from "../output.ts";
import { renderCheck, renderDue, renderMonitor, renderMonitors, renderSpotCheck } from "../views/monitors.ts";

const HISTORY_SHOWN = 24;

function exitForCheck({ status }: CheckStatus): ExitCode {
  if (status === "stable") return EXIT.good;
  return status === "alarm" ? EXIT.bad : EXIT.noResult;
}

/** STABLE alone would read as if the judge were in service. */
async function sayIfGateIsClosed(client: Client, monitor: string): Promise<void> {
  const { open, reason } = await client.monitorGate(monitor);
  if (!open) say(`\n${reason}`);
}

async function runCheck(output: Output, start: (client: Client) => Promise<CheckStatus>): Promise<ExitCode> {
  const client = await connect();
  const started = await start(client);
  say(started.trigger === "baseline" ? "Measuring the baseline with three runs." : `Check ${started.id}`);
  const check = await client.waitForCheck(started);
  print(output, check, renderCheck);
  if (check.status === "stable") await sayIfGateIsClosed(client, check.monitor);
  return exitForCheck(check);
}

export function freeze(
  run: string,
  judge: string,
  options: Output & BudgetOptions & { name: string; threshold?: number; schedule?: string },
): Promise<ExitCode> {
  const { name, threshold, schedule } = options;
  return runCheck(options, (client) =>
    client.freeze({ run, judge, name, threshold, schedule, budget: budgetIn(options) }),
  );
}

export async function drift(name: string, options: Output & BudgetOptions & { rubric?: string }): Promise<ExitCode> {
  const rubric = options.rubric && (await readRubric(options.rubric));
  return runCheck(options, (client) => client.startCheck(name, rubric, budgetIn(options)));
}

export const rebaseline = (name: string, options: Output & BudgetOptions & { reason: string }): Promise<ExitCode> =>
  runCheck(options, (client) => client.rebaseline(name, options.reason, budgetIn(options)));

export const takeOver = (
  name: string,
  run: string,
  judge: string,
  options: Output & BudgetOptions,
): Promise<ExitCode> => runCheck(options, (client) => client.takeOver(name, { run, judge, budget: budgetIn(options) }));

export async function show(name: string | undefined, output: Output): Promise<void> {
  const client = await connect();
  if (name === undefined) return print(output, await client.monitors(), renderMonitors);
  const monitor = await client.monitor(name);
  const checks = await client.checks(name, output.json ? undefined : HISTORY_SHOWN);
  print(output, { ...monitor, checks }, renderMonitor);
  if (monitor.status === "stable") await sayIfGateIsClosed(client, name);
}

export async function spotCheck(
  name: string,
  options: Output & { new?: boolean; agree?: string[]; disagree?: string[] },
): Promise<void> {
  const { agree = [], disagree = [] } = options;
  const client = await connect();
  const [earlier] = options.new ? [] : await client.spotChecks(name, 1);
  if (!earlier && !options.new && agree.length + disagree.length > 0) {
    throw new Refusal(
      "invalid",
      `Monitor ${name} has had no spot check yet. To draw one: judgeproof spot-check ${name}`,
    );
  }
  const latest = earlier ?? (await client.drawSpotCheck(name));
  const readings = [...agree.map((item) => [item, "agree"]), ...disagree.map((item) => [item, "disagree"])];
  print(options, await client.recordReadings(name, latest.id, Object.fromEntries(readings)), renderSpotCheck);
  if (readings.length === 0) {
    const { url } = await client.link(`monitors/${name}/spot-checks/${latest.id}`);
    say(`\nTo answer: judgeproof spot-check ${name} --agree 1,2 --disagree 3`);
    say(`Only blind answers count as evidence. For those, send this link to someone who has not read this:\n${url}`);
  }
}

export async function due(output: Output): Promise<ExitCode> {
  const client = await connect();
  const done = await client.runDue();
  const started = done.monitors.flatMap(({ monitor, check }) => (check ? { monitor, id: check } : []));
  const checks = await Promise.all(started.map((check) => client.waitForCheck(check)));
  // The checks may have posted messages since the timer listed the undelivered ones, so the monitors' are read again.
  const later = checks.length > 0 ? (await client.monitors()).flatMap((monitor) => monitor.undelivered) : null;
  const undelivered = later
    ? [...done.undelivered.filter(({ about }) => !about.startsWith("monitors/")), ...later]
    : done.undelivered;
  print(output, { ...done, undelivered, checks }, renderDue);
  // Cron starts in another folder, where there is nothing to check.
  if (done.monitors.length === 0 && !isRemote()) say(`There are no monitors in ${home()}.`);
  const failed = undelivered.length > 0 || done.monitors.some(({ failure }) => failure) ? EXIT.noResult : EXIT.good;
  return Math.max(failed, ...checks.map(exitForCheck)) as ExitCode;
}
