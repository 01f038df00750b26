import type { TokenCredential } from "@azure/identity";
import type { Settings } from "../base/settings.ts";
import { createModels, type Models } from "../model/model.ts";
import type { Store } from "../store/store.ts";

/** Fields name the run, judge or monitor. They never hold a prompt, a reply or an address. */
export type Log = (level: "info" | "error", event: string, fields: Record<string, string | number | null>) => void;

/** The outside world, as activities and routes see it. One per process. */
export interface Services {
  store: Store;
  settings: Settings;
  models: Models;
  log: Log;
  now(): Date;
}

export type Credential = () => Promise<TokenCredential>;

/** Loaded only when a connection has no key: the library is large, and its chain looks for a managed identity. */
export function defaultCredential(): Credential {
  let credential: Promise<TokenCredential> | undefined;
  return () => {
    credential ??= import("@azure/identity").then(({ DefaultAzureCredential }) => new DefaultAzureCredential());
    return credential;
  };
}

export function createServices(store: Store, settings: Settings, log: Log, credential: Credential): Services {
  return { store, settings, log, models: createModels(settings, credential), now: () => new Date() };
}

/** What drives the workflows: Durable Functions, or the in-process runner. */
export interface Engine {
  start(workflow: "qualify" | "measure" | "improve" | "check", instance: string, input: object): Promise<void>;
  state(instance: string): Promise<"running" | "ended" | "unknown">;
  /** Deletes an instance's history, and its children's. */
  purge(instance: string): Promise<void>;
}

/** Services for code that starts workflows. Activities never do. */
export interface Host extends Services {
  engine: Engine;
}

/** A record is written just before its orchestration starts, so for this long the engine may not know of it yet. */
const START_GRACE_MS = 15_000;

export async function isAlive(host: Host, work: { instance: string; startedAt: string }): Promise<boolean> {
  const state = await host.engine.state(work.instance);
  return state === "unknown"
    ? Math.abs(host.now().getTime() - Date.parse(work.startedAt)) < START_GRACE_MS
    : state === "running";
}

/** What a route or a page is given with each request. */
export interface Env {
  Bindings: { host: Host };
}
