import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { Refusal } from "../../base/refusal.ts";
import type { DatasetFile } from "../table.ts";

const CHUNK_BYTES = 64 * 1024;

/** The file's text, in pieces so that a large file is never held twice. */
export function* decodeText({ name, bytes }: DatasetFile): Generator<string> {
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true });
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    const end = start + CHUNK_BYTES;
    let text: string;
    try {
      text = decoder.decode(bytes.subarray(start, end), { stream: end < bytes.length });
    } catch {
      throw notText(name);
    }
    // No table, JSON or YAML opens with a NUL.
    if (start === 0 && text.slice(0, 2).includes("\0")) throw notText(name);
    yield text;
  }
}

const notText = (name: string): Refusal =>
  new Refusal(
    "invalid",
    `${name} is not UTF-8 text. Windows-1252 (Excel's plain "CSV"), other legacy encodings, and UTF-16 without a ` +
      'byte-order mark are not read. Save it as UTF-8; in Excel, choose "CSV UTF-8" or .xlsx.',
  );
