import { DEEPEST, placesIn, unescaped } from "./escapes.ts";
import { matchesIn, type Screen } from "./screens.ts";

interface Span {
  start: number;
  end: number;
  /** The match as it reads once its escapes are undone. */
  reads: string;
}

/** Masks the matches of some checks in every string of a value, and counts them. */
export class Masker {
  readonly counts = new Map<Screen["name"], number>();
  readonly #screens: Screen[];
  readonly #numbers = new Map<string, number>();

  constructor(screens: Screen[]) {
    this.#screens = screens;
  }

  /** Keys too: an axis or a column has one name wherever it appears. */
  mask<T>(value: T): T {
    if (typeof value === "string") return this.#maskText(value) as T;
    if (Array.isArray(value)) return value.map((item) => this.mask(item)) as T;
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.#maskText(key), this.mask(item)])) as T;
  }

  #maskText(original: string): string {
    let text = original;
    // The innermost reading first, so that a mask does not cut an escape in half and spoil a JSON reply.
    for (let depth = text.includes("\\") ? DEEPEST : 0; depth >= 0; depth--) {
      const spans = this.#screens.flatMap((screen) => {
        const found = spansIn(text, screen, depth);
        if (found.length > 0) this.counts.set(screen.name, (this.counts.get(screen.name) ?? 0) + found.length);
        return found;
      });
      if (spans.length > 0) text = this.#cover(text, merged(spans));
    }
    return text;
  }

  #cover(text: string, spans: Span[]): string {
    const covered = spans.map(
      ({ start, end, reads }, place) =>
        text.slice(spans[place - 1]?.end ?? 0, start) + this.#standIn(text.slice(start, end), reads),
    );
    return covered.join("") + text.slice(spans.at(-1)?.end);
  }

  /**
   * Keeps all that the analysis measures of a text: its length, its words and its question marks. The number keeps
   * two ids or clusters apart.
   */
  #standIn(match: string, reads: string): string {
    const number = this.#numbers.get(reads) ?? this.#numbers.size + 1;
    this.#numbers.set(reads, number);
    const blocks = match.replace(/[^\s?？؟]/g, "█");
    const room = blocks.split("█").length - 1;
    // A block at each end, or the digits could join the text beside them.
    const label = `█${number}█`.padStart(room, "█");
    let place = 0;
    return label.length > room ? blocks : blocks.replace(/█/g, () => label.charAt(place++));
  }
}

/** Where in `text` the screen matches, once `depth` layers of escapes are undone. */
function spansIn(text: string, screen: Screen, depth: number): Span[] {
  if (depth === 0) {
    return matchesIn(text, screen).map(({ 0: reads, index: start }) => ({ start, end: start + reads.length, reads }));
  }
  const inner = unescaped(text);
  if (inner === text) return [];
  const placeOf = placesIn(text);
  return spansIn(inner, screen, depth - 1).map(({ start, end, reads }) => ({
    start: placeOf(start),
    end: placeOf(end),
    reads,
  }));
}

/** Overlapping matches are masked as one. Masked in turn, the first would hide what is left of the second. */
function merged(spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (!last || span.start >= last.end) apart.push({ ...span });
    else if (span.end > last.end) Object.assign(last, { end: span.end, reads: last.reads + span.reads });
  }
  return apart;
}
