import { app } from "@azure/functions";
import * as df from "durable-functions";
import { runDue } from "../lib/monitor/timer.ts";
import { hostFor } from "./host.ts";

// Monitors keep their own schedules in storage, so a tick that is missed or doubled does no harm.
app.timer("due", {
  schedule: "0 */15 * * * *",
  extraInputs: [df.input.durableClient()],
  handler: async (_timer, context) => void (await runDue(await hostFor(context))),
});
