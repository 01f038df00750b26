import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { verifyBundle } from "../../lib/bundle/verify-bundle.ts";
import { fileOf, judge, pairs, singles, specFor, startHarness } from "../support/harness.ts";
import { confirm, numbersIn, watched } from "../support/holdout.ts";

const HOLDOUT = { holdout: 0.4 };
const everyThird = (unit: number) => unit % 3 === 0;

test("nothing that is made from an open run shows a held-out unit", async () => {
  const j = watched(judge(everyThird));
  const translator = watched({ answer: ({ body }) => `${body.messages.at(-1)?.content} (translated)` });
  await using h = await startHarness({ j, translator });
  const rows = pairs(60);
  const spec = { ...HOLDOUT, judges: [{ name: "j", deployment: "j" }] };
  const { id, dataset } = await h.run(rows, spec);
  const open = new Set(j.units);
  expect([open.size, dataset.part?.other.units]).toEqual([dataset.units, 60 - dataset.units]);

  for (const control of [
    { kind: "repeat" as const },
    { kind: "translation" as const, translator: { deployment: "translator" }, language: "English" },
  ]) {
    expect((await h.client.waitForRun((await h.client.startControl(id, { control })).id)).status).toBe("completed");
  }
  await h.client.waitForCheck(await h.client.freeze({ name: "watch", run: id, judge: "j" }));
  const bundle = await h.client.exportRun(id);
  expect(verifyBundle(bundle)).toMatchObject({ verified: true, units: open.size });

  // The first row of this file is a held-out one.
  const heldFirst = rows.toSorted(
    (one, other) => Number(open.has(+one.id.slice(1))) - Number(open.has(+other.id.slice(1))),
  );
  const reordered = await h.client.uploadDataset([fileOf(heldFirst)]);
  const formats = ["html", "csv", "json", "markdown", "junit"] as const;
  const shown = [
    ...(await Promise.all(formats.map((format) => h.client.renderedReport(id, format)))),
    ...Object.values(unzipSync(bundle)),
    JSON.stringify(await h.client.drawSpotCheck("watch")),
    JSON.stringify(await h.client.firstRequests(specFor(reordered.id, ["j"], HOLDOUT))),
  ].flatMap((content) => numbersIn(Buffer.from(content).toString()));
  expect(new Set([...shown, ...j.units, ...translator.units])).toEqual(open);
});

test("an open run qualifies no judge, and its confirmation does", async () => {
  const j = watched(judge());
  await using h = await startHarness({ j });
  const files = [fileOf(singles(150))];
  const { dataset: _, ...spec } = specFor("", ["j"], HOLDOUT);
  const isOpen = async (more = {}, sent = files) =>
    (await h.client.gateOnFiles({ spec: { ...spec, ...more }, judge: "j" }, sent)).open;

  const open = await h.run(singles(150), HOLDOUT);
  expect([open.outcome, open.judges[0].verdict]).toEqual(["measured", "UNCONFIRMED"]);
  expect(open.headline).toMatch(/^No judge is qualified yet/);
  expect(open.nextSteps[0]).toContain(`judgeproof confirm ${open.id} j`);
  expect(Buffer.from(await h.client.renderedReport(open.id, "junit")).toString()).toContain('failures="1"');
  expect(Buffer.from(await h.client.renderedReport(open.id, "html")).toString()).not.toContain("of a qualification");
  await expect(h.client.qualifiedRequest(open.id, "j")).rejects.toThrow(/UNCONFIRMED/);
  expect([await isOpen(), await isOpen({}, []), await isOpen({ holdout: undefined })]).toEqual([false, false, false]);
  const seenOpen = new Set(j.units.splice(0));

  const confirmed = await confirm(h, open.id);
  expect(confirmed).toMatchObject({ purpose: { kind: "qualification" }, outcome: "pass" });
  expect(confirmed.headline).toBe("j passes the bar of 80% on the holdout.");
  expect(j.units.filter((unit) => seenOpen.has(unit))).toEqual([]);
  expect((await h.client.runs()).map(({ part }) => part)).toEqual(["holdout", "open"]);
  expect(j.units.length + seenOpen.size).toBe(150);
  expect([await isOpen(), await isOpen({}, [])]).toEqual([true, true]);
  expect([await isOpen({ holdout: undefined }), await isOpen({ holdout: 0.6 })]).toEqual([false, false]);
  expect((await h.client.qualifiedRequest(confirmed.id, "j")).run).toBe(confirmed.id);
  expect(verifyBundle(await h.client.exportRun(confirmed.id)).verified).toBe(true);

  // Only a monitor of the holdout keeps the PASS from lapsing.
  await h.client.waitForCheck(await h.client.freeze({ name: "watch", run: confirmed.id, judge: "j" }));
  h.clock.aheadMs = 30 * 86_400_000;
  await h.client.waitForCheck(await h.client.startCheck("watch"));
  h.clock.aheadMs = 40 * 86_400_000;
  expect(await isOpen()).toBe(true);

  h.simulator.deployments.j = judge((unit) => unit % 2 === 0);
  expect((await h.run(singles(150), HOLDOUT)).judges[0].verdict).toBe("FAIL");
  expect(await isOpen()).toBe(false);
});

