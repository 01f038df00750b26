import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { LIMITS } from "../../lib/base/limits.ts";
import { load } from "./support.ts";

const SCRIPT = fileURLToPath(new URL("oversized.ts", import.meta.url));

test.each([
  ["huge file", "over 128 MB"],
  ["too many CSV rows", "200,000 rows"],
  ["too many JSON lines", "200,000 rows"],
  ["endless CSV row", "separators"],
  ["deep JSON", "nesting"],
  ["deep JSON behind a comment", "nesting"],
  ["deep JSON in a cell", "nesting"],
  ["wide JSON", "values"],
  ["inflating workbook", "inflates"],
  ["workbook that understates its size", "inflates"],
  ["workbook with one far cell", "cells"],
  ["workbook that repeats a string", "characters"],
  ["huge spec", "over 1 MB"],
  ["alias bomb", "aliases"],
  ["deep spec", "nested"],
  ["wide spec", "too many values"],
])("%s is refused under a cap on memory and time", async (name, cause) => {
  const args = ["--max-old-space-size=256", "--import", "tsx", SCRIPT, name];
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 50_000 });
  const { megabytes, ...refusal } = JSON.parse(stdout);
  expect(refusal).toEqual({ kind: "too-large", message: expect.stringContaining(cause) });
  // Buffers lie outside the capped heap.
  expect(megabytes).toBeLessThan(600);
});

test("a dataset at the limit of units loads", async () => {
  const rows = Array.from({ length: LIMITS.units }, (_, n) => `${n},r,yes\n`);
  expect((await load("u.csv", `prompt,response,label\n${rows.join("")}`)).summary.units).toBe(LIMITS.units);
});
