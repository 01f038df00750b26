import { Refusal } from "../base/refusal.ts";
import { datasetsIn } from "../dataset/stored.ts";
import { type Host, isAlive } from "../host/services.ts";
import { instanceOf, type Run, runsIn } from "./run.ts";

export const executionsUpTo = (last: number): number[] => Array.from({ length: last }, (_, index) => index + 1);

async function erase({ store, engine }: Host, run: Run): Promise<void> {
  for (const execution of executionsUpTo(run.execution)) await engine.purge(instanceOf({ run: run.id, execution }));
  // A translation's dataset has its run's id.
  await datasetsIn(store).remove(run.id);
  await runsIn(store).remove(run.id);
}

/** Deletes a run with its judgments, reports, controls and orchestration history. */
export async function removeRun(host: Host, id: string): Promise<void> {
  const runs = runsIn(host.store);
  const run = await runs.get(id);
  const { purpose } = run;
  if (purpose.kind === "control" || purpose.kind === "monitor") {
    const owner = purpose.kind === "control" ? `run ${purpose.of}` : `monitor ${purpose.monitor}`;
    throw new Refusal("conflict", `Run ${id} is evidence for ${owner}, and is deleted with it.`);
  }

  const controls = await Promise.all(run.controls.map((control) => runs.find(control)));
  const family = [...controls.filter((control) => control !== undefined), run];
  for (const member of family) {
    if (member.endedAt === null && (await isAlive(host, member))) {
      throw new Refusal("conflict", `Run ${member.id} is still going. Cancel it first.`);
    }
  }
  for await (const other of runs.each()) {
    if (run.controls.includes(other.spec.dataset)) {
      throw new Refusal("conflict", `Run ${other.id} uses this run's translation. Delete it first.`);
    }
    if (other.reuse === id && other.status !== "completed") {
      throw new Refusal("conflict", `Run ${other.id} reuses this run's judgments. Finish it, or delete it first.`);
    }
  }
  for (const member of family) await erase(host, member);
}

export async function removeDataset({ store }: Host, id: string): Promise<void> {
  const { part } = (await datasetsIn(store).get(id)).summary;
  if (part) throw new Refusal("conflict", `Dataset ${id} is part of dataset ${part.of}, and is deleted with it.`);
  const parts = (await datasetsIn(store).all()).filter(({ summary }) => summary.part?.of === id);
  const family = [...parts.map((own) => own.id), id];
  // A monitor's dataset is held by the run that it was frozen from.
  const user = (await runsIn(store).all()).find(({ spec, dataset }) =>
    family.some((own) => own === spec.dataset || own === dataset),
  );
  if (user) throw new Refusal("conflict", `Run ${user.id} uses dataset ${id}. Delete the run first.`);
  for (const own of family) await datasetsIn(store).remove(own);
}
