import pMap from "p-map";
import { z } from "zod";
import { digest } from "../base/digest.ts";
import { createLink } from "../host/links.ts";
import type { Services } from "../host/services.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import { type Channel, channelSchema, send } from "./channels.ts";
import type { Message } from "./message.ts";

/** A message is kept with the run or monitor that it is about, and is deleted with it. */
export interface MessageRef {
  owner: string;
  id: string;
}
export interface DeliveryRef extends MessageRef {
  channel: Channel;
}

export const deliverySchema = z.object({
  channel: channelSchema,
  status: z.enum(["waiting", "accepted", "failed"]).describe("A channel that accepted a message may still drop it."),
  detail: z.string().nullable(),
});
export type DeliveryState = z.infer<typeof deliverySchema>;

interface Stored {
  createdAt: string;
  message: Message;
  /** `busyUntil` keeps the timer from sending what a workflow is sending. */
  deliveries: (DeliveryState & { busyUntil: number })[];
}

/** Long enough for someone to mend a channel over a weekend. */
const GIVE_UP_MS = 3 * 86_400_000;
const SENDING_MS = 120_000;
/** Long enough for an alarm that arrives in the holidays. */
const LINK_HOURS = 30 * 24;

/** An alarm with no link is better than no alarm. */
export const messageLink = (services: Services, label: string, page: string): Promise<Message["link"]> =>
  createLink(services, page, LINK_HOURS).then(
    ({ url }) => ({ label, url }),
    () => undefined,
  );

const messagesOf = (store: Store, owner: string): Collection<Stored> =>
  new Collection(store, `${owner}/messages`, "message");
const outboxIn = (store: Store): Collection<DeliveryRef & { postedAt: number }> =>
  new Collection(store, "outbox", "delivery");
const keyOf = ({ owner, id, channel }: DeliveryRef): string => digest([owner, id, channel]);

/** Stores a message, once for its id, and gives the deliveries to make. */
export async function post(
  { store, now }: Services,
  ref: MessageRef,
  channels: Channel[],
  message: Message,
): Promise<DeliveryRef[]> {
  const deliveries = channels.map((channel) => ({ channel, status: "waiting" as const, detail: null, busyUntil: 0 }));
  await messagesOf(store, ref.owner).create(ref.id, { createdAt: now().toISOString(), message, deliveries });
  const refs = channels.map((channel) => ({ ...ref, channel }));
  await Promise.all(
    refs.map((delivery) => outboxIn(store).create(keyOf(delivery), { ...delivery, postedAt: now().getTime() })),
  );
  return refs;
}

export async function deliveriesOf(store: Store, { owner, id }: MessageRef): Promise<DeliveryState[]> {
  const stored = await messagesOf(store, owner).find(id);
  return (stored?.deliveries ?? []).map(({ channel, status, detail }) => ({ channel, status, detail }));
}

/** One try. A delivery that fails stays in the outbox, whether or not it is worth trying again at once. */
async function sendOnce(services: Services, ref: DeliveryRef): Promise<{ tryAgain: boolean }> {
  const { store, settings, now, log } = services;
  const messages = messagesOf(store, ref.owner);
  const ours = (stored: Stored): Stored["deliveries"] =>
    stored.deliveries.filter(({ channel }) => channel === ref.channel);
  const stored = await messages.find(ref.id);
  if (!stored || ours(stored).every(({ status }) => status !== "waiting")) {
    await outboxIn(store).remove(keyOf(ref));
    return { tryAgain: false };
  }

  const claimed = await messages.update(ref.id, (draft) => {
    const free = ours(draft).find(({ status, busyUntil }) => status === "waiting" && busyUntil <= now().getTime());
    if (free) free.busyUntil = now().getTime() + SENDING_MS;
    return free !== undefined;
  });
  if (!claimed) return { tryAgain: true };

  const sent = await send(ref.channel, stored.message, keyOf(ref) + Date.parse(stored.createdAt), settings);
  const isTooOld = now().getTime() - Date.parse(stored.createdAt) > GIVE_UP_MS;
  const status = sent.status === "accepted" || isTooOld ? sent.status : "waiting";
  const detail = sent.status === "failed" ? sent.detail : null;
  await messages.update(ref.id, (draft) => {
    for (const delivery of ours(draft)) Object.assign(delivery, { status, detail, busyUntil: 0 });
  });
  if (status !== "waiting") await outboxIn(store).remove(keyOf(ref));
  log(detail ? "error" : "info", `message ${status}`, { about: ref.owner, channel: ref.channel, detail });
  return { tryAgain: sent.status === "failed" && sent.retryable };
}

const queueOf = ({ owner, channel }: DeliveryRef): string => `${channel} ${owner}`;

/** Sends what waits on a channel about one owner, oldest first: an alarm must not arrive after its all-clear. */
export async function sendMessage(services: Services, ref: DeliveryRef): Promise<{ tryAgain: boolean }> {
  const queue = (await outboxIn(services.store).all()).filter((waiting) => queueOf(waiting) === queueOf(ref));
  for (const waiting of queue.sort((left, right) => left.postedAt - right.postedAt)) {
    if ((await sendOnce(services, waiting)).tryAgain) return { tryAgain: true };
  }
  return { tryAgain: false };
}

/** One try at everything in the outbox. */
export async function sendWaiting(services: Services): Promise<void> {
  const queues = new Map((await outboxIn(services.store).all()).map((waiting) => [queueOf(waiting), waiting]));
  await pMap(queues.values(), (waiting) => sendMessage(services, waiting), { concurrency: 8, stopOnError: false });
}
