import type { Problem } from "../base/refusal.ts";
import type { Settings } from "../base/settings.ts";
import type { Message } from "./message.ts";

/** A Teams workflow or a mail server can accept a message and still lose it afterwards. */
export type Delivery = { status: "accepted" } | { status: "failed"; retryable: boolean; detail: string };

/** How one channel works. `send` and `check` are called only when there are no `problems`. */
export interface Sender {
  /** Setting any of these turns the channel on. The first says where it sends. */
  settings: [keyof Settings, ...(keyof Settings)[]];
  problems(settings: Settings): Problem[];
  send(message: Message, id: string, settings: Settings): Promise<Delivery>;
  check(settings: Settings): Promise<Delivery>;
}

export const DEADLINE_MS = 15_000;

export const ACCEPTED: Delivery = { status: "accepted" };

export const failed = (retryable: boolean, detail: string): Delivery => ({ status: "failed", retryable, detail });

/** Names an error by its code alone: its message may quote a URL or a password. */
export function unreachable(error: unknown): Delivery {
  const codes = [error instanceof Error ? error.cause : undefined, error].map((cause) => {
    if (!(cause instanceof Error)) return undefined;
    if (cause.name === "TimeoutError") return `no answer in ${DEADLINE_MS / 1000} seconds`;
    return "code" in cause && typeof cause.code === "string" ? cause.code : undefined;
  });
  const code = codes.find(Boolean) ?? "no reason given";
  return failed(true, `The connection failed (${code}). Check the address, and that this machine may reach it.`);
}
