import pMap from "p-map";
import { z } from "zod";
import { verdictColumnsSchema } from "../analysis/schema/grading.ts";
import { consult } from "../analysis/scoring/panels.ts";
import { Refusal } from "../base/refusal.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import { loadDataset } from "../dataset/load-dataset.ts";
import type { Order, Unit } from "../dataset/unit.ts";
import type { Services } from "../host/services.ts";
import type { CalledJudge } from "../judge/judge.ts";
import { isCalled } from "../judge/judge.ts";
import type { Judgment } from "../judge/judgment.ts";
import { NO_CALL } from "../judge/judgment.ts";
import { setupOf } from "../judge/panel.ts";
import { withSameRequest } from "../judge/same-request.ts";
import { askJudge } from "../judging/ask-judge.ts";
import { isNotAsked } from "../judging/pay-once.ts";
import { deploymentKey } from "../model/deployment.ts";
import { isAboutThePrompt } from "../model/exchange.ts";
import { wantedFor } from "../model/probe.ts";
import type { Monitor } from "../monitor/monitor.ts";
import { latestSetup, monitorsIn, trackFinding } from "../monitor/monitor.ts";
import { idSchema } from "../store/ids.ts";
import { verdictColumnsOf } from "./graded-rows.ts";
import type { Grader } from "./grader.ts";
import { refuseIfUnlike } from "./grader.ts";
import { type GatedGrader, gatedGraderOf } from "./monitor-gate.ts";

export const verdictRequestSchema = z.strictObject({
  monitor: idSchema,
  unit: z
    .record(z.string(), z.unknown())
    .describe("One row, with the columns of the file that the judge was qualified on."),
});
export type VerdictRequest = z.infer<typeof verdictRequestSchema>;

export const oneVerdictSchema = verdictColumnsSchema.extend({ judge: z.string() });
export type OneVerdict = z.infer<typeof oneVerdictSchema>;

/** A caller is not kept waiting longer than this for its turn at the deployment. */
const PATIENCE_MS = 60_000;

export async function readUnit(
  grader: Grader,
  cells: VerdictRequest["unit"],
): Promise<{ unit: Unit; summary: DatasetSummary }> {
  const file = { name: "unit.jsonl", bytes: Buffer.from(JSON.stringify(cells)) };
  const { summary, units, unlabelled } = await loadDataset([file], {}, grader.report.dataset);
  const [unit, another] = [...units, ...unlabelled];
  if (!unit || another) throw new Refusal("invalid", "The request must hold exactly one unit.");
  refuseIfUnlike(grader, summary, unit.prompt !== "");
  return { unit, summary };
}

/** Tells the gate of a deployment that is gone, or of a model that the PASS was not earned on. Says if it did. */
async function reportChange(
  services: Services,
  monitor: Monitor,
  { gate }: GatedGrader,
  single: CalledJudge,
  { outcome, servedModel }: Judgment,
): Promise<boolean> {
  const known = gate.servedModels.get(deploymentKey(single)) ?? [];
  const isGone = outcome.kind === "transport-miss" && outcome.cause === "not-found";
  // One call says nothing against a router, which may show any of its models.
  const servedModels = known.length === 1 && servedModel && servedModel !== known[0] ? [servedModel] : [];
  if (!isGone && servedModels.length === 0) return false;
  await trackFinding(services, monitor.frozen, `${gate.run} ${servedModel}`, { isGone, servedModels }, single);
  return true;
}

const metOutage = ({ outcome }: Judgment): boolean =>
  outcome.kind === "transport-miss" && !isAboutThePrompt(outcome.cause);

/** Asks a monitor's judge about one unit, in both orders for a pair. Nothing of the unit is stored. */
export async function askForVerdict(services: Services, request: VerdictRequest): Promise<OneVerdict> {
  const monitor = await monitorsIn(services.store).get(request.monitor);
  const gated = await gatedGraderOf(services, monitor);
  const { judge, spec, report } = gated.grader;
  const { unit, summary } = await readUnit(gated.grader, request.unit);
  const stillWanted = wantedFor(PATIENCE_MS);

  async function ask(single: CalledJudge, order: Order): Promise<Judgment> {
    const { parameters = single.firstParameters } = setupOf(latestSetup(monitor), single) ?? {};
    const asked = withSameRequest(single, report.dataset, summary);
    const { judgment } = await askJudge(services, asked, { unit, order, parameters, stillWanted });
    if (!isNotAsked(judgment)) {
      if (await reportChange(services, monitor, gated, single, judgment)) await gatedGraderOf(services, monitor);
      return judgment;
    }
    const outcome = {
      kind: "transport-miss",
      cause: "throttled",
      detail: "The deployment had no turn for it.",
    } as const;
    return { unit: unit.id, order, outcome, reply: null, ...NO_CALL };
  }

  const given = new Map<string, Judgment[]>();
  for (;;) {
    const answer = consult(judge, spec, ({ name }) => given.get(name) ?? []);
    // A panel was qualified with all its members answering. Those that can still be reached are another judge.
    const lost = [...given.values()].flat().find(metOutage);
    if (lost) {
      const consulted = answer.consulted.filter(({ single }) => given.has(single.name));
      return { judge: judge.name, ...verdictColumnsOf(judge, spec, { ...answer, consulted, judgments: [lost] }) };
    }
    const awaited = answer.consulted
      .map(({ single }) => single)
      .filter(isCalled)
      .filter(({ name }) => !given.has(name));
    if (awaited.length === 0) return { judge: judge.name, ...verdictColumnsOf(judge, spec, answer) };
    await pMap(awaited, async (single) =>
      given.set(single.name, await pMap(single.orders, (order) => ask(single, order))),
    );
  }
}
