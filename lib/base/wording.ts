// Every number and quotation that a person reads is formatted here, so that one figure never has two spellings.

type Interval = readonly [number, number];

/** Stands for a figure that is unknown or withheld. */
export const UNKNOWN = "–";

/** Lets a format take a missing figure, and give null for it. */
function optional<T>(format: (value: T) => string): {
  (value: T): string;
  (value: T | null | undefined): string | null;
};
function optional<T>(format: (value: T) => string): (value: T | null | undefined) => string | null {
  return (value) => (value === null || value === undefined ? null : format(value));
}

/** 54.2, for 0.542. A rate that is short of 1 gets the digits that it needs not to read as 100. */
export function hundredths(fraction: number): string {
  let digits = 1;
  while (fraction < 1 && digits < 4 && Number((100 * fraction).toFixed(digits)) === 100) digits++;
  return String(Number((100 * fraction).toFixed(digits))).replace("-", "−");
}

/** 54.2% */
export const percent = optional((rate: number) => `${hundredths(rate)}%`);

/** 41.9% to 65.9%, for a sentence. */
export const range = ([lower, upper]: Interval): string => `${percent(lower)} to ${percent(upper)}`;

/** 41.9–65.9, for a table. */
export const bounds = optional(([lower, upper]: Interval) => `${hundredths(lower)}–${hundredths(upper)}`);

/** 54.2% (41.9–65.9) */
export const estimate = optional(
  ({ rate, interval }: { rate: number; interval: Interval }) => `${percent(rate)} (${bounds(interval)})`,
);

/** A rate that is short of a bar, rounded down where it would otherwise read as the bar itself. */
export function shortOf(rate: number, bar: number | null): number {
  if (bar === null || rate >= bar || percent(rate) !== percent(bar)) return rate;
  return (Number((100 * bar).toFixed(1)) - 0.1) / 100;
}

/** An estimate to show beside a bar, so that rounding never contradicts a verdict. */
export function againstBar<T extends { rate: number; interval: Interval } | null>(figure: T, bar: number | null): T {
  if (!figure) return figure;
  return { ...figure, rate: shortOf(figure.rate, bar), interval: figure.interval.map((end) => shortOf(end, bar)) };
}

/** +6.3, for a difference of rates. */
export const signed = optional((difference: number) => hundredths(difference).replace(/^(?!0$|−)/, "+"));

const inPoints = (size: string): string => `${size} point${/^\D?1$/.test(size) ? "" : "s"}`;

/** 6.3 points, for a difference of rates in either direction. */
export const points = (difference: number): string => inPoints(hundredths(Math.abs(difference)));

/** +6.3 points */
export const signedPoints = (difference: number): string => inPoints(signed(difference));

/** +6.3 (−2 to +14.1) */
export const shift = (difference: number, [lower, upper]: Interval): string =>
  `${signed(difference)} (${signed(lower)} to ${signed(upper)})`;

/** 1,536 */
export const whole = optional((value: number) => value.toLocaleString("en-GB"));

/** 1,536 units */
export const counted = (count: number, noun: string): string => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** 52/96 */
export const outOf = optional(({ hits, n }: { hits: number; n: number }) => `${whole(hits)}/${whole(n)}`);

/** 0.43, for kappa, correlations and scores. */
export const decimal = optional((value: number) =>
  value
    .toFixed(2)
    .replace(/^-(?=0\.00)/, "")
    .replace("-", "−"),
);

/** 0.022; <0.001 */
export const pValue = optional((p: number) => (p < 0.001 ? "<0.001" : p.toFixed(3)));

/** In the currency of the spec's prices. A small cost is never rounded to nothing. */
export const money = optional((amount: number) => {
  const digits = amount < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return amount.toLocaleString("en-GB", digits);
});

/** 420 ms; 3.2 s */
export const duration = optional((ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`));

/** 40 seconds; 7 minutes; 3 hours. It is for an estimate. */
export function roughTime(seconds: number): string {
  if (seconds < 120) return counted(seconds, "second");
  return seconds < 7200 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour");
}

/** 2026-08-15 09:37 UTC, from an ISO time in UTC. */
export const moment = optional((iso: string) => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`);

/** a, b and c; or, when there are more than `most`, a, b and 7 more. */
export function listed(items: readonly string[], most = Number.POSITIVE_INFINITY): string {
  const shown = items.length > most ? [...items.slice(0, most), `${whole(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** The start of a text that is too long. It is never cut inside a character. */
export const clipped = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length).replace(/\p{Cs}$/u, "")}…`;

/** The start of a text, on one line. */
export const opening = (text: string, length: number): string => clipped(text, length).replace(/\s+/g, " ");

export const quoted = (text: string): string => JSON.stringify(clipped(text, 60));

/** A name as one word of a command that a person will paste into a shell. */
export const commandWord = (name: string): string =>
  /^\w[\w.@-]*$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;

const LINE_BREAKS = /[\t-\r\u0085\u2028\u2029]+/g;

/**
 * Control characters start escape sequences, and direction overrides reorder the figures beside them. The others are
 * not allowed in XML.
 */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Users' text as one line that a terminal will only show. */
export const printable = (text: string): string => text.replace(LINE_BREAKS, " ").replace(UNPRINTABLE, "\ufffd");
