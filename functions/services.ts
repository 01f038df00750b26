import type { InvocationContext } from "@azure/functions";
import { createServices, defaultCredential, type Services } from "../lib/host/services.ts";
import { upgradedStore } from "../lib/migration/upgraded-store.ts";
import { openAzureClients } from "../lib/store/azure-clients.ts";
import { azureStore } from "../lib/store/azure-store.ts";

let shared: Promise<Services> | undefined;

async function open(): Promise<Services> {
  const credential = defaultCredential();
  const store = upgradedStore(azureStore(await openAzureClients(process.env, credential)), process.env);
  return createServices(store, process.env, () => undefined, credential);
}

/** The process's services. They log through this invocation, so that Application Insights files each line under it. */
export async function servicesFor(context: InvocationContext): Promise<Services> {
  shared ??= open().catch((error) => {
    shared = undefined;
    throw error;
  });
  return { ...(await shared), log: (level, event, fields) => context[level](JSON.stringify({ event, ...fields })) };
}
