import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { timingSafeEqual } from "hono/utils/buffer";
import { api } from "../api/app.ts";
import { type OwnKeyRoute, ownKeyRouteAt } from "../api/own-keys.ts";
import type { Host } from "../host/services.ts";
import { site } from "../web/pages.tsx";
import { problem } from "../web/problem.ts";

export interface LocalServer {
  url: string;
  close(): Promise<void>;
}

export type OwnKeys = Partial<Record<OwnKeyRoute, string>>;

/** The pages and the API on loopback. As in Azure, the API wants a key and a page wants its signed link. */
export async function serve(host: Host, key: string, port: number, ownKeys: OwnKeys = {}): Promise<LocalServer> {
  async function respond({ url, method, headers, body }: Request): Promise<Response> {
    // The limit on a body's size has to copy the request, and the adapter's lightweight one cannot be copied.
    const request = new Request(url, { method, headers, body, duplex: "half" });
    const { pathname } = new URL(url);
    const route = ownKeyRouteAt(pathname);
    if (!route && !pathname.startsWith("/api/")) return site.fetch(request, { host });
    const accepted = [key, route && ownKeys[route]].flatMap((one) => one || []);
    const matches = await Promise.all(
      accepted.map((one) => timingSafeEqual(headers.get("x-functions-key") ?? "", one)),
    );
    return matches.includes(true)
      ? api.fetch(request, { host })
      : problem(401, "The key is missing or wrong. It goes in x-functions-key, or JUDGEPROOF_KEY.");
  }
  const server = createAdaptorServer({ fetch: respond, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
