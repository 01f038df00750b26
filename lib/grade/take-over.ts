import type { z } from "zod";
import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { listed, quoted } from "../base/wording.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import type { Host } from "../host/services.ts";
import { isAlive } from "../host/services.ts";
import { isField } from "../judge/columns.ts";
import { columnsShownTo } from "../judge/shown.ts";
import { freezeRequestSchema, unmeasuredMonitor } from "../monitor/freeze.ts";
import { monitorsIn } from "../monitor/monitor.ts";
import { beingChecked } from "../monitor/remove.ts";
import { setAside, startCheck } from "../monitor/start-check.ts";
import { mainAxis } from "../spec/spec.ts";
import type { Grader } from "./grader.ts";
import { graderNamed, qualifiedOf, refuseIfUnlike } from "./grader.ts";
import { readUnit } from "./one-verdict.ts";

export const takeOverRequestSchema = freezeRequestSchema.pick({ run: true, judge: true, budget: true });
export type TakeOverRequest = z.infer<typeof takeOverRequestSchema>;

/** The monitor's callers rely on what the verdicts that they get back mean. */
function refuseIfAnswersDiffer(name: string, before: Grader, after: Grader): void {
  const answersOf = ({ spec }: Grader): unknown[] => [mainAxis(spec), spec.passMark, spec.lowerIsBetter ?? false];
  const keepsAxes = before.spec.axes.every((axis) => after.spec.axes.includes(axis));
  if (!keepsAxes || digest(answersOf(before)) !== digest(answersOf(after))) {
    const cause = `It must answer on the same axes as ${before.judge.name}, with the same first axis and pass mark`;
    throw new Refusal("invalid", `${after.judge.name} cannot take over ${name}. ${cause}, since callers rely on them.`);
  }
}

/** Callers need only send what the judge is shown, and not every column that its dataset had. */
function postedTo({ judge, report: { dataset } }: Grader): DatasetSummary {
  const shown = columnsShownTo([judge]);
  const isPosted = (field: string): boolean =>
    /^(prompt|response(_a|_b)?)$/.test(field) || shown.some((column) => isField(column, field));
  const columns = Object.fromEntries(Object.entries(dataset.columns).filter(([field]) => isPosted(field)));
  return { ...dataset, columns, kept: shown.filter(({ isKept }) => isKept).map(({ name }) => name) };
}

/** The successor must be able to read the units that the monitor's callers post, under the names that they use. */
async function refuseIfUnitsDiffer(name: string, before: Grader, after: Grader): Promise<void> {
  const posted = postedTo(before);
  refuseIfUnlike(after, posted, before.needsPrompt);
  const { columns } = after.report.dataset;
  const renamed = Object.entries(posted.columns).filter(
    ([field, header]) => field in columns && columns[field] !== header,
  );
  if (renamed.length === 0) return;
  // Usual names, such as question for prompt, are read without being mapped.
  const example = [...Object.values(posted.columns), ...posted.kept].map((header) => [header, `A ${header}.`]);
  try {
    await readUnit(after, Object.fromEntries(example));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const cause = `Callers send ${listed(renamed.map(([, header]) => quoted(header)))}. Qualify it on a file with the same column names.`;
    throw new Refusal("invalid", `${after.judge.name} cannot take over ${name}. ${cause}`);
  }
}

/** Puts another judge behind a monitor's name, and starts measuring its baseline. Gives that check's id. */
export async function takeOver(host: Host, name: string, request: TakeOverRequest): Promise<string> {
  const { store, now } = host;
  const monitor = await monitorsIn(store).get(name);
  const { frozen, active } = monitor;
  if (active && (await isAlive(host, active))) throw beingChecked(name);
  if (request.run === frozen.run && request.judge === frozen.judge) {
    throw new Refusal("conflict", `Monitor ${name} already watches ${frozen.judge}, from that run.`);
  }
  const successor = await graderNamed(store, request);
  const { pass } = await qualifiedOf(host, successor);
  if (!pass.holds)
    throw new Refusal("conflict", `Only a judge that holds a PASS can take over a monitor. ${pass.reason}`);
  const predecessor = await graderNamed(store, frozen);
  refuseIfAnswersDiffer(name, predecessor, successor);
  await refuseIfUnitsDiffer(name, predecessor, successor);

  const { threshold, schedule, createdAt } = frozen;
  const fresh = await unmeasuredMonitor(host, {
    ...request,
    name,
    threshold,
    schedule,
    budget: request.budget ?? monitor.budget ?? undefined,
  });
  if (active) await setAside(host, name, active);
  const until = now().toISOString();
  await monitorsIn(store).update(name, (draft) => {
    if (draft.active || draft.frozen.run !== frozen.run || draft.frozen.judge !== frozen.judge)
      throw beingChecked(name);
    const predecessors = [...(draft.predecessors ?? []), { frozen, baselines: draft.baselines, until }];
    Object.assign(draft, fresh, { frozen: { ...fresh.frozen, createdAt }, predecessors, lastCheck: null });
  });
  const reason = `${request.judge} took over from ${frozen.judge}, having passed in run ${request.run}`;
  return startCheck(host, name, { trigger: "baseline", reason });
}
