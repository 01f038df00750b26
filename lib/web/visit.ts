import { HOME, stampsIn } from "../host/linked-pages.ts";
import { readToken, tokenSigner } from "../host/links.ts";
import type { Host } from "../host/services.ts";

/** What a valid link lets one request do. Its addresses are relative, so they also work under a proxy's path. */
export interface Visit {
  host: Host;
  expiresAt: Date;
  /** The same page, with this query. */
  here(query?: Record<string, string>): string;
  /** A page beneath this one. There is no way to sign another, or to sign for longer. */
  beneath(path: string, query?: Record<string, string>): Promise<string>;
}

/** Why a request is turned away. It is `gone` when the thing that the link was made for no longer has its stamp. */
export type Denial = "no-link" | "expired" | "gone";

/** Nothing but the signing secret is read until the token is known to have been made for exactly this page. */
export async function admit(host: Host, page: string, token: string | undefined): Promise<Visit | Denial> {
  const signed = token && (await readToken(host, page, token));
  if (!signed) return "no-link";
  const { stamp, expiresAt } = signed;
  if (expiresAt <= host.now()) return "expired";
  const stampOf = stampsIn(host.store);
  if (stamp !== (await stampOf(page))) return "gone";

  const tokenFor = await tokenSigner(host, expiresAt, stampOf);
  const top = "../".repeat(page.split("/").length - 1);
  return {
    host,
    expiresAt,
    here: (query) => `?${new URLSearchParams({ token, ...query })}`,
    async beneath(path, query) {
      const target = page === HOME ? path : `${page}/${path}`;
      return `${top}${target}?${new URLSearchParams({ token: await tokenFor(target), ...query })}`;
    },
  };
}
