import type { IncomingMessage } from "node:http";
import { LIMITS, MB } from "../base/limits.ts";
import { openPost } from "../base/open-post.ts";
import { duration } from "../base/wording.ts";
import type { Failure } from "./exchange.ts";

export interface WholeResponse {
  status: number;
  /** Only the headers that judgeproof reads. */
  headers: Headers;
  text: string;
}

/** The request got no whole response. */
export class NoResponse extends Error {
  readonly failure: Failure;

  constructor(cause: Failure["cause"], detail: string, wasSent: boolean) {
    super(detail);
    // Once the request has left, the model may have run.
    this.failure = { kind: "failure", cause, detail, ...(wasSent && { billable: true }) };
  }
}

/** Headers are costly to copy, and Azure sends dozens. */
const READ_HEADERS = /^(x-ratelimit-limit-|retry-after|x-ms-served-model)/;

function wholeResponse({ statusCode = 0, headers }: IncomingMessage, chunks: Buffer[]): WholeResponse {
  const read = Object.entries(headers).filter(([name]) => READ_HEADERS.test(name)) as [string, string][];
  return { status: statusCode, headers: new Headers(read), text: Buffer.concat(chunks).toString() };
}

/** Posts the body and reads the response, all under one deadline. Throws `NoResponse`. */
export function post(
  url: string,
  headers: Record<string, string>,
  body: string,
  timeoutMs: number,
): Promise<WholeResponse> {
  let deadline: NodeJS.Timeout;
  return new Promise<WholeResponse>((resolve, reject) => {
    const outgoing = openPost(url, headers);
    let wasSent = false;
    function fail(cause: Failure["cause"], detail: string): void {
      reject(new NoResponse(cause, detail, wasSent));
      outgoing.destroy();
    }
    deadline = setTimeout(() => {
      if (wasSent) fail("timeout", `No whole reply in ${duration(timeoutMs)}.`);
      else fail("network", `The request could not be sent in ${duration(timeoutMs)}.`);
    }, timeoutMs);

    outgoing.on("finish", () => {
      wasSent = true;
    });
    outgoing.on("proxyConnect", ({ statusCode }) => {
      if (statusCode !== 200) fail("network", `The proxy in HTTPS_PROXY answered HTTP ${statusCode}.`);
    });
    outgoing.on("error", (error: NodeJS.ErrnoException) => fail("network", error.message || `${error.code}`));
    outgoing.on("response", (incoming) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      incoming.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > LIMITS.replyBytes) fail("too-long", `The reply ran past ${LIMITS.replyBytes / MB} MB.`);
      });
      incoming.on("error", () => fail("network", "The reply broke off."));
      incoming.on("end", () => resolve(wholeResponse(incoming, chunks)));
    });
    outgoing.end(body);
  }).finally(() => clearTimeout(deadline));
}
