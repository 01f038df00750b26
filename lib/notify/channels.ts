import { z } from "zod";
import type { Problem } from "../base/refusal.ts";
import { type Settings, unresolvedReferences } from "../base/settings.ts";
import { email } from "./email.ts";
import type { Message } from "./message.ts";
import { type Delivery, failed, type Sender } from "./sender.ts";
import { teams } from "./teams.ts";
import { webhook } from "./webhook.ts";

export const channelSchema = z.enum(["teams", "email", "webhook"]);
export type Channel = z.infer<typeof channelSchema>;

const SENDERS: Record<Channel, Sender> = { teams, email, webhook };

/**
 * A channel with only some of its settings counts too, so that its alarms fail visibly and are not silently dropped.
 */
export const configuredChannels = (settings: Settings): Channel[] =>
  channelSchema.options.filter((channel) => SENDERS[channel].settings.some((name) => settings[name]));

export function channelProblems(channel: Channel, settings: Settings): Problem[] {
  const sender = SENDERS[channel];
  const unresolved = unresolvedReferences(settings, sender.settings);
  return unresolved.length > 0 ? unresolved : sender.problems(settings);
}

/** What stands in the channel's way; empty when nothing was found. Sends no message. */
export async function checkChannel(channel: Channel, settings: Settings): Promise<Problem[]> {
  const problems = channelProblems(channel, settings);
  if (problems.length > 0) return problems;
  const sender = SENDERS[channel];
  const result = await sender.check(settings);
  return result.status === "failed" ? [{ field: sender.settings[0], message: result.detail }] : [];
}

/** One attempt, which never throws. Give every attempt at a message the same `id`. */
export async function send(channel: Channel, message: Message, id: string, settings: Settings): Promise<Delivery> {
  try {
    const problems = channelProblems(channel, settings).map(({ field, message }) => `${field} ${message}.`);
    return problems.length > 0 ? failed(false, problems.join(" ")) : await SENDERS[channel].send(message, id, settings);
  } catch (error) {
    return failed(false, `The message could not be prepared (${error instanceof Error ? error.name : "unknown"}).`);
  }
}
