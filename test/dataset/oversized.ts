// Run by limits.test.ts in a child process: builds the named input, loads it, and prints how that ended.
import { strFromU8, strToU8, unzipSync, Zip, ZipDeflate, zipSync } from "fflate";
import { LIMITS } from "../../lib/base/limits.ts";
import { parseSpecFile } from "../../lib/spec/spec-file.ts";
import { load, workbook } from "./support.ts";

const MB = 2 ** 20;
const SHEET = "xl/worksheets/sheet1.xml";
const HEADER = "prompt,response,label\n";

const filled = (megabytes: number, pattern: string, start = "") => {
  const bytes = Buffer.alloc(megabytes * MB, pattern);
  bytes.write(start);
  return bytes;
};

function inflating() {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  const part = new ZipDeflate(SHEET, { level: 1 });
  zip.add(part);
  const spaces = filled(1, " ");
  for (let left = 300; left > 0; left--) part.push(spaces, left === 1);
  zip.end();
  return Buffer.concat(chunks);
}

/** The directory's entry gives the inflated size 24 bytes after its signature. */
function understated(zip: Buffer) {
  zip.writeUInt32LE(100, zip.lastIndexOf("PK\x01\x02") + 24);
  return zip;
}

async function withRows(xml: string, sharedText = "r") {
  const parts = unzipSync(await workbook({ S: [[sharedText]] }));
  parts[SHEET] = strToU8(strFromU8(parts[SHEET]).replace("</sheetData>", `${xml}</sheetData>`));
  return zipSync(parts);
}

const sharingRows = () =>
  Array.from({ length: 10_000 }, (_, n) => `<row r="${n + 2}"><c r="A${n + 2}" t="s"><v>0</v></c></row>`).join("");

const aliasBomb = () =>
  Array.from({ length: 12 }, (_, n) => `k${n}: &k${n} [${Array(9).fill(n ? `*k${n - 1}` : "x")}]`).join("\n");

const spec = async (text: string | Buffer) => parseSpecFile(Buffer.from(text));

const CASES: Record<string, () => Promise<unknown>> = {
  "huge file": () => load("u.csv", new Uint8Array(LIMITS.datasetBytes + 1)),
  "too many CSV rows": () => load("u.csv", HEADER + "q,r,y\n".repeat(LIMITS.units + 1)),
  "too many JSON lines": () => load("u.jsonl", filled(100, "{}\n")),
  "endless CSV row": () => load("u.csv", filled(100, ",", HEADER)),
  "deep JSON": () => load("u.json", filled(100, "[")),
  "deep JSON behind a comment": () => load("u.json", `/* " */${"[".repeat(100_000)}`),
  "deep JSON in a cell": () => load("u.csv", `${HEADER}"[{""role"":${"[".repeat(100_000)}",r,y`),
  "wide JSON": () => load("u.json", filled(60, "{},", "[  ")),
  "inflating workbook": () => load("u.xlsx", inflating()),
  "workbook that understates its size": () => load("u.xlsx", understated(inflating())),
  "workbook with one far cell": async () =>
    load("u.xlsx", await withRows('<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>')),
  "workbook that repeats a string": async () => load("u.xlsx", await withRows(sharingRows(), "x".repeat(30_000))),
  "huge spec": () => spec(filled(2, "# ")),
  "alias bomb": () => spec(aliasBomb()),
  "deep spec": () => spec("[".repeat(10_000) + "]".repeat(10_000)),
  "wide spec": () => spec(Array.from({ length: 90_000 }, (_, n) => `k${n}: 1`).join("\n")),
};

const outcome = await CASES[process.argv[2]]().catch((error) => error);
console.log(
  JSON.stringify({ kind: outcome.kind, message: outcome.message, megabytes: process.resourceUsage().maxRSS / 1024 }),
);
