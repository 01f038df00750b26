import { expect, test } from "vitest";
import { lengthBucket } from "../../lib/analysis/scoring/traits.ts";
import { labelled, unitsOf } from "../support/evidence.ts";
import { judgeOf } from "./support.ts";

test.each([
  ["train ", 49, 0],
  ["train ", 50, 1],
  ["train ", 151, 2],
  ["火车", 49, 0],
  ["火车", 100, 1],
  ["でんしゃ", 100, 2],
  ["รถไฟ", 100, 1],
])("%s written %d times is in length bucket %d", (word, times, bucket) => {
  expect(lengthBucket({ responses: [{ text: word.repeat(times) }] })).toBe(bucket);
});

test("a judge that passes only long answers in Chinese is found to reward length", () => {
  const isLong = (row: number) => row % 2 === 0;
  const units = unitsOf(labelled({ pass: 60, fail: 60 }), (row) => ({
    responses: [{ text: `${"火车九点出发。".repeat(isLong(row) ? 70 : 2)}${row}` }],
  }));
  const { battery } = judgeOf(units, ({ row }) => (isLong(row) ? "pass" : "fail"));
  expect(JSON.stringify(battery)).toContain("It rewards length");
});
