import type { InvocationContext } from "@azure/functions";
import * as df from "durable-functions";
import type { Engine, Host } from "../lib/host/services.ts";
import { childInstance, orchestratorName } from "./orchestrators.ts";
import { servicesFor } from "./services.ts";

const UNDER_WAY: string[] = ["Pending", "Running", "ContinuedAsNew", "Suspended"];

function durableEngine(client: df.DurableClient): Engine {
  /** Deletes the history of an instance, and then of each child in turn. Returns false if it had none. */
  async function purge(instance: string): Promise<boolean> {
    const { instancesDeleted } = await client.purgeInstanceHistory(instance);
    if (instancesDeleted === 0) return false;
    let child = 0;
    while (await purge(childInstance(instance, child))) child++;
    return true;
  }
  return {
    async start(name, instanceId, input) {
      await client.startNew(orchestratorName(name), { instanceId, input });
    },
    async state(instance) {
      try {
        const { runtimeStatus } = await client.getStatus(instance, { showInput: false });
        return UNDER_WAY.includes(runtimeStatus) ? "running" : "ended";
      } catch (error) {
        if (/HTTP 404/.test((error as Error).message)) return "unknown";
        throw error;
      }
    },
    purge: async (instance) => void (await purge(instance)),
  };
}

/** For triggers that have the durable client as an input. */
export async function hostFor(context: InvocationContext): Promise<Host> {
  return { ...(await servicesFor(context)), engine: durableEngine(df.getClient(context)) };
}
