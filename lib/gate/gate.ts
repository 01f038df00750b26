import pMap from "p-map";
import { z } from "zod";
import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { counted } from "../base/wording.ts";
import { datasetOptionsSchema } from "../dataset/dataset.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import type { JudgeSpec } from "../judge/judge.ts";
import { judgeFrom } from "../judge/judge.ts";
import { withMembers } from "../judge/panel.ts";
import { hashesLike, textsOf } from "../labels/labelled-sets.ts";
import { endpointOf } from "../model/connection.ts";
import { deploymentKey } from "../model/deployment.ts";
import { isOverdue, type Monitor, monitorStatus, monitorStatusSchema, readableMonitors } from "../monitor/monitor.ts";
import { howToRebaseline } from "../monitor/next-steps.ts";
import { DAY_MS } from "../monitor/schedule.ts";
import { datasetToJudge } from "../qualify/start.ts";
import type { TrackedResult } from "../run/track-record.ts";
import { trackRecordOf } from "../run/track-record.ts";
import { briefOf, decidingAxes, firstJudgeOf, specSchema } from "../spec/spec.ts";
import { count } from "../stats/share.ts";
import type { Store } from "../store/store.ts";
import type { GateQuery, ReadResult } from "./read-track-record.ts";
import { latestOnEachTask, objectionTo } from "./read-track-record.ts";
import { tasksOn } from "./task.ts";

export const gateRequestSchema = z.strictObject({
  spec: specSchema
    .partial({ dataset: true })
    .describe("Without a dataset, the judge must hold a pass on the datasets that it was tried on."),
  judge: z.string(),
  scale: datasetOptionsSchema.shape.scale.describe("For scores, when no dataset is named."),
});
export type GateRequest = z.infer<typeof gateRequestSchema>;

export const gateSchema = z.object({
  open: z.boolean(),
  reason: z.string(),
  run: z.string().nullable().describe("The latest qualification with a valid result for this judge and task."),
  monitors: z.array(z.object({ name: z.string(), status: monitorStatusSchema })),
});
export type Gate = z.infer<typeof gateSchema>;

/** How long a PASS lasts when no monitor watches the judge. */
const UNWATCHED_DAYS = 35;
const NEARLY_ALL = 0.9;

/**
 * Finds a failure of the judge on another dataset. A pass outweighs that only if it covers nearly all of those units.
 */
async function failureElsewhere(store: Store, pass: ReadResult, others: ReadResult[]): Promise<ReadResult | undefined> {
  const covered = await textsOf(store, pass.entry.result.dataset.hash);
  for (const other of others.filter(({ conclusion }) => conclusion.verdict !== "PASS")) {
    const theirs = [...(await textsOf(store, other.entry.result.dataset.hash))];
    if (count(theirs, (text) => covered.has(text)) < NEARLY_ALL * theirs.length) return other;
  }
  return undefined;
}

async function monitorsOf(store: Store, isOurs: GateQuery["isOurs"]): Promise<Monitor[]> {
  const { items } = await readableMonitors(store);
  const isWatching = async ({ frozen: { spec } }: Monitor): Promise<boolean> => {
    const dataset = await datasetsIn(store).find(spec.dataset);
    return dataset !== undefined && isOurs(firstJudgeOf(spec, dataset.summary).id, dataset.summary);
  };
  const watching = await pMap(items, isWatching, { concurrency: 8 });
  return items.filter((_, place) => watching[place]);
}

/** Says why a pass is too old to rely on. It is undefined while the pass is recent, or a monitor keeps checking it. */
function lapseOf(
  { oldestAt, dataset, axes, passMark }: TrackedResult,
  monitors: Monitor[],
  now: Date,
): string | undefined {
  const overdue = monitors.find((monitor) => monitor.baselines.length > 0 && isOverdue(monitor, now));
  if (overdue) return `monitor ${overdue.frozen.name} is overdue for a check.`;
  const isWatched = monitors.some(
    (monitor) =>
      monitor.frozen.datasetHash === dataset.hash &&
      monitor.frozen.spec.passMark === passMark &&
      axes.every(({ axis }) => decidingAxes(monitor.frozen.spec).includes(axis)) &&
      monitor.baselines.length > 0 &&
      !isOverdue({ ...monitor, checkedAt: monitor.measuredAt }, now),
  );
  const days = (now.getTime() - Date.parse(oldestAt)) / DAY_MS;
  if (isWatched || (days <= UNWATCHED_DAYS && days > -1)) return undefined;
  if (days < 0) return "that run is dated in the future, so its age is unknown. Qualify the judge again.";
  return (
    `its oldest judgment is over ${UNWATCHED_DAYS} days old, and no monitor has been checking it on these ` +
    "labels and axes. Qualify the judge again."
  );
}

