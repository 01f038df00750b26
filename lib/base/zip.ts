import { Unzip, type UnzipFile, type UnzipFileInfo, UnzipInflate, unzipSync } from "fflate";

/** Deflate expands at most about 1,000 times, so one step yields at most 16 MB. */
const STEP_BYTES = 16 * 1024;

/** Shows each entry of a zip's directory, and inflates nothing. */
export function listZip(zip: Uint8Array, onEntry: (entry: UnzipFileInfo) => void): void {
  unzipSync(zip, {
    filter(entry) {
      onEntry(entry);
      return false;
    },
  });
}

/** Inflates in small steps, so that the caller can stop a zip that holds more than it declares. */
export function streamZip(zip: Uint8Array, onFile: (file: UnzipFile) => void): void {
  const unzip = new Unzip(onFile);
  unzip.register(UnzipInflate);
  for (let start = 0; start < zip.length; start += STEP_BYTES) {
    unzip.push(zip.subarray(start, start + STEP_BYTES), start + STEP_BYTES >= zip.length);
  }
}
