import type { Transporter } from "nodemailer";
import { z } from "zod";
import { digest } from "../base/digest.ts";
import type { Settings } from "../base/settings.ts";
import { addressesIn, emailProblems, smtpOptions } from "./email-settings.ts";
import { fittedMessage, type Message } from "./message.ts";
import { ACCEPTED, DEADLINE_MS, type Delivery, failed, type Sender, unreachable } from "./sender.ts";

const MOST_LINES = 1000;

export const email: Sender = {
  settings: ["SMTP_HOST", "SMTP_USER", "SMTP_PASSWORD", "MAIL_FROM", "MAIL_TO"],
  problems: emailProblems,
  send: (message, id, settings) =>
    withServer(settings, async (server) => {
      const shown = fittedMessage(message, MOST_LINES);
      const { rejected = [], rejectedErrors = [] } = await server.sendMail({
        from: settings.MAIL_FROM,
        to: settings.MAIL_TO,
        subject: subjectOf(shown),
        text: plainBody(shown),
        // The same on every attempt, so that a mailbox can drop a repeat.
        messageId: `<${digest(id)}@${addressesIn(settings.MAIL_FROM)[0]?.split("@")[1]}>`,
        headers: { "Auto-Submitted": "auto-generated" },
        signal: AbortSignal.timeout(DEADLINE_MS),
      });
      if (rejected.length === 0) return ACCEPTED;
      const retryable = rejectedErrors.some(({ responseCode }) => isTemporary(responseCode));
      return failed(retryable, `The mail server refused ${rejected.join(", ")}, and took the rest. Check MAIL_TO.`);
    }),
  check: (settings) => withServer(settings, (server) => server.verify().then(() => ACCEPTED)),
};

/** A mail reader would decode `=?utf-8?q?…?=` (RFC 2047), so its first two characters are parted. */
const subjectOf = ({ title }: Message): string => title.replace(/\p{Cc}+/gu, " ").replaceAll("=?", "=\u200b?");

/** No HTML part, so there is no markup for a user's text to become. */
function plainBody({ title, sections, link }: Message): string {
  const indent = (line: string): string => line.replace(/^/gm, "  ");
  const blocks = sections.map(({ heading, lines }) => [heading, ...lines.map(indent)].join("\n"));
  return `${[title, ...blocks, ...(link ? [`${link.label}: ${link.url}`] : [])].join("\n\n")}\n`;
}

const smtpErrorSchema = z.object({ code: z.string(), responseCode: z.number().optional() });

const ADVICE = new Map([
  ["EAUTH", "Check SMTP_USER and SMTP_PASSWORD, and that the account may use SMTP with a password."],
  ["ETLS", "TLS is required: check SMTP_PORT (587 or 465) and the server's certificate."],
  ["EENVELOPE", "Check MAIL_FROM and MAIL_TO, and whether the server needs SMTP_USER."],
]);

/** RFC 5321, 4.2.1. */
const isTemporary = (responseCode = 400): boolean => responseCode < 500;

async function withServer(settings: Settings, use: (server: Transporter) => Promise<Delivery>): Promise<Delivery> {
  const { createTransport } = await import("nodemailer");
  try {
    return await use(createTransport(smtpOptions(settings)));
  } catch (error) {
    // The server's own words are left out: some repeat the credentials that they refuse.
    const { code = "", responseCode } = smtpErrorSchema.safeParse(error).data ?? {};
    if (responseCode === undefined && !ADVICE.has(code)) return unreachable(error);
    const advice = ADVICE.get(code) ?? "Its log will say why.";
    return failed(isTemporary(responseCode), `The mail server refused (${responseCode ?? code}). ${advice}`);
  }
}
