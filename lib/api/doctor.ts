import pMap from "p-map";
import { z } from "zod";
import { adviceByCause } from "../analysis/scoring/misses.ts";
import { LIMITS } from "../base/limits.ts";
import { Refusal } from "../base/refusal.ts";
import { duration, quoted, whole } from "../base/wording.ts";
import { publicUrl } from "../host/links.ts";
import type { Services } from "../host/services.ts";
import type { CalledJudge } from "../judge/judge.ts";
import { judgeFrom, probeJudge } from "../judge/judge.ts";
import { connectionNames, resolveConnection } from "../model/connection.ts";
import { type Deployment, deploymentSchema } from "../model/deployment.ts";
import { creditsNotice } from "../model/forecast.ts";
import { wantedFor } from "../model/probe.ts";
import { readableMonitors, UNREADABLE } from "../monitor/monitor.ts";
import { type Channel, checkChannel, configuredChannels, send } from "../notify/channels.ts";
import type { DeliveryState } from "../notify/outbox.ts";
import { NO_CHANNEL } from "../notify/outbox.ts";
import { Collection } from "../store/collection.ts";
import { newId } from "../store/ids.ts";

const ADVICE = adviceByCause("try again");

export const doctorRequestSchema = z.strictObject({
  deployments: z
    .array(deploymentSchema)
    .max(LIMITS.judges + 1)
    .default([])
    .describe("The deployments of monitors are always checked too."),
});

const findingSchema = z.object({ subject: z.string(), ok: z.boolean(), detail: z.string() });
type Finding = z.infer<typeof findingSchema>;
export const diagnosisSchema = z.object({ ok: z.boolean(), findings: z.array(findingSchema) });
export type Diagnosis = z.infer<typeof diagnosisSchema>;

/** The wait for a turn and the call itself together stay under the 230 seconds that Azure gives an HTTP request. */
const PATIENCE_MS = 100_000;
const TIMEOUT_SECONDS = 120;

/** `look` returns a sentence about what works, or throws an error that says what is wrong and how to mend it. */
async function examine(subject: string, look: () => Promise<string> | string): Promise<Finding> {
  try {
    return { subject, ok: true, detail: await look() };
  } catch (error) {
    const problems = error instanceof Refusal ? error.problems.map(({ field, message }) => `${field} ${message}`) : [];
    return { subject, ok: false, detail: problems.join(" ") || (error as Error).message };
  }
}

async function checkStorage({ store, now }: Services): Promise<string> {
  const id = newId(now());
  const records = new Collection(store, "doctor", "record");
  try {
    await records.create(id, {});
    await store.blobs.put(`doctor/${id}/blob.json`, "{}");
    await records.get(id);
    await records.remove(id);
    return "Can be written and read.";
  } catch (error) {
    const fix =
      "Locally, check JUDGEPROOF_HOME and the free disk space. In Azure, the app needs the Blob and Table data roles.";
    throw new Error(`${(error as Error).message} ${fix}`);
  }
}

function checkConnection({ settings }: Services, name: string | undefined): string {
  const signIn = { key: "with a key", entra: "with Entra ID", none: "with no credentials" };
  return `Is set up, ${signIn[resolveConnection(settings, name).auth.kind]}.`;
}

async function checkDeployment({ models }: Services, target: Deployment): Promise<string> {
  const brief = { kind: "pairwise" as const, scale: null, axes: ["overall"], showReference: false };
  const judge = judgeFrom(
    { name: target.deployment, timeoutSeconds: TIMEOUT_SECONDS, ...target },
    brief,
  ) as CalledJudge;
  const model = models(target);
  const probed = await probeJudge(model, judge, { stillWanted: wantedFor(PATIENCE_MS) });
  if (probed.kind === "not-asked") throw new Error(`It gave no answer in ${duration(PATIENCE_MS)}. Look at its quota.`);

  const notice = creditsNotice(target.deployment, probed.kind === "ready" ? probed.setup : null);
  const said = (...sentences: string[]): string => [...sentences, notice].filter(Boolean).join(" ");
  if (probed.kind === "failure") throw new Error(said(probed.detail, ADVICE[probed.cause]));
  const { result, setup } = probed;
  if (result.kind === "failure")
    throw new Error(said(result.detail, "It blocks even a harmless question.", ADVICE[result.cause]));
  const outcome = judge.readReply(result.text, result.cutOff);
  if (outcome.kind !== "verdict") {
    const found = `It answers, but its reply to a test question, A or B, held no verdict: ${quoted(result.text)}.`;
    // The advice for the other causes is about the user's own prompt, which was not sent.
    throw new Error(said(found, ["empty", "cut-off"].includes(outcome.cause) ? ADVICE[outcome.cause] : ""));
  }
  const serves = setup.servedModel ? `Serves ${setup.servedModel}.` : "Does not name its model.";
  const quota = Object.entries(model.pace.quota).map(([what, limit]) => `Allows ${whole(limit)} ${what} a minute.`);
  return said("Gave a verdict.", serves, ...quota, ...setup.quirks);
}

async function tryChannel({ settings }: Services, name: Channel): Promise<string> {
  const problems = await checkChannel(name, settings);
  if (problems.length > 0) throw new Refusal("invalid", "The channel does not work.", problems);
  return "Can be reached. To send a message: judgeproof test-alarm";
}

/** Checks storage, connections, deployments (one call each, or a few) and channels. It sends no message. */
export async function diagnose(services: Services, named: Deployment[]): Promise<Diagnosis> {
  const { settings, store } = services;
  const stored = await examine("storage", () => checkStorage(services));
  const monitors = stored.ok ? await readableMonitors(store) : { items: [], damaged: [] };
  const watched = monitors.items.flatMap(({ frozen }) => frozen.spec.judges);
  const targets = new Map<string, Deployment>();
  for (const { connection, deployment } of [...named, ...watched]) {
    if (deployment) targets.set(connection ? `${deployment} on ${connection}` : deployment, { connection, deployment });
  }
  const names = connectionNames(settings);
  const connections = settings.AZURE_OPENAI_ENDPOINT || names.length === 0 ? [undefined, ...names] : names;

  const findings = [
    stored,
    ...monitors.damaged.map((name) => ({ subject: `monitor ${name}`, ok: false, detail: UNREADABLE })),
    await examine("links", async () => `Start with ${await publicUrl(services)}.`),
    ...(await pMap(connections, (name) =>
      examine(`connection ${name ?? "(default)"}`, () => checkConnection(services, name)),
    )),
    ...(await pMap(targets, ([name, target]) =>
      examine(`deployment ${name}`, () => checkDeployment(services, target)),
    )),
    ...(await pMap(configuredChannels(settings), (name) =>
      examine(`channel ${name}`, () => tryChannel(services, name)),
    )),
  ];
  return { ok: findings.every(({ ok }) => ok), findings };
}

/** One try on each channel, so that what is wrong shows at once. */
export function sendTestAlarm({ settings, now }: Services): Promise<DeliveryState[]> {
  const channels = configuredChannels(settings);
  if (channels.length === 0) throw new Refusal("invalid", NO_CHANNEL);
  const message = {
    title: "A test alarm from judgeproof",
    tone: "info" as const,
    sections: [{ heading: "Nothing is wrong", lines: ["Drift alarms will reach you here."] }],
    event: { type: "test", data: {} },
  };
  return pMap(channels, async (channel) => {
    const sent = await send(channel, message, newId(now()), settings);
    return { channel, status: sent.status, detail: sent.status === "failed" ? sent.detail : null };
  });
}
