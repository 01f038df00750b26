import { once } from "node:events";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import type { PageRequest, Store } from "./store.ts";

type Read =
  | [method: "records.get", folder: string, id: string]
  | [method: "records.list", folder: string, page: PageRequest]
  | [method: "logs.get", path: string, key: string]
  | [method: "logs.scan", path: string]
  | [method: "blobs.get", path: string];

async function allOf(parts: AsyncIterable<string[]>): Promise<string[][]> {
  const all: string[][] = [];
  for await (const part of parts) all.push(part);
  return all;
}

function perform({ records, logs, blobs }: Store, read: Read): Promise<unknown> {
  switch (read[0]) {
    case "records.get":
      return records.get(read[1], read[2]);
    case "records.list":
      return records.list(read[1], read[2]);
    case "logs.get":
      return logs.get(read[1], read[2]);
    case "logs.scan":
      return allOf(logs.scan(read[1]));
    case "blobs.get":
      return blobs.get(read[1]);
  }
}

/** Lets another thread read this store through the port that is returned. A read that fails goes to `onFailure`. */
export function lendStore(store: Store, onFailure: (error: unknown) => void): MessagePort {
  const { port1, port2 } = new MessageChannel();
  port1.on("message", ({ read, replyTo }: { read: Read; replyTo: MessagePort }) => {
    perform(store, read)
      .then((value) => replyTo.postMessage(value))
      .catch(onFailure);
  });
  return port2;
}

/** The store that `lendStore` lent. It can only be read. */
export function borrowedStore(port: MessagePort): Store {
  async function ask<T>(...read: Read): Promise<T> {
    const { port1, port2: replyTo } = new MessageChannel();
    port.postMessage({ read, replyTo }, [replyTo]);
    const [value] = await once(port1, "message");
    port1.close();
    return value;
  }
  const refuse = (): Promise<never> => Promise.reject(new Error("A borrowed store cannot be changed."));
  return {
    records: {
      get: (folder, id) => ask("records.get", folder, id),
      list: (folder, page) => ask("records.list", folder, page),
      put: refuse,
      remove: refuse,
    },
    logs: {
      get: (path, key) => ask("logs.get", path, key),
      async *scan(path) {
        yield* await ask<string[][]>("logs.scan", path);
      },
      add: refuse,
    },
    blobs: { get: (path) => ask("blobs.get", path), put: refuse },
    removeFolder: refuse,
  };
}
