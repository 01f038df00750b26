import type { Settings } from "../base/settings.ts";
import type { Host } from "../host/services.ts";
import { createServices, defaultCredential, type Log } from "../host/services.ts";
import { storeCallsInFlight } from "../judging/pay-once.ts";
import { upgradedStore } from "../migration/upgraded-store.ts";
import { folderStore } from "../store/folder-store.ts";
import { inProcessEngine } from "../workflow/in-process-engine.ts";
import { say } from "./output.ts";
import { beforeStopping, STORING_CALLS } from "./stop-signals.ts";

/** A command with no call in flight stops within this time, so it prints no notice. */
const NOTICE_AFTER_MS = 50;

/** The same workflows as in Azure, in this process and over a folder. */
export function localHost(home: string, settings: Settings, log: Log): Host {
  const services = createServices(upgradedStore(folderStore(home), settings), settings, log, defaultCredential());
  beforeStopping(async () => {
    const notice = setTimeout(() => say(STORING_CALLS), NOTICE_AFTER_MS);
    await storeCallsInFlight(services.store);
    clearTimeout(notice);
  });
  return { ...services, engine: inProcessEngine(services, home) };
}
