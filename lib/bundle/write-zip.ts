// The layout is that of PKWARE's APPNOTE, section 4.3. It is written here so that Node's zlib can do the deflating,
// which is several times as fast as fflate's. fflate can lay out such data too, but then leaves the sizes out of the
// files' headers, and a reader that streams has to guess where each file ends.

import { promisify } from "node:util";
import { crc32, deflateRaw } from "node:zlib";

const SIGNATURES = { file: 0x04034b50, directoryEntry: 0x02014b50, end: 0x06054b50 };
const VERSION_2_0 = 20;
const DEFLATED = 8;
/** 1 January 2000, as MS-DOS writes it. It is fixed, so that the same run gives the same bytes. */
const DATE = (20 << 9) | (1 << 5) | 1;

function littleEndian(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntLE(value, 0, length);
  return bytes;
}

const short = (value: number): Buffer => littleEndian(value, 2);
const long = (value: number): Buffer => littleEndian(value, 4);

export interface ZipEntry {
  /** It must be ASCII. */
  path: string;
  bytes: Buffer;
  deflating: Promise<Buffer>;
}

/** Starts to deflate a file on Node's thread pool. A level of 0 does not compress. */
export function zipEntry(path: string, bytes: Buffer, level: number): ZipEntry {
  // With room for all its output, zlib never has to wait for this thread, which is busy.
  return { path, bytes, deflating: promisify(deflateRaw)(bytes, { level, chunkSize: bytes.length + 1024 }) };
}

export async function writeZip(entries: ZipEntry[]): Promise<Uint8Array<ArrayBuffer>> {
  const bodies: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const { path, bytes, deflating } of entries) {
    const name = Buffer.from(path);
    const deflated = await deflating;
    const [flags, time, extraLength] = [short(0), short(0), short(0)];
    const format = [short(VERSION_2_0), flags, short(DEFLATED), time, short(DATE)];
    const content = [long(crc32(bytes)), long(deflated.length), long(bytes.length)];
    const header = [...format, ...content, short(name.length), extraLength];
    const noCommentOrAttributes = Buffer.alloc(10);
    directory.push(
      long(SIGNATURES.directoryEntry),
      short(VERSION_2_0),
      ...header,
      noCommentOrAttributes,
      long(offset),
      name,
    );
    const body = Buffer.concat([long(SIGNATURES.file), ...header, name, deflated]);
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const [disk, count, commentLength] = [short(0), short(entries.length), short(0)];
  const end = [long(SIGNATURES.end), disk, disk, count, count, long(listing.length), long(offset), commentLength];
  return Buffer.concat([...bodies, listing, ...end]);
}
