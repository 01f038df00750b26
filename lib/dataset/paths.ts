import { jsonIn } from "./formats/json.ts";
import { nameKey } from "./layouts/column-names.ts";
import { cellText, isRecord, type Row, type Table } from "./table.ts";

/** The cell of a column, or what a path such as `data.turns.0.text` finds inside a cell. */
export function cellOf({ cells, derived }: Row, column: string | undefined): unknown {
  if (!column) return undefined;
  if (derived && Object.hasOwn(derived, column)) return derived[column];
  if (Object.hasOwn(cells, column)) return cells[column];
  return /[.[]/.test(column) ? valueAt(cells, column) : undefined;
}

/** A path that finds several values gives them as a list. */
export function valueAt(value: unknown, path: string): unknown {
  const found = valuesAt(value, path);
  return found.length > 1 ? found : found[0];
}

/** In a list, a step is a position, `*` for every item, or `[key=value]` for the items that have that value. */
const LIST_STEP = /^(?:\[(?<key>[^\]=]+)=(?<wanted>[^\]]*)\]|\[?(?<place>-?\d+|\*)\]?(?=[.[]|$))/;

function valuesAt(cell: unknown, path: string): unknown[] {
  if (path === "") return cell === undefined ? [] : [cell];
  // A spreadsheet holds a nested value as its JSON.
  const value = typeof cell === "string" ? jsonIn(cell) : cell;
  if (isRecord(value)) {
    const key = keyAtStartOf(path, (name) => Object.hasOwn(value, name));
    return key === undefined ? [] : valuesAt(value[key], after(path, key));
  }
  const step = LIST_STEP.exec(path);
  if (!step || !Array.isArray(value)) return [];
  const { key, wanted, place } = step.groups ?? {};
  let items = value;
  if (key !== undefined) items = value.filter((item) => cellText(valueAt(item, key)) === wanted);
  else if (place !== "*") items = [value.at(Number(place))];
  return items.flatMap((item) => valuesAt(item, after(path, step[0])));
}

const after = (path: string, step: string): string => path.slice(step.length).replace(/^\./, "");

/** A key may have dots of its own, as `inputs.query` does, so the longest that exists is taken. */
function keyAtStartOf(path: string, exists: (key: string) => boolean): string | undefined {
  const starts = Array.from(path.matchAll(/[.[]|$/g), ({ index }) => path.slice(0, index));
  return starts.findLast(exists);
}

/**
 * The table's columns, and those of the names that are paths which find something. A column that is only reached into
 * is left out: it would hold a second copy of the texts, or the labels.
 */
export function columnsWithPaths({ columns, rows }: Table, names: string[]): string[] {
  const keys = new Set(columns.map(nameKey));
  const paths = [...new Set(names)].filter(
    (name) => !keys.has(nameKey(name)) && rows.some((row) => cellOf(row, name) !== undefined),
  );
  const reachedInto = paths.map((path) => keyAtStartOf(path, (key) => columns.includes(key)));
  return [...columns.filter((column) => names.includes(column) || !reachedInto.includes(column)), ...paths];
}
