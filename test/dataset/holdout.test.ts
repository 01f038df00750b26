import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { DatasetOptions } from "../../lib/dataset/dataset.ts";
import { splitUnits } from "../../lib/dataset/holdout.ts";
import { loadDataset } from "../../lib/dataset/load-dataset.ts";
import { fileOf, singles } from "../support/harness.ts";

/** The responses of the held-out rows, which these tests use as the rows' names. */
async function heldOut(rows: object[], share = 0.4, options: DatasetOptions = {}) {
  const { units, summary } = await loadDataset([fileOf(rows)], options);
  const { open, holdout } = splitUnits(units, summary, share);
  expect(open.length + holdout.length).toBe(rows.length);
  return new Set(holdout.map(({ responses }) => responses[0].text));
}

test("the split is a fixed hash, so that no release moves a unit", async () => {
  const sha = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 12);
  const isHeld = (key: string) => Number.parseInt(sha(`holdout ${key}`), 16) < 0.4 * 2 ** 48;
  const rows = singles(500).map((row, i) => ({ ...row, cluster: i < 250 ? `c${i % 50}` : "" }));
  const expected = rows.filter(({ cluster, prompt }) =>
    isHeld(cluster ? `cluster ${cluster}` : `topic ${sha(prompt.toLowerCase())}`),
  );
  expect(await heldOut(rows)).toEqual(new Set(expected.map(({ response }) => response)));
  expect(expected.length / 500).toBeCloseTo(0.4, 0.8);
});

test("added rows, corrected labels, new ids and another order move no unit across", async () => {
  const prompts = fc.array(fc.nat(30), { minLength: 4, maxLength: 60 });
  await fc.assert(
    fc.asyncProperty(prompts, prompts, async (first, added) => {
      const rows = [100, 101, ...first, ...added].map((prompt, i) => ({ prompt: `Q${prompt}`, response: `R${i}` }));
      const before = rows.slice(0, first.length + 2).map((row, i) => ({ ...row, id: `a${i}`, label: "pass" }));
      const after = rows.map((row, i) => ({ ...row, id: `b${i}`, label: "fail" })).reverse();
      const [then, now] = [await heldOut(before), await heldOut(after)];
      for (const { response } of before) expect(now.has(response)).toBe(then.has(response));
      for (const { prompt, response } of rows) {
        expect(now.has(response)).toBe(now.has(rows.find((row) => row.prompt === prompt)?.response ?? ""));
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a conversation's later turns follow it, by their id", async () => {
  const turns = (count: number) =>
    singles(60 * count).map((row, i) => ({ ...row, id: `talk${i % 60}`, label: "pass" }));
  const [two, four] = [await heldOut(turns(2)), await heldOut(turns(4))];
  expect(four.size).toBe(2 * two.size);
  expect([...two].filter((name) => !four.has(name))).toEqual([]);
  expect(two.size).toBeGreaterThan(30);
});

test("copies of a unit never straddle the split, even when the file puts them in different clusters", async () => {
  const rows = singles(80).map((row, i) => ({ ...row, cluster: `c${i}` }));
  const copies = rows.map((row, i) => ({ ...row, response: ` ${row.response.toLowerCase()}`, cluster: `d${i}` }));
  const [alone, held] = [await heldOut(rows), await heldOut([...rows, ...copies])];
  expect(held.size).toBeGreaterThan(0);
  for (const [i, { response }] of rows.entries()) {
    expect(held.has(response)).toBe(held.has(copies[i].response));
    // A unit that was open may have been seen, so a copy never moves it into the holdout.
    if (held.has(response)) expect(alone).toContain(response);
  }
});

test("rows that are declared independent are split one by one, though they share a prompt", async () => {
  const rows = singles(200).map((row, i) => ({ ...row, prompt: `Task ${i % 2}` }));
  const { size } = await heldOut(rows, 0.4, { columns: { cluster: "" } });
  expect(size).toBeGreaterThan(60);
  expect(size).toBeLessThan(100);
});

test("a larger share keeps every unit that a smaller one held out", async () => {
  const [small, large] = [await heldOut(singles(200), 0.3), await heldOut(singles(200), 0.5)];
  expect([...small].filter((name) => !large.has(name))).toEqual([]);
  expect(large.size).toBeGreaterThan(small.size);
});
