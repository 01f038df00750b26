import { TableClient } from "@azure/data-tables";
import type { TokenCredential } from "@azure/identity";
import { BlobServiceClient, type ContainerClient } from "@azure/storage-blob";
import { Refusal } from "../base/refusal.ts";
import { isLoopback, type Settings } from "../base/settings.ts";

export interface AzureClients {
  table: TableClient;
  container: ContainerClient;
}

const NAME = "judgeproof";

async function connect(settings: Settings, credential: () => Promise<TokenCredential>): Promise<AzureClients> {
  const { AzureWebJobsStorage: connectionString, AzureWebJobsStorage__accountName: account } = settings;
  if (connectionString) {
    const container = BlobServiceClient.fromConnectionString(connectionString).getContainerClient(NAME);
    const allowInsecureConnection = isLoopback(new URL(container.url).hostname);
    return { container, table: TableClient.fromConnectionString(connectionString, NAME, { allowInsecureConnection }) };
  }
  if (!account) throw new Refusal("invalid", "Set AzureWebJobsStorage, or AzureWebJobsStorage__accountName.");
  const identity = await credential();
  return {
    container: new BlobServiceClient(`https://${account}.blob.core.windows.net`, identity).getContainerClient(NAME),
    table: new TableClient(`https://${account}.table.core.windows.net`, NAME, identity),
  };
}

/** One table and one container in the function app's own storage account, made on first use. */
export async function openAzureClients(
  settings: Settings,
  credential: () => Promise<TokenCredential>,
): Promise<AzureClients> {
  const clients = await connect(settings, credential);
  await Promise.all([clients.table.createTable(), clients.container.createIfNotExists()]);
  return clients;
}
