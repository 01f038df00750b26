import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { isSafeUrl, type Settings, unresolvedReferences } from "../base/settings.ts";

export interface Connection {
  baseUrl: string;
  query: Record<string, string>;
  auth: { kind: "key"; key: string; isAzure: boolean } | { kind: "entra"; scope: string } | { kind: "none" };
}

const DEFAULT_SCOPE = "https://ai.azure.com/.default";
const FOUNDRY_HOST = /\.(openai\.azure\.com|services\.ai\.azure\.com|cognitiveservices\.azure\.com)$/;
/** Gateways and the older serverless and regional endpoints have paths of their own. */
const OWN_PATH_HOST = /\.(azure-api\.net|models\.ai\.azure\.com|api\.cognitive\.microsoft\.com)$/;
const FOUNDRY_PATH = /^\/($|(openai|models|api\/projects)(\/|$))/;
const NAMED_URL = /^JUDGEPROOF_CONNECTION_([A-Z0-9]+)_URL$/;

export const connectionNames = (settings: Settings): string[] =>
  Object.entries(settings).flatMap(([setting, value]) => (value && NAMED_URL.exec(setting)?.[1]?.toLowerCase()) || []);

function refuse(field: string, message: string): never {
  throw new Refusal("invalid", "The connection is not set up.", [{ field, message }]);
}

function parseUrl(setting: string, text: string | undefined): URL {
  if (!text) refuse(setting, "is not set. Give it the endpoint that serves the deployment.");
  if (!isSafeUrl(text.trim())) refuse(setting, "must be an https URL (plain http works on loopback only).");
  const url = new URL(text.trim());
  if (url.pathname.startsWith("/anthropic")) {
    refuse(setting, "is Claude's Messages API. Use an OpenAI-compatible route, or score it as a recorded judge.");
  }
  if (url.hostname.endsWith(".api.cognitive.microsoft.com") && url.pathname === "/") {
    refuse(setting, "is a regional endpoint. Give the deployment's whole target URI, from the portal.");
  }
  return url;
}

/** Whatever was pasted from the portal, the v1 API is at the resource's or the project's root. */
function foundryAddress(url: URL): Omit<Connection, "auth"> {
  const project = /^\/api\/projects\/[^/]+/.exec(url.pathname)?.[0] ?? "";
  return { baseUrl: `${url.origin}${project}/openai/v1`, query: {} };
}

const addressAsGiven = (url: URL): Omit<Connection, "auth"> => ({
  baseUrl: url.origin + url.pathname.replace(/(\/chat\/completions)?\/?$/, ""),
  query: Object.fromEntries(url.searchParams),
});

/** Only the operator's settings decide where a call goes: a spec can do no more than name a connection. */
export function resolveConnection(settings: Settings, name: string | undefined): Connection {
  const prefix = name && (`JUDGEPROOF_CONNECTION_${name.toUpperCase()}` as const);
  const urlSetting = prefix ? (`${prefix}_URL` as const) : "AZURE_OPENAI_ENDPOINT";
  const url = parseUrl(urlSetting, settings[urlSetting]);
  const keySetting = prefix ? (`${prefix}_KEY` as const) : "AZURE_OPENAI_API_KEY";
  for (const { field, message } of unresolvedReferences(settings, [keySetting])) refuse(field, message);
  const key = settings[keySetting]?.trim();

  const hasOwnPath = OWN_PATH_HOST.test(url.hostname);
  const isFoundry = !name || FOUNDRY_HOST.test(url.hostname);
  const address =
    isFoundry && !hasOwnPath && FOUNDRY_PATH.test(url.pathname) ? foundryAddress(url) : addressAsGiven(url);
  if (key) return { ...address, auth: { kind: "key", key, isAzure: isFoundry || hasOwnPath } };
  // An Entra token is never offered to another vendor's host.
  if (!isFoundry) return { ...address, auth: { kind: "none" } };
  return { ...address, auth: { kind: "entra", scope: settings.AZURE_OPENAI_SCOPE || DEFAULT_SCOPE } };
}

/** Servers echo keys and addresses in their errors, and errors end up in reports. */
export function redact(text: string, { auth, baseUrl }: Connection): string {
  return (auth.kind === "key" ? text.replaceAll(auth.key, "[key]") : text)
    .replace(/\bBearer \S+|\beyJ[\w.-]{20,}/g, "[token]")
    .replace(/https?:\/\/[^\s"')]+/g, "[address]")
    .replaceAll(new URL(baseUrl).hostname, "[host]");
}

/** A name for where a connection leads, which does not give the address away. Null while it is not set up. */
export function endpointOf(settings: Settings, name: string | undefined): string | null {
  try {
    return digest(resolveConnection(settings, name).baseUrl);
  } catch {
    return null;
  }
}
