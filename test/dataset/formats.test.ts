import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { fieldsOf, jsonLines, load, refusalOf, workbook } from "./support.ts";

const RECORDS = [
  { prompt: "Où, déjà?", response: "Here; 那里", label: "pass" },
  { prompt: "Why", response: "So", label: "fail" },
];
const GRID = [Object.keys(RECORDS[0]), ...RECORDS.map(Object.values)];
const CSV = 'prompt,response,label\n"Où, déjà?",Here; 那里,pass\nWhy,So,fail\n';
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
const byColumn = (cells: (values: string[]) => unknown) =>
  JSON.stringify(Object.fromEntries(GRID[0].map((name) => [name, cells(RECORDS.map((record) => record[name]))])));

async function recordsOf(...file: Parameters<typeof load>) {
  const { rows } = await load(...file);
  return rows.map(({ prompt, responses, labels }) => ({ prompt, response: responses[0].text, label: labels.overall }));
}

describe("one table, saved in many ways", () => {
  test.each<[string, string, string | Uint8Array]>([
    ["a byte-order mark and CRLF", "u.csv", `\ufeff${CSV.replaceAll("\n", "\r\n")}`],
    ["CR line ends", "u.csv", CSV.replaceAll("\n", "\r")],
    ["semicolons", "u.csv", 'sep=;\nprompt;response;label\nOù, déjà?;"Here; 那里";pass\nWhy;So;fail\n;;\n'],
    ["Excel's Unicode text", "u.txt", utf16(GRID.map((row) => row.join("\t")).join("\r\n"))],
    ["big-endian UTF-16", "u.csv", utf16(CSV).swap16()],
    ["a title and export details", "u.csv", `Labels for March\nQuestion,what was asked\n\n${CSV}`],
    ["blank rows", "u.csv", `${CSV.replace("Why", "\n  \n,,\nWhy")}\n\n`],
    ["padded headers", "u.CSV", CSV.replace("prompt,response,label", "PROMPT , Model Answer,Label ")],
    ["a space after each comma", "u.csv", 'label, prompt, response\npass, "Où, déjà?", Here; 那里\nfail, Why, So'],
    ["pandas' index", "u.csv", ',prompt,response,label\n0,"Où, déjà?",Here; 那里,True\n1,Why,So,False\n'],
    ["a code fence", "u.csv", `\`\`\`csv\n${CSV}\`\`\`\n`],
    ["JSON Lines with no extension", "upload", jsonLines(RECORDS)],
    ["JSON Lines named .json", "u.json", `\ufeff${jsonLines(RECORDS).replaceAll("\n", "\r\n\r\n")}`],
    ["an array named .jsonl", "u.jsonl", JSON.stringify(RECORDS, null, 2)],
    ["an array with a record a line", "u.json", `[\n${RECORDS.map((r) => JSON.stringify(r)).join(",\n")}\n]`],
    ["a comment and a trailing comma", "u.json", `// "March\n${JSON.stringify(RECORDS).replace(/]$/, ",]")}`],
    ["a list under a key", "u.json", JSON.stringify({ version: 2, data: RECORDS })],
    ["pandas' columns layout", "u.json", byColumn((values) => ({ ...values }))],
    ["lists by column", "u.json", byColumn((values) => values)],
    ["pandas' index layout", "u.json", JSON.stringify({ ...RECORDS })],
    ["pandas' split layout", "u.json", JSON.stringify({ columns: GRID[0], index: [0, 1], data: GRID.slice(1) })],
  ])("%s", async (_, name, content) => {
    expect(await recordsOf(name, content)).toEqual(RECORDS);
  });
});

describe("text", () => {
  test("Excel's mark, padded labels and a cell of two lines", async () => {
    expect(await recordsOf("u.csv", '\ufefflabel,text\r\nPASS ,"two\r\nlines"\r\nFail,ok\r\n')).toEqual([
      { prompt: "", response: "two\r\nlines", label: "pass" },
      { prompt: "", response: "ok", label: "fail" },
    ]);
  });

  test("characters and line ends that straddle a chunk stay whole", async () => {
    const records = [0, 1, 2, 3].map((n) => ({ prompt: "x".repeat(n), response: "é😀".repeat(30_000), label: "pass" }));
    expect(await recordsOf("u.jsonl", jsonLines(records))).toEqual(records);
    const blankLines = `${jsonLines(RECORDS).trim()}${"\r\n".repeat(70_000)} \r\n${"\r\n".repeat(70_000)}oops`;
    expect(fieldsOf(await refusalOf(load("u.jsonl", blankLines)))).toEqual(["line 140003"]);
  });

  test.each([
    ["Windows-1252", Buffer.from("prompt,response,label\ncafé,x,pass\n", "latin1"), /Windows-1252.*CSV UTF-8/],
    ["UTF-16 with no mark", Buffer.from("prompt,response,label\nq,x,pass\n", "utf16le"), /UTF-16.*CSV UTF-8/],
  ])("%s is refused by name", async (_, bytes, message) => {
    expect((await refusalOf(load("u.csv", bytes))).message).toMatch(message);
  });

  test.each(["u.csv", "u.jsonl", "u.json"])("an empty %s is refused", async (name) => {
    expect((await refusalOf(load(name, ""))).message).toContain("no rows");
  });
});

