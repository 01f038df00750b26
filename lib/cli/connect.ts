import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Refusal } from "../base/refusal.ts";
import type { Settings } from "../base/settings.ts";
import { Client } from "../client/client.ts";
import type { Host, Log } from "../host/services.ts";
import { say } from "./output.ts";

export const isRemote = (): boolean => Boolean(process.env.JUDGEPROOF_URL);

/** With a key, a request whose answer is lost on the network can be sent again without paying for two runs. */
export const requestKey = (): string | undefined => (isRemote() ? randomUUID() : undefined);

export const home = (): string => resolve(process.env.JUDGEPROOF_HOME || ".judgeproof");

/** A workflow that could not even store its failure has no other way to say so. */
const logLastResort: Log = (_level, event, { failure }) => {
  if (event === "workflow failed") say(`judgeproof: ${failure}`);
};

export async function openLocalHost(settings: Settings, { log = logLastResort, folder = home() } = {}): Promise<Host> {
  return (await import("./local-host.ts")).localHost(folder, settings, log);
}

/** The API in this process, so that a command does the same on a laptop as against Azure. */
export async function connectTo(host: Host): Promise<Client> {
  const { api } = await import("../api/app.ts");
  return new Client({ url: "http://127.0.0.1", key: "", pollMs: 40, fetch: (request) => api.fetch(request, { host }) });
}

export async function connect(): Promise<Client> {
  const { JUDGEPROOF_URL: url, JUDGEPROOF_KEY: key } = process.env;
  if (!url) return connectTo(await openLocalHost(process.env));
  if (!key) throw new Refusal("invalid", "JUDGEPROOF_URL is set, so JUDGEPROOF_KEY must hold the app's function key.");
  return new Client({ url, key });
}

/** For a command that judges or writes very many rows. It gives up a little speed to keep its memory small. */
export async function connectForManyRows(): Promise<Client> {
  const client = await connect();
  // V8 would let the heap grow to four times what is in use. Set after loading, which a changed flag slows.
  setFlagsFromString("--heap-growing-percent=25");
  return client;
}
