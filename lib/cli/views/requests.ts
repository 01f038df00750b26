import { printable } from "../../base/wording.ts";
import type { FirstRequest } from "../../qualify/requests.ts";

const PROBE_NOTE =
  "The messages are sent exactly like this. The probe may raise the token cap, or drop a parameter that you did not set.";

/** Lines are not wrapped, so that the reader sees the prompt's own layout. */
function renderRequest({ judge, deployment, unit, order, messages, parameters, replySchema }: FirstRequest): string {
  const { dialect, extra, responseFormat, ...known } = parameters;
  const sent = { ...known, ...(responseFormat !== "text" && { responseFormat }), ...extra };
  const lines = [
    `Request of ${judge} to ${deployment}, for unit ${unit}${order === 1 ? ", the other way round" : ""}`,
    `parameters: ${JSON.stringify(sent)}`,
    ...(replySchema ? [`reply schema: ${JSON.stringify(replySchema)}`] : []),
    ...messages.flatMap(({ role, content }) => [`${role}:`, ...content.split(/\r?\n/).map((line) => `  | ${line}`)]),
  ];
  return lines.map(printable).join("\n");
}

export const renderRequests = (requests: FirstRequest[]): string =>
  requests.length > 0 ? [...requests.map(renderRequest), PROBE_NOTE].join("\n\n") : "No judge would be sent a request.";
