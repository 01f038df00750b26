import { randomBytes } from "node:crypto";
import { sign, verify } from "hono/jwt";
import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { isSafeUrl } from "../base/settings.ts";
import { Collection } from "../store/collection.ts";
import { pageSchema, type Stamps, stampsIn } from "./linked-pages.ts";
import type { Services } from "./services.ts";

export const LOCAL_PORT = 7420;

export const linkRequestSchema = z.strictObject({
  page: pageSchema,
  hours: z
    .number()
    .positive()
    .max(90 * 24)
    .default(24),
});

export const linkSchema = z.object({ url: z.string(), expiresAt: z.string() });
export type Link = z.infer<typeof linkSchema>;

/** Made on first use. Deleting this record revokes every link. */
async function signingSecret({ store }: Services): Promise<string> {
  const secrets = new Collection<{ secret: string }>(store, "secrets", "secret");
  if (!(await secrets.find("links"))) await secrets.create("links", { secret: randomBytes(32).toString("base64url") });
  return (await secrets.get("links")).secret;
}

/** Gives the token that opens one page and no other until `expiresAt`. */
export async function tokenSigner(
  services: Services,
  expiresAt: Date,
  stampOf: Stamps,
): Promise<(page: string) => Promise<string>> {
  const secret = await signingSecret(services);
  const exp = Math.floor(expiresAt.getTime() / 1000);
  return async (page) => sign({ page, stamp: await stampOf(page), exp }, secret, "HS256");
}

/** What a token was signed with; null unless it was made here, and for this page. It may have expired. */
export async function readToken(
  services: Services,
  page: string,
  token: string,
): Promise<{ stamp: unknown; expiresAt: Date } | null> {
  const claims = await verify(token, await signingSecret(services), { alg: "HS256", exp: false }).catch(() => null);
  return claims?.page === page ? { stamp: claims.stamp, expiresAt: new Date((claims.exp ?? 0) * 1000) } : null;
}

const servers = ({ store }: Services): Collection<{ url: string }> => new Collection(store, "servers", "server");

/** Notes where `serve` listens, so that links made by other commands on this data folder lead there too. */
export async function noteLocalUrl(services: Services, url: string): Promise<void> {
  await servers(services).create("latest", { url });
  await servers(services).update("latest", (server) => Object.assign(server, { url }));
}

/** Where links start, with no slash at the end. Behind a proxy it may have a path. */
export async function publicUrl(services: Services): Promise<string> {
  const url = services.settings.JUDGEPROOF_PUBLIC_URL;
  if (!url) return (await servers(services).find("latest"))?.url ?? `http://127.0.0.1:${LOCAL_PORT}`;
  if (!isSafeUrl(url)) {
    const message = "must be an https URL (plain http works on loopback only).";
    throw new Refusal("invalid", "No link can be made.", [{ field: "JUDGEPROOF_PUBLIC_URL", message }]);
  }
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, "");
}

export async function createLink(services: Services, page: string, hours: number): Promise<Link> {
  const expiresAt = new Date(services.now().getTime() + hours * 3_600_000);
  const tokenFor = await tokenSigner(services, expiresAt, stampsIn(services.store));
  const url = `${await publicUrl(services)}/view/${page}?token=${await tokenFor(page)}`;
  return { url, expiresAt: expiresAt.toISOString() };
}
