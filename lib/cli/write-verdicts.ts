import { createWriteStream } from "node:fs";
import { access, constants, realpath } from "node:fs/promises";
import { dirname, extname, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify";
import type { GradedRow } from "../analysis/schema/grading.ts";
import { entry } from "../base/json.ts";
import { Refusal } from "../base/refusal.ts";
import type { Client } from "../client/client.ts";
import { consumeSource } from "../dataset/consume-source.ts";
import { sourceDigest } from "../dataset/load-dataset.ts";
import type { Cells, Table } from "../dataset/table.ts";
import { cellText } from "../dataset/table.ts";
import { FOR_SPREADSHEETS } from "../report/csv.ts";
import { datasetFiles } from "./files.ts";
import { say } from "./output.ts";

const ENDINGS = [".csv", ".jsonl"];

/** This is checked before any call is paid for. */
export async function refuseIfUnwritable(out: string, graded: string): Promise<void> {
  function refuse(message: string): never {
    throw new Refusal("invalid", "The verdicts cannot be written there.", [{ field: "--out", message }]);
  }
  if (!ENDINGS.includes(extname(out).toLowerCase())) refuse(`must end in ${ENDINGS.join(" or ")}`);
  const [target, source] = await Promise.all([out, graded].map((path) => realpath(path).catch(() => resolve(path))));
  if (target === source) refuse("is the file that is graded, which would be overwritten");
  await access(dirname(resolve(out)), constants.W_OK).catch(() =>
    refuse("is in a folder that is missing, or read-only"),
  );
}

/**
 * The new columns start with `judge_`. If the file has such columns from an earlier grading, it is `judge2_`, and so
 * on.
 */
function freePrefix(columns: string[], number = 1): string {
  const prefix = number === 1 ? "judge_" : `judge${number}_`;
  return columns.some((column) => column.startsWith(prefix)) ? freePrefix(columns, number + 1) : prefix;
}

function* withVerdicts({ rows, columns }: Table, graded: Iterable<GradedRow>): Generator<{ own: Cells; added: Cells }> {
  const prefix = freePrefix(columns);
  const prefixed = (cells: [string, unknown][]): Cells =>
    Object.fromEntries(cells.map(([name, value]) => [prefix + name, value]));
  let unread: Cells = {};
  let next = 0;
  for (const { row, id, ...verdict } of graded) {
    // A row that could not be read has no verdict, and is written all the same.
    unread = prefixed(Object.keys(verdict).map((name) => [name, name === "miss" ? "unreadable-row" : null]));
    for (const { cells } of rows.slice(next, row - 1)) yield { own: cells, added: unread };
    yield { own: rows[row - 1]?.cells ?? {}, added: prefixed(Object.entries(verdict)) };
    next = row;
  }
  for (const { cells } of rows.slice(next)) yield { own: cells, added: unread };
}

type Written = ReturnType<typeof withVerdicts>;

function* jsonLines(rows: Written): Generator<string> {
  for (const { own, added } of rows) yield `${cellText({ ...own, ...added })}\n`;
}

/** Numbers stay numbers. As text, a negative one would be taken for a formula, and get an apostrophe before it. */
const asCell = (value: unknown): string | number => (typeof value === "number" ? value : cellText(value));

function* records(rows: Written, columns: string[]): Generator<(string | number)[]> {
  let isFirst = true;
  for (const { own, added } of rows) {
    if (isFirst) yield [...columns, ...Object.keys(added)];
    isFirst = false;
    yield [...columns.map((column) => entry(own, column)), ...Object.values(added)].map(asCell);
  }
}

/** Writes the user's own rows back, each with the judge's answer added. */
export async function writeVerdicts(
  client: Client,
  id: string,
  path: string,
  { out, sheet }: { out: string; sheet?: string | undefined },
): Promise<void> {
  const graded = await client.gradedRows(id);
  const files = await datasetFiles(path);
  const { source } = await client.dataset((await client.run(id)).dataset);
  if (source !== sourceDigest(files, { sheet })) {
    throw new Refusal("invalid", `${path} is not the file and sheet that grading ${id} read, or it has changed since.`);
  }
  const { table, origins } = await consumeSource(files, { sheet });
  const rows = withVerdicts(table, graded);
  const columns = table.columns.filter((column) => !origins?.has(column));
  if (extname(out).toLowerCase() === ".jsonl") await pipeline(jsonLines(rows), createWriteStream(out));
  else await pipeline(records(rows, columns), stringify(FOR_SPREADSHEETS), createWriteStream(out));
  say(`Wrote ${out}`);
}
