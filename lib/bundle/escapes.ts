/** JSON's escapes, and Markdown's: a backslash before punctuation. */
const ESCAPE = /\\(?:u[\da-fA-F]{4}|[bfnrt]|[!-/:-@[-`{-~])/g;

/** The most layers of escapes that are undone. A reply is JSON, which may quote JSON, and is itself stored in JSON. */
export const DEEPEST = 4;

const CONTROLS: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

function characterOf(sequence: string): string {
  const mark = sequence.charAt(1);
  return mark === "u" ? String.fromCharCode(Number.parseInt(sequence.slice(2), 16)) : (CONTROLS[mark] ?? mark);
}

export const unescaped = (text: string): string => (text.includes("\\") ? text.replace(ESCAPE, characterOf) : text);

/** The text, and how it reads as each layer of escapes is undone. */
export function readingsOf(text: string, depth = DEEPEST): string[] {
  const next = depth > 0 ? unescaped(text) : text;
  return next === text ? [text] : [text, ...readingsOf(next, depth - 1)];
}

/** Maps places in `unescaped(text)`, asked for in rising order, to places in `text`. */
export function placesIn(text: string): (place: number) => number {
  const escapes = text.matchAll(ESCAPE);
  let next = escapes.next().value;
  let shift = 0;
  return (place) => {
    for (; next && next.index < place + shift; next = escapes.next().value) shift += next[0].length - 1;
    return place + shift;
  };
}
