import pMap from "p-map";
import { z } from "zod";
import { giveawayIn } from "../analysis/scoring/giveaway.ts";
import { Refusal } from "../base/refusal.ts";
import type { PartName } from "../dataset/dataset.ts";
import { type Dataset, datasetsIn } from "../dataset/stored.ts";
import type { Host, Services } from "../host/services.ts";
import type { Judge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import { slotsTakenForSides } from "../judge/recorded.ts";
import { progressIn } from "../judging/progress.ts";
import { labelledUnits } from "../labels/labelled-dataset.ts";
import { partOf } from "../labels/parts.ts";
import { launch, notifySchema, runIdFor, validChannels } from "../run/lifecycle.ts";
import type { RunJudge } from "../run/run.ts";
import { newRun, type Run, runJudgesOf, runsIn } from "../run/run.ts";
import { isUnderWay, summariseRun } from "../run/status.ts";
import { trackLength } from "../run/track-record.ts";
import { judgeSpecsOf, judgesOf, type Spec, specSchema } from "../spec/spec.ts";
import { validateConnections, validateSpec } from "../spec/validate-spec.ts";
import { idSchema } from "../store/ids.ts";
import type { Store } from "../store/store.ts";
import { refuseIfFitted } from "./improve/sources.ts";

export const runRequestSchema = z.strictObject({
  spec: specSchema,
  stopEarly: z.boolean().default(false).describe("Stop each judge as soon as it cannot pass."),
  reuse: idSchema.optional().describe("A run whose judgments are taken wherever the judge and the texts are the same."),
  notify: notifySchema,
});
export type RunRequest = z.infer<typeof runRequestSchema>;

export async function datasetNamedIn(store: Store, spec: Spec): Promise<Dataset> {
  const dataset = idSchema.safeParse(spec.dataset).success ? await datasetsIn(store).find(spec.dataset) : undefined;
  if (!dataset) {
    const problem = { field: "spec.dataset", message: "must be the id that uploading a dataset gave" };
    throw new Refusal("invalid", "There is no such dataset.", [problem]);
  }
  return dataset;
}

/** What a run of a spec judges: with a holdout, one part of its dataset. A spec that already names a part keeps it. */
export async function datasetToJudge(
  services: Services,
  given: Spec,
  part: PartName = "open",
): Promise<{ spec: Spec; dataset: Dataset }> {
  const named = await datasetNamedIn(services.store, given);
  validateSpec(given, named.summary);
  const dataset = given.holdout && !named.summary.part ? await partOf(services, named, given.holdout, part) : named;
  return { spec: { ...given, dataset: dataset.id }, dataset };
}

/** The units are stored shuffled, so this many of them are a fair sample. */
const SAMPLED_UNITS = 1000;

/** Refuses a spec whose judges would be shown the labels, or whose recorded verdicts would be misread. */
async function refuseGiveaways(store: Store, spec: Spec, dataset: Dataset): Promise<void> {
  const units = await labelledUnits(store, { ...dataset, size: Math.min(dataset.size, SAMPLED_UNITS) });
  const judges = judgesOf(spec, dataset.summary);
  const [giveaway] = judges.filter(isCalled).flatMap((judge) => giveawayIn(judge, units, spec) ?? []);
  if (giveaway) throw new Refusal("invalid", giveaway);
  for (const judge of judges) {
    const misreading = judge.kind === "recorded" && slotsTakenForSides(judge, dataset.summary, units);
    if (misreading) throw new Refusal("invalid", misreading);
  }
}

export async function runToReuse(host: Host, id: string | undefined): Promise<Run | undefined> {
  if (id === undefined) return undefined;
  const refuse = (message: string): Refusal =>
    new Refusal("invalid", `The judgments of run ${id} cannot be reused.`, [{ field: "reuse", message }]);
  const run = await runsIn(host.store).find(id);
  if (!run) throw refuse("there is no such run");
  // The best of several repeats or checks would otherwise pass for a fair sample of the judge.
  if (run.purpose.kind !== "qualification") throw refuse("must be a qualification, not a control or a monitor's run");
  if (isUnderWay(await summariseRun(host, run))) throw refuse("that run is still going. Wait for it, or cancel it");
  return run;
}

function ancestryThrough({ id, result }: Run, { ancestry, position }: RunJudge): RunJudge["ancestry"] {
  // A run with no position of its own is found in the track record. If it never ended, its age is unknown.
  return {
    runs: [id, ...(ancestry?.runs ?? [])],
    position: ancestry?.position ?? position ?? (result ? undefined : 0),
  };
}

/** Those of the judges that are called. Each is told where its earlier judgments are, if `source` had the same one. */
async function judgesToRun({ store, settings }: Services, judges: Judge[], source?: Run): Promise<RunJudge[]> {
  const fresh = runJudgesOf(judges, settings);
  if (!source) return fresh;
  const earlier = judgesOf(source.spec, (await datasetsIn(store).get(source.spec.dataset)).summary);
  const named = (all: Judge[], { name }: RunJudge): Judge | undefined => all.find((judge) => judge.name === name);

  return pMap(fresh, async (held) => {
    const isSame = (other: RunJudge): boolean =>
      named(earlier, other)?.id === named(judges, held)?.id &&
      (other.endpoint === held.endpoint || other.endpoint === null || held.endpoint === null);
    const same = source.judges.filter(isSame);
    const match = same.find(({ name }) => name === held.name) ?? same[0];
    const [then, progress] = match ? [named(earlier, match), await progressIn(store, source.id).find(match.key)] : [];
    // Another release may have worded the same spec's request differently.
    if (!match || then?.kind !== "called" || progress?.promptVersion !== then.template.version) return held;
    return {
      ...held,
      ancestry: ancestryThrough(source, match),
      inherited: progress.setup,
      reuse: { run: source.id, judge: match.key, dataset: source.spec.dataset },
    };
  });
}

/** The judges of a qualification that is about to start, once it is known that these units can test them. */
export async function judgesToQualify(
  services: Services,
  spec: Spec,
  dataset: Dataset,
  source: Run | undefined,
): Promise<RunJudge[]> {
  const { store } = services;
  await refuseGiveaways(store, spec, dataset);
  await refuseIfFitted(store, spec, dataset);
  return pMap(await judgesToRun(services, judgesOf(spec, dataset.summary), source), async (judge) => {
    const { deployment = "" } = judgeSpecsOf(spec).find(({ name }) => name === judge.name) ?? {};
    return { ...judge, position: await trackLength(store, deployment) };
  });
}

/** Everything is validated here, before any call is paid for. */
export async function startRun(host: Host, request: RunRequest, idempotencyKey?: string): Promise<Run> {
  const { stopEarly, reuse = null } = request;
  const { spec, dataset } = await datasetToJudge(host, request.spec);
  validateConnections(spec, host.settings);
  const notify = validChannels(host, request.notify);
  const judges = await judgesToQualify(host, spec, dataset, await runToReuse(host, request.reuse));
  const id = await runIdFor(host, request, idempotencyKey);
  const purpose = { kind: "qualification" } as const;
  return launch(host, newRun({ id, spec, purpose, judges, stopEarly, reuse, notify }, host.now()));
}
