import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { LIMITS, MB } from "../../lib/base/limits.ts";
import { jsonLines, load, loadRows, refusalOf, single, user } from "./support.ts";

describe("gzip", () => {
  test.each([
    ["u.jsonl.gz", jsonLines([single(1)])],
    ["u.csv.gz", "prompt,response,label\nQuestion 1,Answer 1,pass\n"],
    ["upload", jsonLines([single(1)])],
  ])("%s loads as the file inside it does", async (name, text) => {
    expect((await load(name, gzipSync(text))).units).toEqual((await loadRows([single(1)])).units);
  });

  test("a file that is cut short, or that inflates past the limit, is refused", async () => {
    expect((await refusalOf(load("u.csv.gz", gzipSync("a,b").subarray(0, 14)))).message).toContain("cut short");
    const members = Array(LIMITS.datasetBytes / MB + 1).fill(gzipSync(Buffer.alloc(MB)));
    expect((await refusalOf(load("u.csv.gz", Buffer.concat(members)))).kind).toBe("too-large");
  });
});

describe("Parquet", () => {
  const parquet = (columnData, options = {}) => new Uint8Array(parquetWriteBuffer({ columnData, ...options }));
  const columns = [
    { name: "id", data: [9007199254740993n, 2n], type: "INT64" },
    { name: "prompt", data: [[user("Où?")], [user("When?")]], type: "JSON" },
    { name: "response", data: ["那里", null], type: "STRING" },
    { name: "label", data: [1n, 0n], type: "INT64" },
  ];

  test.each([
    ["u.parquet", {}],
    ["upload", { codec: "GZIP", compressors: { GZIP: gzipSync } }],
  ])("%s loads as JSON Lines does", async (name, options) => {
    const plain = await loadRows([
      { id: "9007199254740993", prompt: [user("Où?")], response: "那里", label: "pass" },
      { id: 2, prompt: [user("When?")], response: null, label: "fail" },
    ]);
    expect((await load(name, parquet(columns, options))).units).toEqual(plain.units);
  });

  test("a file that is cut short is refused", async () => {
    expect((await refusalOf(load("u.parquet", parquet(columns).subarray(0, 80)))).message).toContain("as Parquet");
  });

  test.each([
    ["200,000 rows", Array(LIMITS.units + 1).fill("x")],
    ["characters", Array(200).fill("x".repeat(MB))],
  ])("it has the same limit of %s", async (cause, data) => {
    const bytes = parquet([{ name: "response", data, type: "STRING" }], { statistics: false });
    expect((await refusalOf(load("u.parquet", bytes))).message).toContain(cause);
  });
});
