import http from "node:http";
import https from "node:https";
import { LIMITS, MB } from "../../base/limits.ts";

/** Azure's load balancers drop a connection that has idled for four minutes, and do not say so. */
const POOL = { keepAlive: true, maxFreeSockets: 1024, timeout: 60_000 };
const agents = { http: new http.Agent(POOL), https: new https.Agent(POOL) };

/** The SDK sorts and copies every header twice, and Azure sends dozens. */
const READ_HEADERS = /^(x-ratelimit-limit-|retry-after|x-ms-served-model)/;

/** A reply began to arrive, so the model ran. */
export class BrokenReply extends Error {
  readonly kind: "too-long" | "network";

  constructor(kind: BrokenReply["kind"]) {
    super(kind === "network" ? "The reply broke off." : `The reply ran past ${LIMITS.replyBytes / MB} MB.`);
    this.kind = kind;
  }
}

/** The SDK adds headers about this machine, and any in OPENAI_CUSTOM_HEADERS, which were meant for another host. */
function sentOf(headers: Headers): Record<string, string> {
  const sent: Record<string, string> = {};
  for (const name of ["authorization", "api-key", "content-type", "accept", "user-agent"]) {
    const value = headers.get(name);
    if (value !== null) sent[name] = value;
  }
  return sent;
}

/** The body is in hand, and a web stream to hand it over with would cost more than all the rest of a call. */
function responseOf(text: string, { statusCode, headers }: http.IncomingMessage): Response {
  const read = Object.entries(headers).filter(([name]) => READ_HEADERS.test(name));
  const response = new Response(null, { status: statusCode, headers: read as [string, string][] });
  return Object.assign(response, { text: async () => text });
}

/**
 * `fetch` for the SDK. Its timeout ends when this returns, so reading the body here puts all of a call under the
 * deadline. No redirect is followed, which keeps the key with the configured host.
 */
export async function fetchWhole(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const [{ request }, agent] = String(url).startsWith("https:") ? [https, agents.https] : [http, agents.http];
  const options = { agent, method: "POST", headers: sentOf(init.headers as Headers) };
  const [text, incoming] = await new Promise<[string, http.IncomingMessage]>((resolve, reject) => {
    const outgoing = request(String(url), options, (incoming) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      incoming.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > LIMITS.replyBytes) outgoing.destroy(new BrokenReply("too-long"));
      });
      incoming.on("error", () => reject(new BrokenReply("network")));
      incoming.on("end", () => resolve([Buffer.concat(chunks).toString(), incoming]));
    });
    init.signal?.addEventListener("abort", () => outgoing.destroy(init.signal?.reason));
    outgoing.on("error", reject).end(init.body);
  });
  return responseOf(text, incoming);
}
