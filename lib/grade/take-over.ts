import type { z } from "zod";
import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import type { Host } from "../host/services.ts";
import { isAlive } from "../host/services.ts";
import { columnsShownTo } from "../judge/shown.ts";
import { freezeRequestSchema, freezing } from "../monitor/freeze.ts";
import { monitorsIn } from "../monitor/monitor.ts";
import { setAside, startCheck } from "../monitor/start-check.ts";
import { mainAxis } from "../spec/spec.ts";
import type { Grader } from "./grader.ts";
import { graderNamed, qualifiedOf, refuseIfUnlike } from "./grader.ts";

export const takeOverRequestSchema = freezeRequestSchema.pick({ run: true, judge: true, budget: true });
export type TakeOverRequest = z.infer<typeof takeOverRequestSchema>;

/** What the monitor's callers rely on: the units that they post, and the verdicts that they get back. */
function refuseIfCallersWouldBreak(name: string, before: Grader, after: Grader): void {
  const answersOf = ({ spec }: Grader): unknown[] => [mainAxis(spec), spec.passMark, spec.lowerIsBetter ?? false];
  const keepsAxes = before.spec.axes.every((axis) => after.spec.axes.includes(axis));
  if (!keepsAxes || digest(answersOf(before)) !== digest(answersOf(after))) {
    const cause = `It must answer on the same axes as ${before.judge.name}, with the same first axis and pass mark`;
    throw new Refusal("invalid", `${after.judge.name} cannot take over ${name}. ${cause}, since callers rely on them.`);
  }
  // Callers need only send what the judge is shown, and not every column that its dataset had.
  const shown = columnsShownTo([before.judge]).filter(({ isKept }) => isKept);
  const { dataset } = before.report;
  const fields = Object.entries(dataset.columns).filter(([field]) => !/^(chosen|rejected)$/.test(field));
  const posted = { ...dataset, columns: Object.fromEntries(fields), kept: shown.map((column) => column.name) };
  refuseIfUnlike(after, posted, before.needsPrompt);
}

/** Puts another judge behind a monitor's name, and starts measuring its baseline. Gives that check's id. */
export async function takeOver(host: Host, name: string, request: TakeOverRequest): Promise<string> {
  const { store, now } = host;
  const monitor = await monitorsIn(store).get(name);
  const { frozen, active } = monitor;
  const busy = new Refusal("conflict", `Monitor ${name} is being checked. Wait for that to end.`);
  if (active && (await isAlive(host, active))) throw busy;
  if (request.run === frozen.run && request.judge === frozen.judge) {
    throw new Refusal("conflict", `Monitor ${name} already watches ${frozen.judge}, from that run.`);
  }
  const successor = await graderNamed(store, request);
  const { pass } = await qualifiedOf(host, successor);
  if (!pass.holds)
    throw new Refusal("conflict", `Only a judge that holds a PASS can take over a monitor. ${pass.reason}`);
  refuseIfCallersWouldBreak(name, await graderNamed(store, frozen), successor);

  const { threshold, schedule, createdAt } = frozen;
  const fresh = await freezing(host, {
    ...request,
    name,
    threshold,
    schedule,
    budget: request.budget ?? monitor.budget ?? undefined,
  });
  if (active) await setAside(host, name, active);
  const until = now().toISOString();
  await monitorsIn(store).update(name, (draft) => {
    if (draft.active || draft.frozen.run !== frozen.run || draft.frozen.judge !== frozen.judge) throw busy;
    const predecessors = [...(draft.predecessors ?? []), { frozen, baselines: draft.baselines, until }];
    Object.assign(draft, fresh, { frozen: { ...fresh.frozen, createdAt }, predecessors, lastCheck: null });
  });
  const reason = `${request.judge} took over from ${frozen.judge}, having passed in run ${request.run}.`;
  return startCheck(host, name, { trigger: "baseline", reason });
}
