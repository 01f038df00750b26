import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { decompress as unzstd } from "fzstd";
import { type Compressors, type FileMetaData, parquetMetadata, parquetReadObjects, parquetSchema } from "hyparquet";
import { LIMITS } from "../../base/limits.ts";
import { Refusal } from "../../base/refusal.ts";
import { total } from "../../stats/share.ts";
import { BOUNDS, type Cells, checkCount, type DatasetFile, isRecord, LongInteger, type Table } from "../table.ts";

/** The library has Snappy itself. */
const compressors: Compressors = {
  GZIP: (page, size) => gunzipSync(page, { maxOutputLength: size || 1 }),
  BROTLI: (page, size) => brotliDecompressSync(page, { maxOutputLength: size || 1 }),
  ZSTD: (page, size) => unzstd(page, new Uint8Array(size)),
};

export async function readParquet({ name, bytes }: DatasetFile): Promise<Table> {
  try {
    const file = new Uint8Array(bytes).buffer;
    const metadata = parquetMetadata(file);
    const columns = parquetSchema(metadata).children.map(({ element }) => element.name);
    checkCount(columns.length, BOUNDS.columns, "columns");
    checkSize(metadata);
    const records = await parquetReadObjects({ file, metadata, compressors });
    const plain = plainValues();
    const rows = records.map((record, at) => ({ place: `row ${at + 1}`, cells: plain(record) as Cells }));
    return { columns, rows, problems: [], notes: [] };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = error instanceof Error ? error.message : "unknown fault";
    throw new Refusal("invalid", `${name} cannot be read as Parquet (${cause}). Save it again, or as JSON Lines.`);
  }
}

function checkSize({ row_groups: groups }: FileMetaData): void {
  const chunks = groups.flatMap(({ columns }) => columns.flatMap(({ meta_data }) => meta_data ?? []));
  const rows = total(groups, (group) => Number(group.num_rows));
  const values = total(chunks, (chunk) => Number(chunk.num_values));
  const inflated = total(chunks, (chunk) => Number(chunk.total_uncompressed_size));
  checkCount(rows, LIMITS.units, "rows");
  checkCount(values, BOUNDS.values, "values");
  checkCount(inflated, BOUNDS.inflatedBytes, "bytes once it is inflated");
}

/** Gives values as JSON would have them, and counts their text: rows can share one stored string. */
function plainValues(): (value: unknown) => unknown {
  let characters = 0;
  return function plain(value: unknown): unknown {
    if (typeof value === "string") {
      characters += value.length;
      checkCount(characters, LIMITS.datasetBytes, "characters");
    }
    if (typeof value === "bigint") {
      return Number.isSafeInteger(Number(value)) ? Number(value) : new LongInteger(String(value));
    }
    if (Array.isArray(value)) return value.map(plain);
    if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, plain(part)]));
    return value === undefined || Number.isNaN(value) ? null : value;
  };
}
