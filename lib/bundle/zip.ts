import { MB } from "../base/limits.ts";
import { Refusal } from "../base/refusal.ts";
import { listZip, streamZip } from "../base/zip.ts";
import { total } from "../stats/share.ts";
import type { Files } from "./manifest.ts";
import { writeZip, type ZipEntry, zipEntry } from "./write-zip.ts";

/** Just under the longest string that Node can hold. */
const MOST_BYTES = 500 * MB;
const MOST_FILES = 5000;
/** On prose this takes 60% of the time of the usual 6, for a zip that is 7% larger. */
const LEVEL = 3;

/** Judgments shrink some tens of times, and a zip made to fill memory a thousand times. */
const inflatesTooFar = (inflated: number, packed: number): boolean => inflated > Math.max(16 * MB, 200 * packed);

function checkSize(bytes: number, files: number): void {
  if (bytes <= MOST_BYTES && files <= MOST_FILES) return;
  throw new Refusal("too-large", `A bundle can hold at most ${MOST_BYTES / MB} MB, in ${MOST_FILES} files.`);
}

export const startPacking = (files: Files): ZipEntry[] =>
  Array.from(files, ([path, text]) => zipEntry(path, Buffer.from(text), LEVEL));

export async function pack(entries: ZipEntry[]): Promise<Uint8Array<ArrayBuffer>> {
  const size = total(entries, ({ bytes }) => bytes.length);
  checkSize(size, entries.length);
  const packed = await writeZip(entries);
  // Very repetitive data is stored as it is, or `unpack` would refuse it.
  if (!inflatesTooFar(size, packed.length)) return packed;
  return writeZip(entries.map(({ path, bytes }) => zipEntry(path, bytes, 0)));
}

export function unpack(zip: Uint8Array): Files {
  try {
    return inflate(zip, declaredSizes(zip));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal("invalid", "This is not a whole zip file. Get a fresh copy of the bundle.");
  }
}

const isFolder = (name: string): boolean => name.endsWith("/");

function declaredSizes(zip: Uint8Array): Map<string, number> {
  const sizes = new Map<string, number>();
  let [inflated, entries] = [0, 0];
  listZip(zip, ({ name, originalSize }) => {
    inflated += originalSize;
    checkSize(inflated, ++entries);
    if (sizes.has(name)) throw new Error("Two files have one name.");
    if (!isFolder(name)) sizes.set(name, originalSize);
  });
  if (inflatesTooFar(inflated, zip.length)) {
    throw new Refusal("too-large", "This zip inflates far more than a bundle does. Get a fresh copy of the bundle.");
  }
  return sizes;
}

function inflate(zip: Uint8Array, declared: Map<string, number>): Files {
  const files: Files = new Map();
  streamZip(zip, (file) => {
    if (isFolder(file.name)) return;
    const size = declared.get(file.name);
    if (size === undefined || files.has(file.name)) throw new Error("A file is not in the zip's directory.");
    const content = Buffer.alloc(size);
    let filled = 0;
    file.ondata = (error, chunk, final) => {
      if (error) throw error;
      // Throws when the chunk runs past the declared size.
      content.set(chunk, filled);
      filled += chunk.length;
      if (final && filled === size) files.set(file.name, content.toString());
    };
    file.start();
  });
  if (files.size < declared.size) throw new Error("A file is cut short.");
  return files;
}
