import { Webhook } from "standardwebhooks";
import { z } from "zod";
import { postJson, takesConnection, urlProblems } from "./http.ts";
import type { Sender } from "./sender.ts";

/** Standard Webhooks asks for at least 24 bytes, which is 32 characters of base64. */
const keySchema = z.base64().min(32);
const BAD_SECRET = "must be whsec_ followed by at least 24 random bytes in base64, as from `openssl rand -base64 32`";

/** Signed as https://www.standardwebhooks.com specifies. */
export const webhook: Sender = {
  settings: ["JUDGEPROOF_WEBHOOK_URL", "JUDGEPROOF_WEBHOOK_SECRET"],
  problems({ JUDGEPROOF_WEBHOOK_URL: url, JUDGEPROOF_WEBHOOK_SECRET: secret = "" }) {
    const sound = keySchema.safeParse(secret.trim().replace(/^whsec_/, "")).success;
    return [
      ...urlProblems("JUDGEPROOF_WEBHOOK_URL", url),
      ...(sound ? [] : [{ field: "JUDGEPROOF_WEBHOOK_SECRET", message: BAD_SECRET }]),
    ];
  },
  send({ event, link }, id, { JUDGEPROOF_WEBHOOK_URL: url = "", JUDGEPROOF_WEBHOOK_SECRET: secret = "" }) {
    const body = JSON.stringify({ type: event.type, data: event.data, link: link ?? null });
    // A full stop separates the parts of what is signed, so an id may not hold one.
    const webhookId = encodeURIComponent(id).replaceAll(".", "%2E");
    const now = new Date();
    const headers = {
      "webhook-id": webhookId,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": new Webhook(secret).sign(webhookId, now, body),
    };
    return postJson(url, body, { headers });
  },
  check: ({ JUDGEPROOF_WEBHOOK_URL: url = "" }) => takesConnection(url),
};
