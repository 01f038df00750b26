import { once } from "node:events";
import { connect, isIP } from "node:net";
import { connect as connectTls } from "node:tls";
import { urlToHttpOptions } from "node:url";
import type { Problem } from "../base/refusal.ts";
import { isSafeUrl } from "../base/settings.ts";
import { ACCEPTED, DEADLINE_MS, type Delivery, failed, unreachable } from "./sender.ts";

export function urlProblems(field: string, url: string | undefined): Problem[] {
  if (!url) return [{ field, message: "is not set: give the URL to post to" }];
  if (!isSafeUrl(url)) return [{ field, message: "must be a whole https URL (plain http is for loopback only)" }];
  const { username, password } = new URL(url);
  return username || password ? [{ field, message: "must not hold a user name or password: remove them" }] : [];
}

/** The reply's body is never read: it may repeat the URL, which is a secret. */
export async function postJson(url: string, body: string, headers: Record<string, string> = {}): Promise<Delivery> {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
    response.body?.cancel().catch(() => {});
    return response.ok ? ACCEPTED : refused(response.status);
  } catch (error) {
    return unreachable(error);
  }
}

function refused(status: number): Delivery {
  const answered = `The receiver answered HTTP ${status}.`;
  if (status === 408 || status === 429 || status >= 500) return failed(true, `${answered} It is busy or down.`);
  if (status < 400) return failed(false, `${answered} Redirects are not followed: set the final URL.`);
  return failed(false, `${answered} Check that the URL is whole and current, and that the receiver is turned on.`);
}

/** Connects, with the TLS handshake for https, and hangs up. Any request might set a workflow off. */
export async function takesConnection(url: string): Promise<Delivery> {
  const { protocol, hostname, port } = urlToHttpOptions(new URL(url));
  const [host, secure] = [hostname ?? "", protocol === "https:"];
  const socket = secure
    ? connectTls({ host, port: Number(port ?? 443), servername: isIP(host) ? undefined : host })
    : connect({ host, port: Number(port ?? 80) });
  try {
    await once(socket, secure ? "secureConnect" : "connect", { signal: AbortSignal.timeout(DEADLINE_MS) });
    return ACCEPTED;
  } catch (error) {
    return unreachable(error);
  } finally {
    socket.destroy();
  }
}
