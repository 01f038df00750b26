import type { ClientRequest } from "node:http";
import { TLSSocket } from "node:tls";
import { openPost } from "../base/open-post.ts";
import type { Problem } from "../base/refusal.ts";
import { isSafeUrl } from "../base/settings.ts";
import { ACCEPTED, DEADLINE_MS, type Delivery, failed, unreachable } from "./sender.ts";

export function urlProblems(field: string, url: string | undefined): Problem[] {
  if (!url) return [{ field, message: "is not set: give the URL to post to" }];
  if (!isSafeUrl(url)) return [{ field, message: "must be a whole https URL (plain http is for loopback only)" }];
  const { username, password } = new URL(url);
  return username || password ? [{ field, message: "must not hold a user name or password: remove them" }] : [];
}

/** Opens a request and lets `use` settle it. The request is then closed, so the reply's body is never read. */
async function withRequest(
  url: string,
  headers: Record<string, string>,
  use: (request: ClientRequest, settle: (delivery: Delivery) => void) => void,
): Promise<Delivery> {
  const request = openPost(url, { ...headers, connection: "close" });
  const delivery = await new Promise<Delivery>((settle) => {
    const deadline = AbortSignal.timeout(DEADLINE_MS);
    deadline.addEventListener("abort", () => settle(unreachable(deadline.reason)));
    request.on("error", (error) => settle(unreachable(error)));
    request.on("proxyConnect", ({ statusCode }) => {
      if (statusCode !== 200) settle(failed(true, `The proxy in HTTPS_PROXY answered HTTP ${statusCode}.`));
    });
    use(request, settle);
  });
  request.destroy();
  return delivery;
}

interface PostOptions {
  headers?: Record<string, string>;
  /** What to do about a 401 or a 403 from this kind of receiver. */
  whenUnauthorised?: string;
}

/** Only the status is read: the reply's body may repeat the URL, which is a secret. */
export function postJson(url: string, body: string, { headers, whenUnauthorised }: PostOptions): Promise<Delivery> {
  const sent = { "content-type": "application/json", "user-agent": "judgeproof", ...headers };
  return withRequest(url, sent, (request, settle) => {
    request.on("response", ({ statusCode = 0 }) => settle(deliveryFor(statusCode, whenUnauthorised)));
    request.end(body);
  });
}

function deliveryFor(status: number, whenUnauthorised: string | undefined): Delivery {
  if (status < 300) return ACCEPTED;
  const answered = `The receiver answered HTTP ${status}.`;
  if (status === 408 || status === 429 || status >= 500) return failed(true, `${answered} It is busy or down.`);
  if (whenUnauthorised && (status === 401 || status === 403)) return failed(false, `${answered} ${whenUnauthorised}`);
  if (status < 400) return failed(false, `${answered} Redirects are not followed: set the final URL.`);
  return failed(false, `${answered} Check that the URL is whole and current, and that the receiver is turned on.`);
}

/** Connects, with the TLS handshake for https, and hangs up. Any request might set a workflow off. */
export function takesConnection(url: string): Promise<Delivery> {
  return withRequest(url, {}, (request, settle) => {
    request.on("socket", (socket) => {
      socket.once(socket instanceof TLSSocket ? "secureConnect" : "connect", () => settle(ACCEPTED));
    });
  });
}
