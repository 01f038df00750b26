import { printable } from "../../base/wording.ts";
import type { FirstRequest } from "../../qualify/requests.ts";

const PROBE_NOTE =
  "The messages are sent exactly like this. The probe may change the protocol, the token cap, or a parameter that you did not set.";

/** Lines are not wrapped, so that the reader sees the prompt's own layout. */
function renderRequest({ judge, unit, order, body: { messages, ...others } }: FirstRequest): string {
  const lines = [
    `Request of ${judge}, for unit ${unit}${order === 1 ? ", the other way round" : ""}`,
    JSON.stringify(others),
    ...messages.flatMap(({ role, content }) => [`${role}:`, ...content.split(/\r?\n/).map((line) => `  | ${line}`)]),
  ];
  return lines.map(printable).join("\n");
}

export const renderRequests = (requests: FirstRequest[]): string =>
  requests.length > 0 ? [...requests.map(renderRequest), PROBE_NOTE].join("\n\n") : "No judge would be sent a request.";
