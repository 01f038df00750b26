import { unzipSync } from "fflate";
import { expect, test, vi } from "vitest";
import { secretsIn } from "../../lib/base/settings.ts";
import { exportRun } from "../../lib/bundle/export-run.ts";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { writeZip, zipEntry } from "../../lib/bundle/write-zip.ts";
import { judgmentLog } from "../../lib/judging/judgments.ts";
import { loadEvidence } from "../../lib/run/load-evidence.ts";
import { runsIn } from "../../lib/run/run.ts";
import { encode } from "../../lib/store/format.ts";
import { errorResponse, judge, MODEL_KEY, pairs, startHarness } from "../support/harness.ts";
import { allText, exported, filesOf } from "./support.ts";

test("the thread gives the bundle that this one would, and none of its work is done here", async () => {
  await using harness = await startHarness({ steady: judge() });
  const { store, settings } = harness.host;
  const { id } = await harness.run(pairs(20));
  const evidence = await loadEvidence(store, await runsIn(store).get(id));
  const expected = filesOf(await exported(evidence, { secrets: secretsIn(settings) }));
  using stringify = vi.spyOn(JSON, "stringify");
  expect(filesOf(await harness.client.exportRun(id))).toEqual(expected);
  expect(stringify.mock.calls.filter(([value]) => value?.outcome?.kind === "verdict")).toEqual([]);
});

test("a bundle verifies and holds no error's text, whether its report was cached or not", async () => {
  const { answer } = judge();
  const refused = errorResponse(400, { code: "content_filter", message: "Tenant 72f988bf is refused." });
  await using harness = await startHarness({
    d: { answer: (request) => (request.count === 9 ? refused : answer(request)) },
  });
  const report = await harness.run(pairs(600));
  expect(JSON.stringify(report)).toContain("Tenant");
  const zip = await harness.client.exportRun(report.id);
  expect(allText(zip)).not.toContain("Tenant");
  expect(verifyBundle(zip)).toMatchObject({ verified: true, reworded: [], judgments: 1200 });
  const { store } = harness.host;
  const cached = await store.blobs.get(`runs/${report.id}/report.json`);
  await store.blobs.put(`runs/${report.id}/report.json`, "");
  expect(await harness.client.exportRun(report.id)).toEqual(zip);

  // An answer that arrives after the report was cached takes the place of the miss.
  await store.blobs.put(`runs/${report.id}/report.json`, cached);
  const run = await runsIn(store).get(report.id);
  const [{ judgments }] = (await loadEvidence(store, run)).judges;
  const { unit, order } = judgments.find(({ outcome }) => outcome.kind !== "verdict");
  const answered = judgments.find(({ outcome }) => outcome.kind === "verdict");
  const late = { ...answered, unit, order, at: new Date().toISOString() };
  await store.logs.add(judgmentLog(run.id, run.judges[0].key), "late", encode({ judgments: [late] }));
  expect(verifyBundle(await harness.client.exportRun(run.id)).verified).toBe(true);
});

test("a refusal, and a failure of storage, reach the caller, and the next export still runs", async () => {
  await using harness = await startHarness({ steady: judge() });
  const { store } = harness.host;
  const { id } = await harness.run(pairs(20).map((row) => ({ ...row, prompt: `${row.prompt} ${MODEL_KEY}` })));
  const run = await runsIn(store).get(id);
  async function* scan() {
    yield await Promise.reject<string[]>(new Error("Storage is down."));
  }
  const broken = { ...store, logs: { ...store.logs, scan } };
  const [failed, refused, done] = await Promise.allSettled([
    exportRun(broken, run, { banned: [], secrets: [] }),
    exportRun(store, run, { banned: [], secrets: [MODEL_KEY] }),
    exportRun(store, run, { banned: [], secrets: [] }),
  ]);
  expect(failed.reason.message).toBe("Storage is down.");
  expect(refused.reason).toMatchObject({ name: "Refusal", kind: "invalid", problems: { length: 10 } });
  expect(done.status).toBe("fulfilled");
});

test.each([0, 3])(
  "a zip of level %i opens in another library, and states each file's size before it",
  async (level) => {
    const files = { "a.txt": Buffer.from("123456789"), "b/empty": Buffer.alloc(0), c: Buffer.alloc(200_000, "é") };
    const zip = Buffer.from(await writeZip(Object.entries(files).map(([path, bytes]) => zipEntry(path, bytes, level))));
    const opened = Object.entries(unzipSync(zip)).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]);
    expect(opened).toEqual(Object.entries(files).map(([path, bytes]) => [path, bytes.toString()]));
    // The published check value of CRC-32 is that of these nine digits.
    expect([zip.readUInt32LE(14), zip.readUInt32LE(22)]).toEqual([0xcbf43926, 9]);
  },
);
