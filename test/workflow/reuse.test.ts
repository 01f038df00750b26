import fc from "fast-check";
import { expect, test } from "vitest";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import {
  errorResponse,
  fileOf,
  judge,
  pairs,
  singles,
  specFor,
  startHarness,
  unitIn,
  verdictOn,
} from "../support/harness.ts";

const flip = (row) => ({ ...row, winner: row.winner === "a" ? "b" : "a" });
const mirror = (row) => ({ ...flip(row), response_a: row.response_b, response_b: row.response_a });

test("six corrected labels cost no call, and the report says what they did", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit < 24), other: judge((unit) => unit === 0) });
  const first = await harness.run(pairs(150));
  const corrected = pairs(150).map((row, i) => (i < 6 ? flip(row) : row));
  const report = await harness.run(corrected, {}, { reuse: first.id });

  expect(["d", "other"].map((name) => harness.simulator.traffic(name).requests)).toEqual([301, 301]);
  expect(report.judges[0]).toMatchObject({ verdict: "PASS", agreement: { hits: 132 }, calls: { reused: 300 } });
  expect(report.labelChanges).toMatchObject({
    since: first.id,
    count: 6,
    judges: [
      { judge: "d", toward: 6, away: 0, before: { hits: 126, n: 150 }, verdictBefore: "UNDERPOWERED" },
      { judge: "other", toward: 1, away: 5, before: { hits: 149 }, verdictBefore: "PASS" },
    ],
  });
  expect(report.labelChanges?.labels).toContainEqual({ unit: "u1", row: 2, axis: "overall", before: "b", after: "a" });
  expect(report.headline).toContain("That depends on 6 changed labels: on the earlier labels, d would not pass.");

  const sides = { before: { run: first.id, judge: "d" }, after: { run: report.id, judge: "d" } };
  expect(await harness.client.compare(sides)).toMatchObject({ n: 144, labelChanges: { count: 6 } });
  expect(verifyBundle(await harness.client.exportRun(report.id)).verified).toBe(true);
});

test("labels that changed are reported without --reuse too, even once the first run and its dataset are gone", async () => {
  await using harness = await startHarness({ d: judge() });
  const first = await harness.start(pairs(40));
  await harness.client.waitForRun(first.id);
  await harness.client.delete("run", first.id);
  await harness.client.delete("dataset", first.dataset);
  const report = await harness.run([flip(pairs(40)[0]), ...pairs(37).slice(1)], { name: "renamed" });
  expect(report.labelChanges).toMatchObject({ since: first.id, count: 1, dropped: 3 });
  expect(harness.simulator.traffic("d").answered).toBe(81 + 75);
});

test("however rows are reordered, renamed, mirrored, dropped or added, only the new ones are asked", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit % 7 === 0) });
  const { client, simulator } = harness;
  const first = await harness.run(pairs(30));
  const edits = fc.tuple(fc.shuffledSubarray([...Array(40).keys()], { minLength: 10 }), fc.uniqueArray(fc.nat(39)));
  const property = fc.asyncProperty(edits, async ([kept, mirrored]) => {
    const rows = kept.map((i, place) => ({
      ...(mirrored.includes(i) ? mirror(pairs(40)[i]) : pairs(40)[i]),
      id: `r${place}`,
    }));
    const added = kept.filter((i) => i >= 30).length;
    const spec = specFor((await client.uploadDataset([fileOf(rows)])).id, [], {
      judges: [{ name: "renamed", deployment: "d" }],
    });
    const before = simulator.traffic("d").answered;
    expect((await client.plan(spec, { reuse: first.id })).total).toMatchObject({
      calls: 2 * added,
      reused: 2 * (kept.length - added),
    });
    const report = await harness.reportOn(await client.startRun({ spec, reuse: first.id }));
    // Where anything is asked, the deployment is probed first.
    expect(simulator.traffic("d").answered - before).toBe(added > 0 ? 2 * added + 1 : 0);
    expect(report.judges[0].agreement?.hits).toBe(kept.filter((i) => i % 7 !== 0).length);
    expect(report.labelChanges?.count ?? 0).toBe(0);
  });
  await fc.assert(property, { seed: 10, numRuns: 10 });
});

test.each([
  ["rubric", { rubric: "Another question?" }, {}],
  ["temperature", { judges: [{ name: "d", deployment: "d", parameters: { temperature: 1 } }] }, {}],
  ["reference answer", {}, { reference: "Another answer." }],
])("nothing is reused once the %s differs", async (_, spec, cells) => {
  await using harness = await startHarness({ d: judge() });
  const rows = singles(20).map((row) => ({ ...row, reference: "The answer." }));
  const first = await harness.run(rows);
  await harness.run(
    rows.map((row) => ({ ...row, ...cells })),
    spec,
    { reuse: first.id },
  );
  expect(harness.simulator.traffic("d").answered).toBe(2 * 21);
});

test("a deployment of the same name on another endpoint is another judge", async () => {
  await using harness = await startHarness({ d: judge() });
  const first = await harness.run(pairs(20));
  harness.settings.AZURE_OPENAI_ENDPOINT = harness.simulator.url.replace("127.0.0.1", "localhost");
  expect((await harness.run(pairs(20), {}, { reuse: first.id })).judges[0].calls.reused).toBe(0);
});

test("a transport miss is asked again, a parse miss is not, and the new run outlives the old", async () => {
  let isDown = true;
  const answer = ({ prompt }) =>
    unitIn(prompt) === 1 ? "Hard to say." : isDown && unitIn(prompt) === 2 ? errorResponse(403) : verdictOn(prompt);
  await using harness = await startHarness({ d: { answer } });
  const first = await harness.run(pairs(100));
  isDown = false;
  const second = await harness.run(pairs(100), {}, { reuse: first.id });
  expect(second.judges[0].calls).toMatchObject({ reused: 198, transportMisses: 0, parseMisses: 2 });
  await harness.client.delete("run", first.id);
  expect((await harness.run(pairs(100), {}, { reuse: second.id })).judges[0].calls.reused).toBe(200);
});

test("a run that is missing, or is no qualification, is refused before any call", async () => {
  await using harness = await startHarness({ d: judge() });
  const { id } = await harness.run(pairs(10));
  const repeat = await harness.reportOn(await harness.client.startControl(id, { control: { kind: "repeat" } }));
  for (const reuse of ["absent", repeat.id]) {
    await expect(harness.start(pairs(10), {}, { reuse })).rejects.toMatchObject({
      status: 400,
      problems: [{ field: "reuse" }],
    });
  }
  expect(harness.simulator.traffic("d").requests).toBe(2 * 21);
});
