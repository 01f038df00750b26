import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Server } from "node:http";
import Module from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

export interface Binding {
  name: string;
  type: string;
  direction: "in" | "out";
  authLevel?: string;
  route?: string;
  methods?: string[];
  schedule?: string;
}

export interface RegisteredFunction {
  name: string;
  trigger: Binding;
  /** Every binding, the trigger included. */
  bindings: Binding[];
}

/** A value as the Functions host and its worker exchange it (TypedData in their protocol). */
export interface TypedData {
  string?: string;
  json?: string;
  int?: number;
  double?: number;
  bytes?: Uint8Array;
}

export interface LoadedFunction extends RegisteredFunction {
  /** `inputs` holds a value for each type of input binding. */
  invoke(inputs: Record<string, TypedData>, invocationId?: string): Promise<TypedData | null | undefined>;
}

interface Metadata {
  name: string;
  bindings: Record<string, Binding>;
}

interface ProgrammingModel {
  getCapabilities(given: object): Promise<{ HttpUri?: string }>;
  getInvocationModel(context: object): {
    getArguments(): Promise<{ context: unknown; inputs: unknown[] }>;
    invokeFunction(context: unknown, inputs: unknown[], handler: unknown): Promise<unknown>;
    getResponse(context: unknown, result: unknown): Promise<{ returnValue?: TypedData | null }>;
  };
}

const ALWAYS_LOGGED = ["warning", "error", "critical"];

function log(level: string, _category: string, message: string): void {
  if (process.env.ENGINE_VERBOSE || ALWAYS_LOGGED.includes(level)) console.error(`${level}: ${message}`);
}

function toFunction(metadata: Metadata, handler: unknown, model: ProgrammingModel): LoadedFunction {
  const bindings = Object.values(metadata.bindings);
  const trigger = bindings.find(({ type }) => type.endsWith("Trigger"));
  if (!trigger) throw new Error(`The function ${metadata.name} has no trigger.`);
  const inward = bindings.filter(({ direction }) => direction === "in");
  return {
    name: metadata.name,
    trigger,
    bindings,
    async invoke(values, invocationId = randomUUID()) {
      const inputData = inward.map(({ name, type }) => ({ name, data: values[type] }));
      const request = { inputData, triggerMetadata: { Headers: values.headers } };
      const call = model.getInvocationModel({ invocationId, metadata, request, log });
      const { context, inputs } = await call.getArguments();
      const result = await call.invokeFunction(context, inputs, handler);
      return (await call.getResponse(context, result)).returnValue;
    },
  };
}

/** Imports the app in `folder` as Azure's Node worker does, supplying the module that it registers with. */
export async function loadApp(folder: string): Promise<{ functions: LoadedFunction[]; listen(): Promise<URL> }> {
  const functions: LoadedFunction[] = [];
  let model: ProgrammingModel;
  const core = {
    log,
    setProgrammingModel(given: ProgrammingModel) {
      model = given;
    },
    registerFunction(metadata: Metadata, handler: unknown) {
      if (functions.some(({ name }) => name.toLowerCase() === metadata.name.toLowerCase())) {
        throw new Error(`The function ${metadata.name} is registered twice.`);
      }
      functions.push(toFunction(metadata, handler, model));
    },
  };
  Module.prototype.require = new Proxy(Module.prototype.require, {
    apply: (require, module, [id]) => (id === "@azure/functions-core" ? core : require.call(module, id)),
  });

  const { main } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  await import(pathToFileURL(join(folder, main)).href);
  return { functions, listen: () => listenOnLoopback(model) };
}

/** The library opens a server of its own for streamed requests. Left alone, it would listen on every address. */
async function listenOnLoopback(model: ProgrammingModel): Promise<URL> {
  const { listen } = Server.prototype;
  Server.prototype.listen = function (onListening) {
    return listen.call(this, { port: 0, host: "127.0.0.1" }, onListening);
  };
  const capabilities = model.getCapabilities({});
  Server.prototype.listen = listen;
  return new URL((await capabilities).HttpUri?.replace("localhost", "127.0.0.1") ?? "");
}
