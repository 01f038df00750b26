import { Refusal } from "../base/refusal.ts";
import type { Host } from "../host/services.ts";
import { isAlive } from "../host/services.ts";
import { executionsUpTo } from "../run/remove.ts";
import { runsIn } from "../run/run.ts";
import type { Store } from "../store/store.ts";
import { checkInstance, checksOf, monitorsIn, readableMonitors } from "./monitor.ts";

export const beingChecked = (name: string): Refusal =>
  new Refusal("conflict", `Monitor ${name} is being checked. Wait for that to end.`);

/** Deletes a monitor with its checks, their runs, its messages and its spot checks. */
export async function removeMonitor(host: Host, name: string): Promise<void> {
  const { store, engine } = host;
  const { active } = await monitorsIn(store).get(name);
  if (active && (await isAlive(host, active))) throw beingChecked(name);
  for (const check of [...(active ? [active] : []), ...(await checksOf(store, name).all())]) {
    for (const run of check.runs) await runsIn(store).remove(run);
    for (const execution of executionsUpTo(check.execution)) await engine.purge(checkInstance(check.id, execution));
  }
  await monitorsIn(store).remove(name);
}

/** A monitor needs the run that it was frozen from, which holds its dataset. */
export async function refuseIfWatched(store: Store, run: string): Promise<void> {
  const user = (await readableMonitors(store)).items.find(({ frozen }) => frozen.run === run);
  if (user) throw new Refusal("conflict", `Monitor ${user.frozen.name} was frozen from run ${run}. Delete it first.`);
}
