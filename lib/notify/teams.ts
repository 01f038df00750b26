import { postJson, takesConnection, urlProblems } from "./http.ts";
import type { Sender } from "./sender.ts";
import { teamsPayload } from "./teams-card.ts";

const CONNECTOR_HOST = /(?:^|\.)(?:webhook\.office|outlook\.office|outlook\.office365)\.com$/;
const RETIRED =
  "is the URL of an Office 365 connector, which Microsoft has retired: in the channel's Workflows, " +
  "create a workflow that posts webhook alerts, and use its URL";

const TENANT_ONLY =
  "The workflow's trigger is probably limited to your tenant's users. In the workflow, set \"Who can trigger the " +
  'flow?" to Anyone, and then copy its URL again.';

export const teams: Sender = {
  settings: ["TEAMS_WEBHOOK_URL"],
  problems({ TEAMS_WEBHOOK_URL: url = "" }) {
    const retired = URL.canParse(url) && CONNECTOR_HOST.test(new URL(url).hostname);
    return retired ? [{ field: "TEAMS_WEBHOOK_URL", message: RETIRED }] : urlProblems("TEAMS_WEBHOOK_URL", url);
  },
  send: (message, _id, { TEAMS_WEBHOOK_URL: url = "" }) =>
    postJson(url, teamsPayload(message), { whenUnauthorised: TENANT_ONLY }),
  check: ({ TEAMS_WEBHOOK_URL: url = "" }) => takesConnection(url),
};
