import type { InvocationContext } from "@azure/functions";
import * as df from "durable-functions";
import type { Engine, Host } from "../lib/host/services.ts";
import { childInstance, orchestratorName } from "./orchestrators.ts";
import { servicesFor } from "./services.ts";

const UNDER_WAY: string[] = ["Pending", "Running", "ContinuedAsNew", "Suspended"];

function durableEngine(client: df.DurableClient): Engine {
  async function purge(instance: string): Promise<boolean> {
    const existed = (await client.purgeInstanceHistory(instance)).instancesDeleted > 0;
    for (let child = 0; existed && (await purge(childInstance(instance, child))); ) child++;
    return existed;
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
