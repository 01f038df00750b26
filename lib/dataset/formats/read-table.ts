import { Refusal } from "../../base/refusal.ts";
import type { DatasetOptions } from "../dataset.ts";
import type { DatasetFile, Table } from "../table.ts";
import { decode } from "./decode.ts";
import { readJsonTable } from "./json-table.ts";

const OTHER_FORMAT = /\.(xls|xlsb|ods|numbers|parquet|arrow|feather|pkl|gz|zip)$/i;

/** The CSV and XLSX readers are imported on demand: their libraries would slow every command's start. */
export async function readTable(file: DatasetFile, options: DatasetOptions): Promise<Table> {
  const { name, bytes } = file;
  if (OTHER_FORMAT.test(name)) {
    throw new Refusal("invalid", `${name} is in a format that is not read. Save it as CSV, XLSX or JSON Lines.`);
  }
  if (/\.xls[xm]$/i.test(name) || String.fromCharCode(...bytes.subarray(0, 4)) === "PK\x03\x04") {
    const { readWorkbook } = await import("./workbook.ts");
    return readWorkbook(file, options);
  }
  const [head = ""] = decode(file);
  if (/\.(json|jsonl|ndjson)$/i.test(name) || (/^\s*[[{]/.test(head) && !/\.[ct]sv$/i.test(name))) {
    return readJsonTable(file, head);
  }
  const { readDelimited } = await import("./delimited.ts");
  return readDelimited(file, head, options);
}
