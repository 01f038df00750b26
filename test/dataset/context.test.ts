import { expect, test } from "vitest";
import { loadDataset } from "../../lib/dataset/load-dataset.ts";
import { fileOf } from "../support/harness.ts";

const summaryOf = async (rows: object[]) => (await loadDataset([fileOf(rows)], {})).summary;
const row = { query: "Open?", response: "Yes.", label: "pass" };

test("the hash follows the context, and an empty one is none", async () => {
  const files = [[row], [{ ...row, context: "" }], [{ ...row, context: "Open." }], [{ ...row, context: "Shut." }]];
  const [none, empty, open, shut] = await Promise.all(files.map(async (rows) => (await summaryOf(rows)).hash));
  expect(empty).toBe(none);
  expect(new Set([none, open, shut]).size).toBe(3);
});

test("one answer under two contexts is no duplicate", async () => {
  expect((await summaryOf(["Open.", "Shut."].map((context) => ({ ...row, context })))).duplicates).toBe(0);
});

test("summaries of one text share a cluster", async () => {
  const rows = [0, 1, 2, 3, 4, 5].map((i) => ({
    prompt: "Summarise.",
    context: `Text ${i % 2}`,
    response: `S ${i}`,
    label: "pass",
  }));
  expect((await summaryOf(rows)).clusters).toBe(2);
});
