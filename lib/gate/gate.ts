import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { counted, percent } from "../base/wording.ts";
import type { Services } from "../host/services.ts";
import type { JudgeSpec } from "../judge/judge.ts";
import { checksOf, type Monitor, monitorStatus, monitorStatusSchema, monitorsIn } from "../monitor/monitor.ts";
import { datasetFor } from "../qualify/start.ts";
import { runsIn } from "../run/run.ts";
import { mainAxis, promptVersionOf, specSchema } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { ceilingRule, fingerprint, type GateResult, resultsOn, type Task } from "./results.ts";

export const gateRequestSchema = z.strictObject({
  spec: specSchema.partial({ dataset: true }).describe("Without a dataset, the latest result on any counts."),
  judge: z.string(),
});
export type GateRequest = z.infer<typeof gateRequestSchema>;

export const gateSchema = z.object({
  open: z.boolean(),
  reason: z.string(),
  run: z.string().nullable().describe("The latest qualification with a valid result for this judge and prompt."),
  monitors: z.array(z.object({ name: z.string(), status: monitorStatusSchema })),
});
export type Gate = z.infer<typeof gateSchema>;

async function latestResult(
  store: Store,
  spec: GateRequest["spec"],
  judge: JudgeSpec,
): Promise<GateResult | undefined> {
  const { dataset } = spec;
  const hash = dataset && (await datasetFor(store, { ...spec, dataset })).summary.hash;
  const [latest] = (await resultsOn(store, spec, judge).all())
    .filter((result) => !hash || result.dataset.hash === hash)
    .sort((left, right) => right.at.localeCompare(left.at));
  // A release of judgeproof may word its part of the prompt differently.
  return latest && latest.promptVersion === promptVersionOf(spec, judge, latest.dataset) ? latest : undefined;
}

function meetsBar({ bar, ofCeiling }: GateResult, spec: Task): boolean {
  if (typeof spec.bar === "number") return bar >= spec.bar;
  return (
    ofCeiling !== null &&
    ofCeiling.reference === ceilingRule(spec)?.reference &&
    ofCeiling.fraction >= spec.bar.ofCeiling
  );
}

async function objectionOf({ store, now }: Services, monitor: Monitor, pass: GateResult): Promise<string | undefined> {
  const { frozen, baselines } = monitor;
  const status = monitorStatus(monitor, now());
  if (status !== "stable") return `monitor ${frozen.name} is not quiet: its status is ${status}`;

  // A baseline takes the judge as it is then, which may no longer be the judge that passed.
  const baseline = baselines.at(-1);
  if (!baseline || baseline.at < pass.at) return undefined;
  if (baselines.length > 1) return `monitor ${frozen.name} got a new baseline after that. Qualify the judge again`;
  const rate = (await checksOf(store, frozen.name).get(baseline.check)).axes[mainAxis(frozen.spec)]?.current ?? 0;
  const hasFallen = frozen.datasetHash === pass.dataset.hash && rate < pass.bar;
  return hasFallen ? `monitor ${frozen.name} then measured ${percent(rate)}, which is below the bar` : undefined;
}

/** Does this judge, with this exact prompt, hold a pass, and are its monitors quiet? No model is called. */
export async function askGate(services: Services, { spec, judge: name }: GateRequest): Promise<Gate> {
  const { store, now } = services;
  const judge = spec.judges.find((candidate) => candidate.name === name && candidate.deployment);
  if (!judge) {
    const problem = { field: "judge", message: "must name one of the spec's judges that has a deployment" };
    throw new Refusal("invalid", `The gate knows no judge ${name}.`, [problem]);
  }
  const watches = ({ frozen }: Monitor): boolean =>
    frozen.spec.judges.some((watched) => fingerprint(frozen.spec, watched) === fingerprint(spec, judge));
  const watching = (await monitorsIn(store).all()).filter(watches);
  const monitors = watching.map((monitor) => ({ name: monitor.frozen.name, status: monitorStatus(monitor, now()) }));
  const result = await latestResult(store, spec, judge);
  const closed = (reason: string): Gate => ({ open: false, reason, run: result?.run ?? null, monitors });

  if (!result)
    return closed(`No run of "${spec.name}" has a result for ${name} with this prompt, parameters and dataset.`);
  if (result.verdict !== "PASS")
    return closed(`The latest result for ${name} is ${result.verdict}, in run ${result.run}.`);
  const passed = `${name} passed on ${counted(result.dataset.units, "unit")} in run ${result.run}`;
  if (!(await runsIn(store).find(result.run))) return closed(`${passed}, but that run has been deleted.`);
  if (!meetsBar(result, spec)) return closed(`${passed}, but not against the spec's bar.`);
  const objection = (await Promise.all(watching.map((monitor) => objectionOf(services, monitor, result)))).find(
    Boolean,
  );
  if (objection) return closed(`${passed}, but ${objection}.`);
  const reason = watching.length > 0 ? `${passed}, and its monitor is quiet.` : `${passed}. No monitor watches it.`;
  return { open: true, reason, run: result.run, monitors };
}
