export interface Screen {
  name: "secrets" | "keys" | "endpoints" | "emails" | "banned";
  /** Goes into the manifest, so it never quotes what is looked for. */
  looksFor: string;
  /** It has the global flag. It is null when there is nothing to look for. */
  pattern: RegExp | null;
  /** Every match of the pattern holds a match of this, which is far quicker to look for. */
  clue?: RegExp;
  maskable: boolean;
}

/** The matches in a text. */
export function matchesIn(text: string, { pattern, clue }: Screen): RegExpExecArray[] {
  // Nearly every text has none, and `matchAll` would copy the pattern to find that out.
  if (!pattern || (clue && !clue.test(text)) || text.search(pattern) < 0) return [];
  return [...text.matchAll(pattern)];
}

/** A shorter "key" is a placeholder such as EMPTY, which ordinary text would match. */
const SHORTEST_SECRET = 8;

// Every repeat is bounded or starts only at the head of a word, so the time taken is linear in the text.
const KEYS = [
  /\bsk-(?=[\w-]{0,80}\d)[\w-]{0,40}[A-Za-z\d]{20}/, // OpenAI, Anthropic, OpenRouter
  /\b(?:[sr]k_live_|gh[pousr]_|github_pat_|hf_|gsk_|xai-|npm_|whsec_)(?=\w{0,80}[A-Z\d])[A-Za-z\d]{20}/,
  /\bxox[abprs]-\d[\w-]{10}/, // Slack
  /\bA[KS]IA(?![A-Z\d]{9}EXAMPLE)[A-Z\d]{16}\b/, // AWS, but for the id in its manuals
  /\bAIza[\w-]{35}/, // Google
  /JQQJ99[A-Za-z\d]{20}/, // The mark inside Azure's 84-character keys
  /AzFu[\w-]{6}==/, // The end of an Azure Functions key
  /(?<![\w-])eyJ[\w-]{8,2000}\.eyJ[\w-]{8}/, // JSON Web Tokens
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/,
  /\b(?:AccountKey|SharedAccessKey|sig)=[\w%+/-]{30}/,
  /(?:\bBearer |(?:[Kk]ey|KEY|[Ss]ecret|SECRET|[Tt]oken|TOKEN)["']? ?[:=] ?["']?)(?=[A-Za-z]{0,31}\d)[A-Za-z\d]{32}/,
];

const SERVICE_DOMAINS =
  "azure\\.com|azure\\.net|azure-api\\.net|azurewebsites\\.net|windows\\.net|webhook\\.office\\.com|" +
  "powerplatform\\.com|amazonaws\\.com";
const ENDPOINTS = [
  /\b[a-z][a-z\d+]{1,15}:\/\/[^\s"'`<>\\]{0,4000}[^\s"'`<>\\.,;:!?*)\]}]/,
  new RegExp(String.raw`(?<![a-z\d-])(?:[a-z\d-]{1,63}\.){1,6}(?:${SERVICE_DOMAINS})\b`),
  /\b(?:\d{1,3}\.){3}\d{1,3}:\d{2,5}\b/,
];

const ENDPOINT_CLUE = new RegExp(String.raw`://|\.(?:${SERVICE_DOMAINS}|\d{1,3}:\d\d)`, "i");

/** This does not match an escaped line break before a decorator, such as `\n@app.route`. */
const EMAIL = /(?<![\p{L}\d._%+-])(?!(?<=\\)[nrt]@)[\p{L}\d._%+-]+@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;

const anyOf = (sources: string[], flags: string): RegExp | null =>
  sources.length > 0 ? new RegExp(sources.join("|"), flags) : null;

const sourcesOf = (patterns: RegExp[]): string[] => patterns.map(({ source }) => source);

/** In any letter case, with accents composed or not, and with any white space between the words. */
function literals(texts: string[]): RegExp | null {
  const forms = texts
    .flatMap((text) => [text, text.toUpperCase(), text.toLowerCase()])
    .flatMap((text) => [text.normalize("NFC"), text.normalize("NFD")]);
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return anyOf(
    longestFirst.map((text) => text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+")),
    "giu",
  );
}

export function screensFor(options: { banned: string[]; secrets: string[] }): Screen[] {
  const banned = options.banned.map((text) => text.trim()).filter(Boolean);
  const secrets = options.secrets
    .map((secret) => secret.trim().replace(/^https?:\/\/|\/$/gi, ""))
    .filter(({ length }) => length >= SHORTEST_SECRET);
  return [
    {
      name: "secrets",
      looksFor: `the operator's own keys and URLs (${secrets.length} given)`,
      pattern: literals(secrets),
      maskable: false,
    },
    { name: "keys", looksFor: "keys and tokens", pattern: anyOf(sourcesOf(KEYS), "g"), maskable: false },
    {
      name: "endpoints",
      looksFor: "URLs and service hosts",
      pattern: anyOf(sourcesOf(ENDPOINTS), "gi"),
      clue: ENDPOINT_CLUE,
      maskable: true,
    },
    { name: "emails", looksFor: "email addresses", pattern: EMAIL, clue: /@/, maskable: true },
    {
      name: "banned",
      looksFor: `the user's strings (${banned.length} given)`,
      pattern: literals(banned),
      maskable: true,
    },
  ];
}
