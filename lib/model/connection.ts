import { digest } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { isSafeUrl, type Settings, unresolvedReferences } from "../base/settings.ts";

export interface Connection {
  /** For chat completions. It may hold a place for the deployment's name, which `baseUrlFor` fills. */
  baseUrl: string;
  messagesUrl: string;
  /** The operator gave the address of the Messages API, so chat completions are not tried. */
  isMessagesOnly: boolean;
  query: Record<string, string>;
  auth: { kind: "key"; key: string; isAzure: boolean } | { kind: "entra"; scope: string } | { kind: "none" };
}

const DEFAULT_SCOPE = "https://ai.azure.com/.default";
const FOUNDRY_HOST = /\.(openai\.azure\.com|services\.ai\.azure\.com|cognitiveservices\.azure\.com)$/;
/** Gateways and the older serverless and regional endpoints have paths of their own. */
const OWN_PATH_HOST = /\.(azure-api\.net|models\.ai\.azure\.com|api\.cognitive\.microsoft\.com)$/;
const FOUNDRY_PATH = /^\/($|(openai|models|anthropic|api\/projects)(\/|$))/;
const MESSAGES_PATH = /(\/anthropic(\/v1)?|\/messages)$/;
const DEPLOYMENT_IN_PATH = /(?<=\/openai\/deployments\/)[^/]+$/;
const ANY_DEPLOYMENT = "{deployment}";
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
  if (url.hostname.endsWith(".api.cognitive.microsoft.com") && url.pathname === "/") {
    refuse(setting, "is a regional endpoint. Give the deployment's whole target URI, from the portal.");
  }
  return url;
}

type Address = Omit<Connection, "auth">;

/** Whatever was pasted from the portal, the v1 API is at the resource's or the project's root. */
function foundryAddress(url: URL): Address {
  const project = /^\/api\/projects\/[^/]+/.exec(url.pathname)?.[0] ?? "";
  // The v1 API takes no version, but a gateway in front of it may want the rest.
  const { "api-version": _, ...query } = Object.fromEntries(url.searchParams);
  // A resource has three host names, and Claude is documented on this one only.
  const claudeHost = url.host.replace(FOUNDRY_HOST, ".services.ai.azure.com");
  return {
    baseUrl: `${url.origin}${project}/openai/v1`,
    messagesUrl: `${url.protocol}//${claudeHost}/anthropic/v1/messages`,
    isMessagesOnly: false,
    query,
  };
}

function addressAsGiven(url: URL): Address {
  const given = url.pathname.replace(/(\/chat\/completions)?\/?$/, "");
  const path = given.replace(/\/messages$/, "");
  return {
    // A target URI names one deployment, and the server goes by that name. Each judge must call its own.
    baseUrl: url.origin + path.replace(DEPLOYMENT_IN_PATH, ANY_DEPLOYMENT),
    messagesUrl: `${url.origin}${path.replace(/\/(openai\/(v1|deployments\/[^/]+)|anthropic)$/, "/anthropic/v1")}/messages`,
    isMessagesOnly: MESSAGES_PATH.test(given),
    query: Object.fromEntries(url.searchParams),
  };
}

export const baseUrlFor = ({ baseUrl }: Connection, deployment: string): string =>
  baseUrl.replace(ANY_DEPLOYMENT, encodeURIComponent(deployment));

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

/** A name for where a connection leads, which does not give the address away. Null while it is not set up. */
export function endpointOf(settings: Settings, name: string | undefined): string | null {
  try {
    return digest(resolveConnection(settings, name).baseUrl);
  } catch {
    return null;
  }
}
