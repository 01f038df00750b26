import type { Problem } from "./refusal.ts";

/** Every setting that the app reads, but for named connections (lib/model/connection.ts). */
export const APP_SETTINGS = [
  "AZURE_OPENAI_ENDPOINT",
  "AZURE_OPENAI_API_KEY",
  "AZURE_OPENAI_SCOPE",
  "AZURE_CLIENT_ID",
  "AzureWebJobsStorage",
  "AzureWebJobsStorage__accountName",
  "JUDGEPROOF_PUBLIC_URL",
  "TEAMS_WEBHOOK_URL",
  "SMTP_HOST",
  "SMTP_PORT",
  "SMTP_USER",
  "SMTP_PASSWORD",
  "MAIL_FROM",
  "MAIL_TO",
  "JUDGEPROOF_WEBHOOK_URL",
  "JUDGEPROOF_WEBHOOK_SECRET",
] as const;

type SettingName = (typeof APP_SETTINGS)[number] | `JUDGEPROOF_CONNECTION_${string}`;

/** Code reads settings through this type only, so the list above is complete. An empty value counts as unset. */
export type Settings = { readonly [Name in SettingName]?: string | undefined };

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/;

export const isLoopback = (host: string): boolean => LOOPBACK.test(host);

/** Secrets travel to these addresses, so plain http is for loopback alone. */
export function isSafeUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname } = new URL(text);
  return protocol === "https:" || (protocol === "http:" && isLoopback(hostname));
}

const SECRET_SETTING = /_(KEY|PASSWORD|SECRET|ENDPOINT|URL)$|^AzureWebJobsStorage$/;

/** The operator's keys and addresses, for making sure that an export holds none. */
export const secretsIn = (settings: Settings): string[] =>
  Object.entries(settings).flatMap(([name, value]) => {
    const isOurs = name.startsWith("JUDGEPROOF_") || APP_SETTINGS.some((setting) => setting === name);
    return isOurs && value && SECRET_SETTING.test(name) ? value : [];
  });

/** Azure leaves a Key Vault reference as it is written when it cannot fetch the secret. */
export function unresolvedReferences(settings: Settings, names: readonly SettingName[]): Problem[] {
  const message = "is a Key Vault reference that Azure could not resolve: check the secret, and the app's role on it";
  return names.flatMap((field) => (settings[field]?.startsWith("@Microsoft.KeyVault(") ? { field, message } : []));
}
