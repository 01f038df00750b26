import pMap from "p-map";
import { z } from "zod";
import { digest } from "../base/digest.ts";
import { jsonString } from "../base/json.ts";
import { createLink } from "../host/links.ts";
import type { Services } from "../host/services.ts";
import { groupBy } from "../stats/share.ts";
import { Collection } from "../store/collection.ts";
import { decode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { type Channel, channelSchema, configuredChannels, send } from "./channels.ts";
import type { Message } from "./message.ts";

/** A message is kept with the run or monitor that it is about, and is deleted with it. */
export interface MessageRef {
  owner: string;
  id: string;
}
export interface DeliveryRef extends MessageRef {
  channel: Channel;
}
type Posted = MessageRef & { postedAt: number };

export const deliverySchema = z.object({
  channel: channelSchema,
  status: z.enum(["waiting", "accepted", "failed"]).describe("A channel that accepted a message may still drop it."),
  detail: z.string().nullable(),
});
export type DeliveryState = z.infer<typeof deliverySchema>;

export const undeliveredSchema = z.object({ about: z.string(), title: z.string(), since: z.string(), why: z.string() });
export type Undelivered = z.infer<typeof undeliveredSchema>;

export const NO_CHANNEL = "No channel is set up. Set TEAMS_WEBHOOK_URL, SMTP_HOST or JUDGEPROOF_WEBHOOK_URL.";

interface Stored {
  createdAt: string;
  message: Message;
  /** `busyUntil` keeps the timer from sending what a workflow is sending. */
  deliveries: (DeliveryState & { busyUntil: number })[];
}

/** Long enough for someone to mend a channel over a weekend. A message that is owed is never given up. */
const GIVE_UP_MS = 3 * 86_400_000;
const SENDING_MS = 120_000;
/** Long enough for an alarm that arrives in the holidays. */
const LINK_HOURS = 30 * 24;

/** Gives undefined if no link can be made, because an alarm with no link is better than no alarm. */
export const messageLink = (services: Services, label: string, page: string): Promise<Message["link"]> =>
  createLink(services, page, LINK_HOURS).then(
    ({ url }) => ({ label, url }),
    () => undefined,
  );

const messagesOf = (store: Store, owner: string): Collection<Stored> =>
  new Collection(store, `${owner}/messages`, "message");
const outboxIn = (store: Store): Collection<DeliveryRef & Posted> => new Collection(store, "outbox", "delivery");
const owedIn = (store: Store): Collection<Posted> => new Collection(store, "owed", "message");

const entrySchema = z.looseObject({ owner: z.string(), id: z.string(), postedAt: z.number() });
const oldestFirst = async <Entry extends Posted>(entries: Collection<Entry>): Promise<Entry[]> =>
  (await entries.readable(entrySchema)).items.sort((one, other) => one.postedAt - other.postedAt);

const waitingOn = (channel: Channel): Stored["deliveries"][number] => ({
  channel,
  status: "waiting",
  detail: null,
  busyUntil: 0,
});
const owedKeyOf = ({ owner, id }: MessageRef): string => digest([owner, id]);
const keyOf = ({ owner, id, channel }: DeliveryRef): string => digest([owner, id, channel]);

/** Stores a message, once for its id, and gives the deliveries to make. */
export async function postToOutbox(
  services: Services,
  ref: MessageRef,
  channels: Channel[],
  message: Message,
): Promise<DeliveryRef[]> {
  const stored = { createdAt: services.now().toISOString(), message, deliveries: channels.map(waitingOn) };
  await messagesOf(services.store, ref.owner).create(ref.id, stored);
  return enqueue(services, ref, channels);
}

/** A time that is later than that of every entry, so that a clock which was fast cannot change their order. */
const timeAfter = (entries: Posted[], now: Date): number =>
  entries.reduce((latest, { postedAt }) => Math.max(latest, postedAt + 1), now.getTime());

async function enqueue({ store, now }: Services, ref: MessageRef, channels: Channel[]): Promise<DeliveryRef[]> {
  const refs = channels.map((channel) => ({ ...ref, channel }));
  const postedAt = timeAfter(await oldestFirst(outboxIn(store)), now());
  await Promise.all(refs.map((delivery) => outboxIn(store).create(keyOf(delivery), { ...delivery, postedAt })));
  return refs;
}

/** From now on the message is offered to every channel, even one that is set up later, until one has accepted it. */
export async function owe({ store, now }: Pick<Services, "store" | "now">, ref: MessageRef): Promise<void> {
  await owedIn(store).create(owedKeyOf(ref), { ...ref, postedAt: timeAfter(await oldestFirst(owedIn(store)), now()) });
}

/** One damaged message must not hold up the others, so it is told apart from one that was deleted. */
async function findMessage(store: Store, { owner, id }: MessageRef): Promise<Stored | "damaged" | undefined> {
  const stored = await store.records.get(`${owner}/messages`, id);
  if (!stored) return undefined;
  const value = jsonString.safeParse(stored.text).data;
  return Array.isArray(value?.deliveries) && value.message ? decode<Stored>(stored.text) : "damaged";
}

const isHeard = ({ deliveries }: Stored): boolean => deliveries.some(({ status }) => status === "accepted");

/** Queues each message that is owed on the channels that have not been offered it, oldest first. */
export async function offerOwed(services: Services): Promise<void> {
  const { store, settings } = services;
  for (const { postedAt, ...ref } of await oldestFirst(owedIn(store))) {
    const stored = await findMessage(store, ref);
    if (stored === "damaged") continue;
    if (!stored || isHeard(stored)) {
      await owedIn(store).remove(owedKeyOf(ref));
      continue;
    }
    const channels = configuredChannels(settings);
    await messagesOf(store, ref.owner).update(ref.id, (draft) => {
      // A delivery that was given up starts again, if its channel is still set up.
      const kept = draft.deliveries.filter(({ channel, status }) => status !== "failed" || !channels.includes(channel));
      const added = channels.filter((channel) => !kept.some((own) => own.channel === channel));
      draft.deliveries = [...kept, ...added.map(waitingOn)];
    });
    await enqueue(services, ref, channels);
  }
}

/** Messages that no channel has accepted yet, oldest first. With `owner`, only those about it. */
export async function undelivered(store: Store, owner?: string): Promise<Undelivered[]> {
  const all = [...(await oldestFirst(owedIn(store))), ...(await oldestFirst(outboxIn(store)))];
  const wanted = all.filter((ref) => !owner || ref.owner === owner);
  const found = await pMap(groupBy(wanted, owedKeyOf).values(), async ([ref]) => {
    const stored = ref && (await findMessage(store, ref));
    if (!ref || !stored) return [];
    if (stored === "damaged") {
      const why = `Its stored record cannot be read. Restore or delete ${ref.owner}/messages/${ref.id}.`;
      return { about: ref.owner, title: "A message", since: new Date(ref.postedAt).toISOString(), why };
    }
    if (isHeard(stored)) return [];
    const refusals = stored.deliveries.map(({ channel, detail }) => `${channel}: ${detail ?? "not tried yet."}`);
    const why = refusals.join(" ") || NO_CHANNEL;
    return { about: ref.owner, title: stored.message.title, since: stored.createdAt, why };
  });
  return found.flat();
}

export async function deliveriesOf(store: Store, ref: MessageRef): Promise<DeliveryState[]> {
  const stored = await findMessage(store, ref);
  if (!stored || stored === "damaged") return [];
  return stored.deliveries.map(({ channel, status, detail }) => ({ channel, status, detail }));
}

/** One try. A delivery that fails stays in the outbox, whether or not it is worth trying again at once. */
async function sendOnce(services: Services, ref: DeliveryRef): Promise<{ tryAgain: boolean }> {
  const { store, settings, now, log } = services;
  const messages = messagesOf(store, ref.owner);
  const ours = (stored: Stored): Stored["deliveries"] =>
    stored.deliveries.filter(({ channel }) => channel === ref.channel);
  const stored = await findMessage(store, ref);
  if (stored === "damaged") return { tryAgain: false };
  if (!stored || ours(stored).every(({ status }) => status !== "waiting")) {
    await outboxIn(store).remove(keyOf(ref));
    return { tryAgain: false };
  }

  const isBusy = (until: number): boolean => until > now().getTime() && until <= now().getTime() + 2 * SENDING_MS;
  const claimed = await messages.update(ref.id, (draft) => {
    const free = ours(draft).find(({ status, busyUntil }) => status === "waiting" && !isBusy(busyUntil));
    if (free) free.busyUntil = now().getTime() + SENDING_MS;
    return free !== undefined;
  });
  if (!claimed) return { tryAgain: true };

  const sent = await send(ref.channel, stored.message, keyOf(ref) + Date.parse(stored.createdAt), settings);
  const isOwed = !isHeard(stored) && (await owedIn(store).find(owedKeyOf(ref))) !== undefined;
  const isTooOld = !isOwed && now().getTime() - Date.parse(stored.createdAt) > GIVE_UP_MS;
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
  for (const waiting of await oldestFirst(outboxIn(services.store))) {
    if (queueOf(waiting) !== queueOf(ref)) continue;
    if ((await sendOnce(services, waiting)).tryAgain) return { tryAgain: true };
  }
  return { tryAgain: false };
}

/** One try at everything in the outbox. */
export async function sendWaiting(services: Services): Promise<void> {
  await offerOwed(services);
  const queues = new Map((await oldestFirst(outboxIn(services.store))).map((ref) => [queueOf(ref), ref]));
  await pMap(queues.values(), (ref) => sendMessage(services, ref), { concurrency: 8, stopOnError: false });
}
