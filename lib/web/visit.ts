import { linkExpiry, linkSigner } from "../host/links.ts";
import type { Host } from "../host/services.ts";

/** What a valid link lets one request do. */
export interface Visit {
  host: Host;
  expiresAt: Date;
  /** The same page, with this query. */
  here(query?: Record<string, string>): string;
  /** A page beneath this one. There is no way to sign another, or to sign for longer. */
  beneath(path: string): Promise<string>;
}

/** Null unless the token opens exactly this page. */
export async function admit(host: Host, page: string, token: string | undefined): Promise<Visit | null> {
  const expiresAt = token && (await linkExpiry(host, page, token));
  if (!expiresAt) return null;
  const sign = await linkSigner(host, expiresAt);
  return {
    host,
    expiresAt,
    here: (query) => `/view/${page}?${new URLSearchParams({ token, ...query })}`,
    beneath: (path) => sign(`${page}/${path}`),
  };
}
