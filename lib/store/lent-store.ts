import { on, once } from "node:events";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import type { PageRequest, Store } from "./store.ts";

type Read =
  | [method: "records.get", folder: string, id: string]
  | [method: "records.list", folder: string, page: PageRequest]
  | [method: "logs.get", path: string, key: string]
  | [method: "logs.scan", path: string]
  | [method: "blobs.get", path: string];

/** A log is sent part by part, so that the other thread can work on one while the next is read. Null ends it. */
async function perform({ records, logs, blobs }: Store, read: Read, replyTo: MessagePort): Promise<unknown> {
  switch (read[0]) {
    case "records.get":
      return records.get(read[1], read[2]);
    case "records.list":
      return records.list(read[1], read[2]);
    case "logs.get":
      return logs.get(read[1], read[2]);
    case "logs.scan":
      for await (const part of logs.scan(read[1])) replyTo.postMessage(part);
      return null;
    case "blobs.get":
      return blobs.get(read[1]);
  }
}

/** Lets another thread read this store through the port that is returned. A read that fails goes to `onFailure`. */
export function lendStore(store: Store, onFailure: (error: unknown) => void): MessagePort {
  const { port1, port2 } = new MessageChannel();
  port1.on("message", ({ read, replyTo }: { read: Read; replyTo: MessagePort }) => {
    perform(store, read, replyTo)
      .then((value) => replyTo.postMessage(value))
      .catch(onFailure);
  });
  return port2;
}

/** The store that `lendStore` lent. It can only be read. */
export function borrowedStore(port: MessagePort): Store {
  /** Gives the port on which the read is answered. */
  function send(read: Read): MessagePort {
    const { port1: replies, port2: replyTo } = new MessageChannel();
    port.postMessage({ read, replyTo }, [replyTo]);
    return replies;
  }
  async function ask<T>(...read: Read): Promise<T> {
    const replies = send(read);
    const [value] = await once(replies, "message");
    replies.close();
    return value;
  }
  async function* scan(path: string): AsyncGenerator<string[]> {
    const replies = send(["logs.scan", path]);
    try {
      for await (const [part] of on(replies, "message")) {
        if (part === null) return;
        yield part;
      }
    } finally {
      replies.close();
    }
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
      scan,
      add: refuse,
    },
    blobs: { get: (path) => ask("blobs.get", path), put: refuse },
    removeFolder: refuse,
  };
}
