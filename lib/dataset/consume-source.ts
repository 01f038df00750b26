import { MB } from "../base/limits.ts";
import type { DatasetOptions } from "./dataset.ts";
import type { Source } from "./layouts/shape.ts";
import { readSource } from "./load-dataset.ts";
import type { DatasetFile } from "./table.ts";

/** A smaller file is not worth freeing early, and may share its buffer with other data. */
const LARGE_FILE_BYTES = 16 * MB;

/** The request holds its body until it is answered. Transferring the buffer to nobody lets its memory go sooner. */
function freeIfLarge({ bytes }: DatasetFile): void {
  const { buffer } = bytes;
  if (buffer instanceof ArrayBuffer && bytes.length >= LARGE_FILE_BYTES && bytes.length === buffer.byteLength) {
    structuredClone(buffer, { transfer: [buffer] });
  }
}

/** Reads the files, and leaves a large one empty, so that its bytes and its rows are not both held for long. */
export async function consumeSource(files: DatasetFile[], options: DatasetOptions): Promise<Source> {
  const source = await readSource(files, options);
  for (const file of files) freeIfLarge(file);
  return source;
}
