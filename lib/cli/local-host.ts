import type { Settings } from "../base/settings.ts";
import type { Host } from "../host/services.ts";
import { createServices, defaultCredential, type Log } from "../host/services.ts";
import { upgradedStore } from "../migration/upgraded-store.ts";
import { folderStore } from "../store/folder-store.ts";
import { inProcessEngine } from "../workflow/in-process-engine.ts";

/** The same workflows as in Azure, in this process and over a folder. */
export function localHost(home: string, settings: Settings, log: Log): Host {
  const services = createServices(upgradedStore(folderStore(home), settings), settings, log, defaultCredential());
  return { ...services, engine: inProcessEngine(services, home) };
}
