import addressparser from "nodemailer/lib/addressparser";
import type { SMTPTransportOptions } from "nodemailer/lib/smtp-transport";
import { z } from "zod";
import type { Problem } from "../base/refusal.ts";
import { isLoopback, type Settings } from "../base/settings.ts";
import { DEADLINE_MS } from "./sender.ts";

const STARTTLS_PORT = 587;
const TLS_PORT = 465;

const hostSchema = z.union([z.hostname(), z.ipv6()]);
const portSchema = z.coerce.number().int().min(1).max(65_535);

/** Empty unless all are sound. A name with an @ in it is a second address that lacks its comma. */
export function addressesIn(list = ""): string[] {
  const entries = addressparser(list, { flatten: true });
  const sound = entries.every(({ name, address }) => /^[^\s@]+@[^\s@]+$/.test(address) && !name.includes("@"));
  return sound ? entries.map(({ address }) => address) : [];
}

export function emailProblems(settings: Settings): Problem[] {
  const { SMTP_HOST, SMTP_PORT, SMTP_USER, SMTP_PASSWORD, MAIL_FROM, MAIL_TO } = settings;
  const rules: [field: keyof Settings, holds: boolean, message: string][] = [
    ["SMTP_HOST", hostSchema.safeParse(SMTP_HOST).success, "must be the mail server's name, with no scheme or port"],
    ["SMTP_PORT", !SMTP_PORT || portSchema.safeParse(SMTP_PORT).success, "must be a port number such as 587 or 465"],
    ["SMTP_USER", !SMTP_PASSWORD || Boolean(SMTP_USER), "is not set, but SMTP_PASSWORD is: set both or neither"],
    ["SMTP_PASSWORD", !SMTP_USER || Boolean(SMTP_PASSWORD), "is not set, but SMTP_USER is: set both or neither"],
    ["MAIL_FROM", addressesIn(MAIL_FROM).length === 1, "must be the one address that mail is sent from"],
    ["MAIL_TO", addressesIn(MAIL_TO).length > 0, "must be one or more addresses, with commas between them"],
  ];
  return rules.filter(([, holds]) => !holds).map(([field, , message]) => ({ field, message }));
}

export function smtpOptions({ SMTP_HOST = "", SMTP_PORT, SMTP_USER, SMTP_PASSWORD }: Settings): SMTPTransportOptions {
  const port = Number(SMTP_PORT || STARTTLS_PORT);
  return {
    host: SMTP_HOST,
    port,
    secure: port === TLS_PORT,
    // A relay on this machine seldom has a certificate that could be verified, and needs none.
    requireTLS: !isLoopback(SMTP_HOST),
    ignoreTLS: isLoopback(SMTP_HOST),
    auth: SMTP_USER ? { user: SMTP_USER, pass: SMTP_PASSWORD } : undefined,
    dnsTimeout: DEADLINE_MS,
    connectionTimeout: DEADLINE_MS,
    greetingTimeout: DEADLINE_MS,
    socketTimeout: DEADLINE_MS,
  };
}
