import type { UnzipFile } from "fflate";
import { MB } from "../../base/limits.ts";
import { listZip, streamZip } from "../../base/zip.ts";
import { BOUNDS, checkCount, tooLarge } from "../table.ts";

const LONGEST_TAG = 1000;
const ROW_OR_CELL = /<(?:\w+:)?(?:row|c)\s[^<>]*>/g;

/**
 * Refuses a workbook that would fill memory, without keeping any of it: the reader inflates every part whole, and
 * pads each sheet to its furthest cell. Returns the addresses of error values, which the reader takes for empty cells.
 */
export function surveyWorkbook(bytes: Uint8Array): string[] {
  let declared = 0;
  listZip(bytes, ({ name, originalSize }) => {
    if (isXml(name)) declared += originalSize;
    checkInflated(declared);
  });

  const errorCells: string[] = [];
  let [inflated, area] = [0, 0];
  function surveyPart(part: UnzipFile): void {
    if (!isXml(part.name)) return;
    let [rows, filledRows, filledColumns, partArea, carried] = [0, 0, 0, 0, ""];
    part.ondata = (error, data) => {
      if (error) throw error;
      // The sizes that a zip declares need not be true.
      inflated += data.length;
      checkInflated(inflated);
      const text = carried + Buffer.from(data.buffer, data.byteOffset, data.length).toString("latin1");
      carried = text.slice(Math.max(text.lastIndexOf(">") + 1, text.length - LONGEST_TAG));
      for (const [tag] of text.matchAll(ROW_OR_CELL)) {
        const [, letters = "", digits = "0"] = /\sr\s*=\s*["']([A-Z]*)(\d+)/.exec(tag) ?? [];
        rows = Math.max(rows, Number(digits));
        if (letters === "" || tag.endsWith("/>")) continue;
        filledRows = Math.max(filledRows, Number(digits));
        filledColumns = Math.max(filledColumns, columnNumber(letters));
        if (tag.includes('t="e"')) errorCells.push(letters + digits);
      }
      checkCount(rows, BOUNDS.sheetRows, "rows");
      area += rows + filledRows * filledColumns - partArea;
      partArea = rows + filledRows * filledColumns;
      checkCount(area, BOUNDS.values, "cells, counting the empty ones before its furthest value");
    };
    part.start();
  }

  streamZip(bytes, surveyPart);
  return errorCells;
}

const isXml = (name: string): boolean => /\.xml(\.rels)?$/.test(name);

const columnNumber = (letters: string): number =>
  [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);

function checkInflated(bytes: number): void {
  if (bytes > BOUNDS.inflatedBytes) throw tooLarge(`inflates to more than ${BOUNDS.inflatedBytes / MB} MB`);
}
