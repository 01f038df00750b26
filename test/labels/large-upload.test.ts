import { expect, test } from "vitest";
import { MB } from "../../lib/base/limits.ts";
import { uploadDataset } from "../../lib/labels/labelled-dataset.ts";
import { jsonLines, single } from "../dataset/support.ts";
import { startHarness } from "../support/harness.ts";

test("a large file is freed once it is read, and is still stored once", async () => {
  await using harness = await startHarness({});
  const upload = async (response: string) => {
    const bytes = new TextEncoder().encode(jsonLines([single(1, { response }), single(2)]));
    const { id, summary } = await uploadDataset(harness.host, [{ name: "u.jsonl", bytes }], {});
    return { id, units: summary.units, bytesHeld: bytes.length };
  };
  const first = await upload("x".repeat(16 * MB));
  expect(first).toMatchObject({ units: 2, bytesHeld: 0 });
  const bytes = Buffer.from(jsonLines([single(1, { response: "x".repeat(16 * MB) }), single(2)]));
  expect((await harness.client.uploadDataset([{ name: "u.jsonl", bytes }])).id).toBe(first.id);
  expect((await upload("y".repeat(16 * MB))).id).not.toBe(first.id);
});