/** The judge and the task that are asked about, as the track record names them. */
async function queryOf(
  services: Services,
  { spec, scale }: GateRequest,
  asked: JudgeSpec,
): Promise<Omit<GateQuery, "endpoint">> {
  const query = {
    spec,
    isOurs: (id: string, dataset: TrackedResult["dataset"]) => judgeFrom(asked, briefOf(spec, dataset)).id === id,
  };
  if (spec.dataset === undefined) {
    const axes = digest(decidingAxes(spec).toSorted());
    const isLikeTask = ({ dataset, passMark, axes: own }: TrackedResult): boolean =>
      passMark === spec.passMark &&
      digest(own.map(({ axis }) => axis).sort()) === axes &&
      (!scale || digest(scale) === digest(dataset.scale));
    return { ...query, isOnTask: isLikeTask };
  }
  const whole = { ...spec, dataset: spec.dataset };
  const { dataset } = await datasetToJudge(services, whole, "holdout");
  const task = await tasksOn(services.store, whole, dataset)(judgeFrom(asked, briefOf(spec, dataset.summary)));
  return { ...query, isOnTask: (result) => result.task === task };
}

/** The gate's answer by one deployment's track record, with the models that served the result which it goes by. */
async function readRecordOf(
  { store, now }: Services,
  deployment: string,
  { name, query, watching }: { name: string; query: GateQuery; watching: Monitor[] },
): Promise<Gate & { servedModels: string[] }> {
  const entries = await trackRecordOf(store, deployment).all();
  const [latest, ...elsewhere] = latestOnEachTask(entries, query);
  const monitors = watching.map((monitor) => ({ name: monitor.frozen.name, status: monitorStatus(monitor, now()) }));
  const answer = (open: boolean, reason: string): Gate & { servedModels: string[] } => ({
    open,
    reason,
    run: latest?.entry.runs[0] ?? null,
    monitors,
    servedModels: latest?.entry.servedModels ?? [],
  });
  const shortfall = ({ entry, conclusion }: ReadResult): string =>
    `The latest result for ${name} is ${conclusion.verdict}, in ${entry.source}. ${conclusion.reason}`;

  if (!latest) {
    const advice = query.spec.holdout
      ? "Run the spec, and then judge the holdout: judgeproof confirm RUN JUDGE"
      : "To qualify it: judgeproof run SPEC";
    return answer(false, `${name} has no PASS with this endpoint, request and dataset. ${advice}`);
  }
  if (latest.conclusion.verdict !== "PASS") return answer(false, shortfall(latest));
  const failure = await failureElsewhere(store, latest, elsewhere);
  if (failure) return answer(false, `On another dataset: ${shortfall(failure)}`);

  const { source, result } = latest.entry;
  const passed = `${name} passed on ${counted(result.axes[0]?.scorecard?.overall.n ?? 0, "unit")} in ${source}`;
  const since = entries
    .filter(({ position }) => position > result.from)
    .flatMap((entry) => entry.result?.dataset.hash ?? []);
  // The open units can give no PASS, but a judge that later fails on them has been shown to fall short.
  const own = [result.dataset.hash, ...(result.dataset.part ? [result.dataset.part.other.hash] : [])];
  const alike = new Set((await pMap(own, async (hash) => [...(await hashesLike(store, hash, new Set(since)))])).flat());
  const objection = objectionTo(latest.entry, entries, query, alike) ?? lapseOf(result, watching, now());
  if (objection) return answer(false, `${passed}, but ${objection}`);
  const alarmed = monitors.find(({ status }) => status === "alarm")?.name;
  if (alarmed) {
    const warning = `Monitor ${alarmed} is in alarm from before that, and its next check can close the gate.`;
    return answer(true, `${passed}. ${warning} To accept the judge as it is now: ${howToRebaseline(alarmed)}`);
  }
  if (watching.length === 0) return answer(true, `${passed}. No monitor watches it.`);
  return answer(true, `${passed}, and its monitor has seen nothing against it.`);
}

export interface GateWithModels extends Gate {
  /** The models that the result was measured on, by `deploymentKey`. */
  servedModels: Map<string, string[]>;
}

/** A panel's gate is open only if the track record of each of its deployments leaves it open. */
export async function askGateWithModels(services: Services, request: GateRequest): Promise<GateWithModels> {
  const { store, settings } = services;
  const { spec, judge: name } = request;
  const asked = spec.judges.find((candidate) => candidate.name === name);
  const needed = asked ? withMembers(asked, spec.judges) : [];
  const targets = needed.flatMap(({ deployment, connection }) => (deployment ? { deployment, connection } : []));
  const unknown = new Refusal("invalid", `The gate knows no judge ${name}.`, [
    { field: "judge", message: "must name one of the spec's judges that has a deployment, or a panel of those" },
  ]);
  if (!asked || needed.some(({ recorded }) => recorded)) throw unknown;

  const query = await queryOf(services, request, asked);
  const watching = await monitorsOf(store, query.isOurs);
  const answers = await pMap(targets, async (target) => {
    const here = { ...query, endpoint: endpointOf(settings, target.connection) };
    const answer = await readRecordOf(services, target.deployment, { name, query: here, watching });
    return { ...answer, key: deploymentKey(target) };
  });
  const deciding = answers.find(({ open }) => !open) ?? answers[0];
  if (!deciding) throw unknown;
  const { key, ...gate } = deciding;
  return { ...gate, servedModels: new Map(answers.map((answer) => [answer.key, answer.servedModels])) };
}

/**
 * Does this exact judge hold a PASS on this exact task, with nothing since that speaks against it? No model is called.
 */
export async function askGate(services: Services, request: GateRequest): Promise<Gate> {
  const { servedModels, ...gate } = await askGateWithModels(services, request);
  return gate;
}
