import http from "node:http";
import https from "node:https";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";

/** Azure's load balancers drop a connection that has idled for four minutes, and do not say so. */
const POOL = { keepAlive: true, maxFreeSockets: 1024, timeout: 60_000 };
const direct = { http: new http.Agent(POOL), https: new https.Agent(POOL) };
const proxied = new Map<string, http.Agent>();

function secureAgentFor(url: string): http.Agent {
  const proxy = getProxyForUrl(url);
  if (!proxy) return direct.https;
  const agent = proxied.get(proxy) ?? new HttpsProxyAgent(proxy, POOL);
  proxied.set(proxy, agent);
  return agent;
}

/**
 * Opens a POST, which sends nothing until it is ended and follows no redirect. An https request obeys HTTPS_PROXY and
 * NO_PROXY. Plain http is for loopback only, and never goes to a proxy, which could read its secrets.
 */
export function openPost(url: string, headers: Record<string, string>): http.ClientRequest {
  return new URL(url).protocol === "https:"
    ? https.request(url, { method: "POST", headers, agent: secureAgentFor(url) })
    : http.request(url, { method: "POST", headers, agent: direct.http });
}