describe("CSV faults", () => {
  test("every bad row is listed with its line, after cells of several lines too", async () => {
    const csv = 'label,prompt,response\r\npass,q,"a\r\nb"\r\n\r\nmaybe,q,r\r\npass,q,one, two\r\nfail,q\r\n';
    const refusal = await refusalOf(load("u.csv", csv));
    expect(fieldsOf(refusal)).toEqual(["line 5 (row 4)", "line 6 (row 5)", "line 7 (row 6)"]);
    expect(refusal.problems[0].message).toContain('"maybe"');
  });

  test("quotes that nobody escaped are kept", async () => {
    expect(await recordsOf("u.tsv", 'prompt\tresponse\tlabel\nA 5" disk\t"No" she said\tpass\n')).toEqual([
      { prompt: 'A 5" disk', response: '"No" she said', label: "pass" },
    ]);
  });

  test("an open quote cannot swallow the next row", async () => {
    const tsv = 'prompt\tresponse\tlabel\nq\t"Hello\tpass\nr\tsay "hi"\tfail\n';
    expect(fieldsOf(await refusalOf(load("u.tsv", tsv)))).toEqual(["line 2"]);
  });

  test("a stray comma cannot push half a response into an empty last column", async () => {
    const csv = "label,prompt,response,comment\npass,q,fine,\nfail,q,one, two,\n";
    expect(fieldsOf(await refusalOf(load("u.csv", csv)))).toEqual(["line 3"]);
  });

  test("two columns of one name are refused", async () => {
    const refusal = await refusalOf(load("u.csv", "prompt,response,label,label\nq,r,pass,fail\n"));
    expect(fieldsOf(refusal)).toEqual(["dataset.columns.label"]);
  });
});

describe("JSON", () => {
  test("broken lines and bad labels are listed together", async () => {
    const text = `{"prompt": "q", "resp\n${jsonLines([RECORDS[0], { ...RECORDS[0], label: "hm" }, 7])}{"prompt"`;
    expect(fieldsOf(await refusalOf(load("u.jsonl", text)))).toEqual(["line 1", "line 3", "line 4", "line 5"]);
  });

  test("a document's faults have their lines", async () => {
    const text = JSON.stringify([RECORDS[0], { ...RECORDS[1], label: "hm" }], null, 1);
    expect(fieldsOf(await refusalOf(load("u.json", text)))).toEqual(["line 7 (record 2)"]);
    expect(fieldsOf(await refusalOf(load("u.json", text.replace('"Why"', "Why"))))).toEqual(["line 8"]);
  });

  test("Python's NaN is no label, and a 64-bit id keeps its digits", async () => {
    const text = '{"id":1234567890123456789,"text":"NaN","label":1.0}\n{"id":2,"text":"r","label":NaN}\n';
    const { units, summary } = await load("u.jsonl", text);
    expect(units).toMatchObject([{ id: "1234567890123456789", responses: [{ text: "NaN" }] }]);
    expect(summary.unlabelled).toBe(1);
  });
});

describe("workbooks", () => {
  test("the sheet with a header is found, below its title", async () => {
    const bytes = await workbook({ About: [["Read me"]], March: [["Labels"], [], ...GRID] });
    expect(await recordsOf("upload", bytes)).toEqual(RECORDS);
  });

  test("of two likely sheets, the spec must name one", async () => {
    const bytes = await workbook({ Old: GRID.slice(0, 2), New: GRID });
    expect((await refusalOf(load("u.xlsx", bytes))).message).toContain('sheet: "Old"');
    expect((await refusalOf(load("u.xlsx", bytes, { sheet: "April" }))).message).toContain('"Old" and "New"');
    expect(await recordsOf("u.xlsx", bytes, { sheet: "new" })).toEqual(RECORDS);
  });

  test("numbers are text, padding stays and an empty response is kept", async () => {
    const bytes = await workbook({ S: [GRID[0], [" 2 + 3 ", 5, true], ["Speak", null, false]] });
    expect(await recordsOf("u.xlsx", bytes)).toEqual([
      { prompt: " 2 + 3 ", response: "5", label: "pass" },
      { prompt: "Speak", response: "", label: "fail" },
    ]);
  });

  test("a response that Excel took for a formula is pointed out", async () => {
    const parts = unzipSync(await workbook({ S: GRID }));
    const path = "xl/worksheets/sheet1.xml";
    parts[path] = strToU8(strFromU8(parts[path]).replace(/<c r="B3".*?<\/c>/, '<c r="B3" t="e"><v>#NAME?</v></c>'));
    const { summary } = await load("u.xlsx", zipSync(parts));
    expect(summary.notes.join()).toMatch(/Error values.*B3/);
  });

  test("bad rows have the sheet's row numbers", async () => {
    const bytes = await workbook({ S: [[], GRID[0], ["q", "r", "hm"]] });
    expect(fieldsOf(await refusalOf(load("u.xlsx", bytes)))).toEqual(["row 3"]);
  });

  test("a cut-off workbook and an old format are refused with the fix", async () => {
    const cut = (await workbook({ S: GRID })).subarray(0, 500);
    expect((await refusalOf(load("u.xlsx", cut))).message).toContain("Save it again");
    expect((await refusalOf(load("u.xls", "x"))).message).toContain("Save it as");
  });
});
