import { randomBytes } from "node:crypto";
import { sign, verify } from "hono/jwt";
import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { isSafeUrl, type Settings } from "../base/settings.ts";
import { Collection } from "../store/collection.ts";
import type { Services } from "./services.ts";

export const LOCAL_PORT = 7420;

export const linkRequestSchema = z.strictObject({
  page: z
    .string()
    .regex(
      /^(runs(\/[\w-]+(\/report)?)?|monitors(\/[\w-]+(\/(checks|spot-checks)\/[\w-]+)?)?)$/,
      "must be runs, runs/ID, runs/ID/report, monitors, monitors/NAME, or a monitor's checks/ID or spot-checks/ID",
    ),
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

/** Gives the address, without an origin, that opens one page and no other until `expiresAt`. */
export async function linkSigner(services: Services, expiresAt: Date): Promise<(page: string) => Promise<string>> {
  const secret = await signingSecret(services);
  const exp = Math.floor(expiresAt.getTime() / 1000);
  return async (page) => `/view/${page}?token=${await sign({ page, exp }, secret, "HS256")}`;
}

export function publicOrigin({ JUDGEPROOF_PUBLIC_URL: url }: Settings): string {
  if (!url || isSafeUrl(url)) return url || `http://127.0.0.1:${LOCAL_PORT}`;
  const problem = {
    field: "JUDGEPROOF_PUBLIC_URL",
    message: "must be an https URL (plain http works on loopback only).",
  };
  throw new Refusal("invalid", "No link can be made.", [problem]);
}

export async function createLink(services: Services, page: string, hours: number): Promise<Link> {
  const expiresAt = new Date(services.now().getTime() + hours * 3_600_000);
  const address = await (await linkSigner(services, expiresAt))(page);
  return { url: new URL(address, publicOrigin(services.settings)).href, expiresAt: expiresAt.toISOString() };
}

/** When the token expires; null if it has, or if it does not open this page. */
export async function linkExpiry(services: Services, page: string, token: string): Promise<Date | null> {
  const claims = await verify(token, await signingSecret(services), { alg: "HS256", exp: false }).catch(() => null);
  const expiresAt = new Date((claims?.exp ?? 0) * 1000);
  return claims?.page === page && expiresAt > services.now() ? expiresAt : null;
}
