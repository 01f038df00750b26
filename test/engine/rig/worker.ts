// The process that holds the app. engine.ts starts it.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { loadApp } from "./app.ts";
import { type HostCommand, startDurableHost } from "./durable-host.ts";
import { httpFront } from "./http.ts";

export interface WorkerInput {
  port: number;
  key: string;
  host: HostCommand;
}

export interface WorkerReady {
  url: string;
  hostPid: number;
}

process.once("disconnect", process.exit);
const [{ port, key, host }] = (await once(process, "message")) as [WorkerInput];

// The port comes first: the app may read its own address while it loads.
const server = createServer({ keepAliveTimeout: 600_000 }).listen(port, "127.0.0.1");
const refuse = (_: unknown, response: { destroy(): void }) => response.destroy();
await once(server.on("request", refuse), "listening");
process.env.WEBSITE_HOSTNAME = `127.0.0.1:${(server.address() as AddressInfo).port}`;
const origin = `http://${process.env.WEBSITE_HOSTNAME}`;
process.env.JUDGEPROOF_PUBLIC_URL = origin;

const { extensions } = JSON.parse(readFileSync("host.json", "utf8"));
const { functions, listen } = await loadApp(process.cwd());
const streams = await listen();
const { pid, client } = await startDurableHost(host, functions, extensions.durableTask);
const routePrefix = extensions.http?.routePrefix ?? "api";
server
  .off("request", refuse)
  .on("request", httpFront({ functions, origin, streams, routePrefix, key, durableClient: client }));
process.send?.({ url: origin, hostPid: pid } satisfies WorkerReady);
