import type { Connection } from "./connection.ts";
import type { Exchange } from "./exchange.ts";

/** A shorter key is a placeholder for a local server, such as "none". Taking it out could change a verdict. */
const SHORTEST_SECRET = 8;
const DETAIL_CHARS = 400;

/** Matches the character as it is, URL-encoded once or twice, or escaped as in JSON or HTML. */
function anySpellingOf(character: string): string {
  const code = character.charCodeAt(0);
  const hex = code.toString(16).padStart(4, "0");
  const encoded = [...Buffer.from(character)].map((byte) => `%(?:25)?${byte.toString(16).padStart(2, "0")}`).join("");
  const spellings = [`\\\\{0,3}\\u${hex}`, `\\\\{1,2}u${hex}`, encoded, `&#(?:x0*${code.toString(16)}|${code});`];
  // A query's plus sign is read as a space, and may be echoed as either.
  return `(?:${[...spellings, ...(character === " " ? ["\\+", "%2b"] : [])].join("|")})`;
}

const patternOf = (text: string): RegExp => new RegExp(text.split("").map(anySpellingOf).join(""), "gi");

const isShort = ({ length }: string): boolean => length < SHORTEST_SECRET;

export type Redactor = (exchange: Exchange) => Exchange;

/**
 * Servers echo keys and addresses, and what they say ends up in the store and in reports. `secret` is the key or
 * token that the connection is signed in with.
 */
export function redactor({ auth, baseUrl, messagesUrl, query }: Connection, secret: string): Redactor {
  const { "api-version": _, ...maybeSecret } = query;
  const secrets = [secret, ...Object.values(maybeSecret)]
    .filter((text) => !isShort(text))
    .sort((left, right) => right.length - left.length);
  // A token is too long for a pattern, and has no character that an encoding would change.
  const patterns = secrets.map((text) => (/^[\w.-]+$/.test(text) ? text : patternOf(text)));
  // An error holds no verdict, so it loses the short ones too. A query's value is known there by its name.
  const shortOnes = [
    ...(auth.kind === "key" ? [auth.key] : []).filter(isShort),
    ...Object.entries(maybeSecret).flatMap(([name, value]) => (isShort(value) ? `${name}=${value}` : [])),
  ].map((text) => patternOf(text));
  const withoutSecrets = (text: string, more: RegExp[] = []): string =>
    [...patterns, ...more].reduce<string>((rest, pattern) => rest.replaceAll(pattern, "[key]"), text);
  const withoutAddresses = (text: string): string =>
    text
      .replace(/\bBearer \S+|\beyJ[\w.-]{20,}/g, "[token]")
      .replace(/https?:\/\/[^\s"')]+/g, "[address]")
      .replaceAll(new URL(baseUrl).hostname, "[host]")
      .replaceAll(new URL(messagesUrl).hostname, "[host]");

  return (exchange) => {
    if (exchange.kind === "reply") {
      const { text, servedModel } = exchange;
      return { ...exchange, text: withoutSecrets(text), servedModel: servedModel && withoutSecrets(servedModel) };
    }
    const detail = withoutAddresses(withoutSecrets(exchange.detail, shortOnes)).slice(0, DETAIL_CHARS);
    if (exchange.kind === "throttled") return { ...exchange, detail };
    return { ...exchange, detail, filteredFor: exchange.filteredFor?.map((name) => withoutSecrets(name)) };
  };
}