test("tries on the holdout are counted apart from those on the open units", async () => {
  await using h = await startHarness({ j: judge(everyThird), b: judge(), c: judge(), d: judge() });
  const open = await h.run(singles(60), HOLDOUT);
  expect(open.judges[0].tries).toBe(4);

  const first = await confirm(h, open.id);
  expect([first.judges[0].tries, first.warnings.map(({ code }) => code)]).toEqual([1, []]);
  expect(first.nextSteps.join()).not.toContain("disagreements");
  const again = await confirm(h, open.id, ["j", "b"]);
  expect(again.judges.map(({ tries }) => tries)).toEqual([3, 2]);
  expect(again.headline).toContain("on a holdout that was seen before");
  expect(again.warnings[0].message).toContain(`run ${first.id} showed all of its ${first.dataset.units} units`);
  expect(verifyBundle(await h.client.exportRun(again.id)).verified).toBe(true);
});

test.each([
  ["with no holdout", {}],
  ["with a smaller holdout", { holdout: 0.3 }],
])("an earlier run %s counts against the holdout, even once it is deleted", async (_, earlier) => {
  const [j, b] = [watched(judge()), judge()];
  await using h = await startHarness({ j, b, c: b });
  const before = await h.run(singles(100), earlier);
  const shown = new Set(j.units.splice(0));
  await h.client.delete("run", before.id);

  const spec = { ...HOLDOUT, judges: [{ name: "j", deployment: "j" }] };
  const open = await h.run(singles(100), spec);
  j.units.length = 0;
  const plan = await h.client.plan(specFor(open.dataset.part?.of ?? "", ["j"], HOLDOUT));
  const { judges, warnings, labelChanges, dataset } = await confirm(h, open.id);
  const seen = j.units.filter((unit) => shown.has(unit)).length;
  const sentence = `run ${before.id} showed ${seen === dataset.units ? "all" : seen} of its ${dataset.units} units`;
  expect([judges[0].tries, labelChanges, open.labelChanges]).toEqual([3, null, null]);
  expect(warnings[0].message).toContain(sentence);
  expect(plan.holdout?.finding).toContain(sentence);
});

test("reuse and the list of changed labels keep to the open units", async () => {
  const j = watched(judge());
  await using h = await startHarness({ j });
  const whole = await h.run(singles(40));
  j.units.length = 0;
  const flipped = singles(40).map((row) => ({ ...row, label: row.label === "pass" ? "fail" : "pass" }));
  const open = await h.run(flipped, HOLDOUT, { reuse: whole.id });
  expect([j.units, open.judges[0].calls.reused]).toEqual([[], open.dataset.units]);

  await confirm(h, open.id);
  const changed = open.labelChanges?.labels.map(({ unit }) => Number(unit.slice(1))) ?? [];
  expect([...changed, ...j.units].sort((one, other) => one - other)).toEqual([...Array(40).keys()]);
});

