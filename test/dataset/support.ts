import writeXlsxFile from "write-excel-file/node";
import { Refusal } from "../../lib/base/refusal.ts";
import type { DatasetOptions } from "../../lib/dataset/dataset.ts";
import { loadDataset } from "../../lib/dataset/load-dataset.ts";

export const jsonLines = (rows: unknown[]) => `${rows.map((row) => JSON.stringify(row)).join("\n")}\n`;

export const workbook = (sheets: Record<string, (string | number | boolean | null)[][]>) =>
  writeXlsxFile(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();

/** `rows` holds the units in the file's order. */
export async function load(name: string, content: string | Uint8Array, options: DatasetOptions = {}) {
  const dataset = await loadDataset(
    [{ name, bytes: typeof content === "string" ? Buffer.from(content) : content }],
    options,
  );
  return { ...dataset, rows: dataset.units.toSorted((a, b) => a.row - b.row) };
}

export const loadRows = (rows: unknown[], options?: DatasetOptions) => load("units.jsonl", jsonLines(rows), options);

export async function refusalOf(loading: Promise<unknown>) {
  const outcome = await loading.catch((error) => error);
  if (outcome instanceof Refusal) return outcome;
  throw new Error("Expected a refusal.", { cause: outcome });
}

export const fieldsOf = ({ problems }: Refusal) => problems.map(({ field }) => field);

export const pair = (n: number, extra: object = {}) => ({
  prompt: `Question ${n}`,
  response_a: `First ${n}`,
  response_b: `Second ${n}`,
  winner: "a",
  ...extra,
});

export const single = (n: number, extra: object = {}) => ({
  prompt: `Question ${n}`,
  response: `Answer ${n}`,
  label: "pass",
  ...extra,
});

export const user = (content: string) => ({ role: "user", content });
export const assistant = (content: string) => ({ role: "assistant", content });
