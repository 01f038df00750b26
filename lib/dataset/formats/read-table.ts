import { gunzipSync } from "node:zlib";
import { LIMITS, MB } from "../../base/limits.ts";
import { Refusal } from "../../base/refusal.ts";
import type { DatasetOptions } from "../dataset.ts";
import { type DatasetFile, type Table, tooLarge } from "../table.ts";
import { decodeText } from "./decode.ts";
import { readJsonTable } from "./json-table.ts";

const OTHER_FORMAT = /\.(xls|xlsb|ods|numbers|arrow|feather|pkl|zip|tar|tgz|zst|bz2|xz)$/i;

const startsWith = ({ bytes }: DatasetFile, mark: string): boolean =>
  String.fromCharCode(...bytes.subarray(0, mark.length)) === mark;

/** The readers of CSV, XLSX and Parquet are imported on demand: their libraries would slow every command's start. */
export async function readTable(given: DatasetFile, options: DatasetOptions): Promise<Table> {
  const file = startsWith(given, "\x1f\x8b") ? inflated(given) : given;
  const name = file.name.replace(/\.gz$/i, "");
  if (/\.eval$/i.test(name)) {
    const command = "inspect log convert FILE --to json --output-dir FOLDER";
    throw new Refusal("invalid", `${name} is an Inspect log in its zipped format. Convert it to JSON: ${command}`);
  }
  if (OTHER_FORMAT.test(name)) {
    throw new Refusal(
      "invalid",
      `${name} is in a format that is not read. Save it as CSV, XLSX, Parquet or JSON Lines.`,
    );
  }
  if (/\.parquet$/i.test(name) || startsWith(file, "PAR1\x15")) {
    const { readParquet } = await import("./parquet.ts");
    return readParquet(file);
  }
  if (/\.xls[xm]$/i.test(name) || startsWith(file, "PK\x03\x04")) {
    const { readWorkbook } = await import("./workbook.ts");
    return readWorkbook(file, options);
  }
  const [head = ""] = decodeText(file);
  if (/\.(json|jsonl|ndjson)$/i.test(name) || (/^\s*[[{]/.test(head) && !/\.[ct]sv$/i.test(name))) {
    return readJsonTable(file, head);
  }
  const { readDelimited } = await import("./delimited.ts");
  return readDelimited(file, head, options);
}

function inflated({ name, bytes }: DatasetFile): DatasetFile {
  try {
    return { name, bytes: gunzipSync(bytes, { maxOutputLength: LIMITS.datasetBytes }) };
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(`inflates to more than ${LIMITS.datasetBytes / MB} MB`);
    throw new Refusal("invalid", `${name} is a gzip file that is damaged or cut short. Copy or compress it again.`);
  }
}