test("a bar that follows the ceiling is measured again on the holdout, and the gate reads it", async () => {
  await using h = await startHarness({ j: judge(), author: judge() });
  const spec = {
    ...HOLDOUT,
    bar: { ofCeiling: 0.8 },
    reference: { name: "author", deployment: "author" },
    judges: [{ name: "j", deployment: "j" }],
  };
  const open = await h.run(pairs(100), spec);
  const confirmed = await confirm(h, open.id);
  expect(confirmed.ceiling?.agreement?.n).toBe(100 - open.dataset.units);
  expect((await h.client.gate({ spec: specFor(open.dataset.part?.of ?? "", [], spec), judge: "j" })).open).toBe(true);
});

test("a panel is confirmed with its members, and no other judge is asked", async () => {
  const other = watched(judge());
  await using h = await startHarness({ j: judge(everyThird), b: judge(), c: judge(), other });
  const members = ["j", "b", "c", "other"].map((name) => ({ name, deployment: name }));
  const spec = { ...HOLDOUT, judges: [...members, { name: "three", vote: ["j", "b", "c"] }] };
  const open = await h.run(singles(100), spec);
  const isOpen = async () =>
    (await h.client.gate({ spec: specFor(open.dataset.part?.of ?? "", [], spec), judge: "three" })).open;
  expect(await isOpen()).toBe(false);

  const { judges } = await confirm(h, open.id, ["three"]);
  expect(judges.map(({ name }) => name)).toEqual(["three", "j", "b", "c"]);
  expect([await isOpen(), other.units.length]).toEqual([true, open.dataset.units]);
});

test("the plan says which part is too small, and counts the calls of the open units", async () => {
  await using h = await startHarness({ j: judge() });
  const { id } = await h.client.uploadDataset([fileOf(pairs(400))]);
  const planWith = (holdout: number) => h.client.plan(specFor(id, ["j"], { holdout }));
  const [small, even, large] = [await planWith(0.1), await planWith(0.4), await planWith(0.9)];
  expect([small, even, large].map(({ holdout }) => [holdout?.isLargeEnough, holdout?.finding.split(".")[0]])).toEqual([
    [false, "The holdout is too small"],
    [true, "Both parts are large enough"],
    [false, "The open part is too small"],
  ]);
  expect(even.total.calls).toBe(2 * (400 - (even.holdout?.units ?? 0)));
});

test("what cannot be split or confirmed is refused with the cause", async () => {
  await using h = await startHarness({ j: judge(), mute: { answer: () => "No comment." } });
  const oneCluster = singles(20).map((row) => ({ ...row, cluster: "all" }));
  await expect(h.start(oneCluster, HOLDOUT)).rejects.toThrow("cannot be split");
  await expect(confirm(h, (await h.run(singles(20))).id)).rejects.toThrow("Add `holdout: 0.4`");
  const open = await h.run(singles(20), HOLDOUT);
  await expect(confirm(h, open.id, ["mute"])).rejects.toThrow("no result for mute");
  await expect(confirm(h, (await confirm(h, open.id)).id)).rejects.toThrow("judged the holdout");
  await expect(h.client.firstRequests(specFor(open.dataset.part?.other.id ?? "", ["j"]))).rejects.toThrow("not shown");
});

test("a dataset's parts are not listed, and are deleted with it", async () => {
  await using h = await startHarness({ j: judge() });
  const { id, dataset } = await h.run(singles(20), HOLDOUT);
  const { of = "", other } = dataset.part ?? {};
  expect((await h.client.datasets()).map((listed) => listed.id)).toEqual([of]);
  await expect(h.client.delete("dataset", of)).rejects.toThrow(`Run ${id} uses`);
  await expect(h.client.delete("dataset", other?.id ?? "")).rejects.toThrow("is deleted with it");
  await h.client.delete("run", id);
  await h.client.delete("dataset", of);
  expect(await h.host.store.records.list("datasets", { limit: 10 })).toEqual([]);
});
