import { type JSONPath, visit } from "jsonc-parser";

/** A string, number, boolean or null in a reply, with its path from the top of its object. */
export interface JsonValue {
  path: JSONPath;
  value: unknown;
}

export interface JsonValues {
  values: JsonValue[];
  /** The text around the objects, and all from where one went wrong. Nothing says how deep a key lies there. */
  unread: string;
}

/**
 * Python's single quotes start an object too, so that a verdict written that way is noticed rather than passed over.
 */
const OBJECT_START = /\{\s*["']/g;
const VALUE_ENDS = /^\s*[,}\]]/;
const DEEPEST = 64;

/** Thrown to stop the parser, which would otherwise read on and guess. */
class Stop {
  constructor(
    readonly at: number,
    readonly isWhole: boolean,
  ) {}
}

/** Adds the values of the object that opens the text, and says where it ends or goes wrong. */
function readObject(text: string, values: JsonValue[]): Stop {
  let [depth, lastKey] = [0, 0];
  const fail = (): never => {
    throw new Stop(lastKey, false);
  };
  const open = (): void => {
    if (++depth > DEEPEST) fail();
  };
  const close = (offset: number): void => {
    if (--depth === 0) throw new Stop(offset + 1, true);
  };
  const visitor: Parameters<typeof visit>[1] = {
    onObjectBegin: open,
    onArrayBegin: open,
    onObjectEnd: close,
    onArrayEnd: close,
    onObjectProperty(_key, offset) {
      lastKey = offset;
    },
    onLiteralValue(value, offset, length, _line, _column, path) {
      if (!VALUE_ENDS.test(text.slice(offset + length))) fail();
      values.push({ path: path(), value });
      lastKey = offset + length;
    },
    onError: fail,
  };
  try {
    visit(text, visitor, { allowTrailingComma: true });
    return new Stop(text.length, true);
  } catch (stop) {
    if (stop instanceof Stop) return stop;
    throw stop;
  }
}

/** The values of every JSON object in a text, whatever prose or code fences stand around the objects. */
export function jsonValues(text: string): JsonValues {
  const values: JsonValue[] = [];
  let [end, unread] = [0, ""];
  for (const { index } of text.matchAll(OBJECT_START)) {
    if (index < end) continue;
    unread += text.slice(end, index);
    const { at, isWhole } = readObject(text.slice(index), values);
    end = index + at;
    if (!isWhole) return { values, unread: `${unread},${text.slice(end)}` };
  }
  return { values, unread: unread + text.slice(end) };
}
