import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { z } from "zod";
import type { Settings } from "../../lib/base/settings.ts";

/** A real server on loopback. */
export interface Inbox<Item> {
  settings: Settings;
  /** What a reader would see. */
  received: Item[];
  /** Every attempt to deliver, failed and dropped ones included. */
  attempts: number;
  /** Answers the next `times` attempts with this HTTP or SMTP status, or not at all. `fail(null)` ends it. */
  fail(status: number | "silence" | null, times?: number): void;
  close(): Promise<void>;
}

function newInbox<Item>() {
  let failure: number | "silence" | null = null;
  let failuresLeft = 0;
  const inbox = {
    received: [] as Item[],
    attempts: 0,
    fail(status: typeof failure, times = Infinity) {
      [failure, failuresLeft] = [status, times];
    },
  };
  const nextFailure = () => {
    inbox.attempts++;
    return failuresLeft-- > 0 ? failure : null;
  };
  return { inbox, nextFailure };
}

async function httpInbox<Item>(
  settingsFor: (url: string) => Settings,
  take: (body: string, headers: IncomingHttpHeaders) => { status: number; item?: Item },
): Promise<Inbox<Item>> {
  const { inbox, nextFailure } = newInbox<Item>();
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    const failure = nextFailure();
    if (failure === "silence") return;
    // Like some real servers, it repeats the secret URL in its refusals.
    if (failure !== null) return void response.writeHead(failure, { location: request.url }).end(request.url);
    const { status, item } = take(body, request.headers);
    if (item) inbox.received.push(item);
    response.writeHead(status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(inbox, {
    settings: settingsFor(`http://127.0.0.1:${(server.address() as AddressInfo).port}/hook?sig=url-secret`),
    close: () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections()),
  });
}

// The part of the Adaptive Card schema in which text is shown as it is written.
const runSchema = z.strictObject({
  type: z.literal("TextRun"),
  text: z.string().refine((shown) => !/\{\{(DATE|TIME)\(/.test(shown)),
  size: z.enum(["small", "default", "medium", "large", "extraLarge"]).optional(),
  weight: z.enum(["lighter", "default", "bolder"]).optional(),
  color: z.enum(["default", "dark", "light", "accent", "good", "warning", "attention"]).optional(),
});
const blockSchema = z.strictObject({
  type: z.literal("RichTextBlock"),
  inlines: z.array(runSchema),
  separator: z.boolean().optional(),
  spacing: z.enum(["none", "small", "default", "medium", "large"]).optional(),
});
const cardSchema = z.object({
  type: z.literal("AdaptiveCard"),
  version: z.enum(["1.2", "1.3", "1.4"]),
  body: z.array(blockSchema).min(1),
  actions: z.array(z.strictObject({ type: z.literal("Action.OpenUrl"), title: z.string(), url: z.url() })).default([]),
});
const teamsSchema = z.object({
  type: z.literal("message"),
  attachments: z.tuple([
    z.object({ contentType: z.literal("application/vnd.microsoft.card.adaptive"), content: cardSchema }),
  ]),
});

export interface ShownCard {
  card: z.infer<typeof cardSchema>;
  /** One line per paragraph, the title first. */
  text: string;
  link: string | undefined;
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}

/** Like a Teams workflow, it answers 202 to anything, and shows only a valid card under 28 KB. */
export const startTeamsInbox = (): Promise<Inbox<ShownCard>> =>
  httpInbox(
    (url) => ({ TEAMS_WEBHOOK_URL: url }),
    (body) => {
      const card = teamsSchema.safeParse(parseJson(body)).data?.attachments[0].content;
      if (!card || Buffer.byteLength(body) >= 28_000) return { status: 202 };
      const shown = card.body.map(({ inlines }) => inlines.map((run) => run.text).join("")).join("\n");
      return { status: 202, item: { card, text: shown, link: card.actions[0]?.url } };
    },
  );

export interface SignedEvent {
  id: string;
  type: string;
  data: Record<string, unknown>;
  link: { label: string; url: string } | null;
}

/** Checks the signature from the specification, not with the library that made it; 401 if it is wrong. */
export function startWebhookInbox(): Promise<Inbox<SignedEvent>> {
  const key = randomBytes(32);
  return httpInbox(
    (url) => ({ JUDGEPROOF_WEBHOOK_URL: url, JUDGEPROOF_WEBHOOK_SECRET: `whsec_${key.toString("base64")}` }),
    (body, { "webhook-id": id, "webhook-timestamp": seconds, "webhook-signature": signature }) => {
      const expected = createHmac("sha256", key).update(`${id}.${seconds}.${body}`).digest("base64");
      const fresh = Math.abs(Date.now() / 1000 - Number(seconds)) < 300;
      if (signature !== `v1,${expected}` || !fresh) return { status: 401 };
      return { status: 204, item: { id, ...JSON.parse(body) } };
    },
  );
}

export type ReceivedMail = ParsedMail & { recipients: string[] };

const refusal = (responseCode: number, words: string) => Object.assign(new Error(words), { responseCode });

/** Demands a login, offers no TLS, and has no mailbox called `nobody`. */
export async function startMailInbox(): Promise<Inbox<ReceivedMail>> {
  const { inbox, nextFailure } = newInbox<ReceivedMail>();
  const login = { SMTP_USER: "judgeproof", SMTP_PASSWORD: "mail-secret" };
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, password }, _session, done) {
      if (username === login.SMTP_USER && password === login.SMTP_PASSWORD) done(null, { user: username });
      else done(refusal(535, `Wrong password ${password}`));
    },
    onRcptTo: ({ address }, _session, done) => done(address.startsWith("nobody@") ? refusal(550, "Unknown") : null),
    async onData(stream, { envelope }, done) {
      const mail = await simpleParser(stream);
      const failure = nextFailure();
      if (failure === "silence") return;
      if (failure !== null) return done(refusal(failure, "Not now"));
      inbox.received.push({ ...mail, recipients: envelope.rcptTo.map(({ address }) => address) });
      done();
    },
  });
  // A sender that gives up resets its connection.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(inbox, {
    settings: {
      SMTP_HOST: "127.0.0.1",
      SMTP_PORT: String((server.server.address() as AddressInfo).port),
      ...login,
      MAIL_FROM: "Judgeproof <alarms@example.test>",
      MAIL_TO: "team@example.test",
    },
    close: () => new Promise<void>((resolve) => server.close(resolve)),
  });
}
