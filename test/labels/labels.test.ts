import fc from "fast-check";
import { expect, test } from "vitest";
import { loadDataset } from "../../lib/dataset/load-dataset.ts";
import { allUnits } from "../../lib/dataset/stored.ts";
import { changesSince, labelledSetOf } from "../../lib/labels/labelled-sets.ts";
import { labelsAt, labelsIn } from "../../lib/labels/labels.ts";
import { fileOf, judge, pairs, specFor, startHarness } from "../support/harness.ts";

test("a dataset keeps its unlabelled rows and other columns, and stores no label with a unit", async () => {
  await using harness = await startHarness({ d: judge() });
  const rows = pairs(12).map((row, i) => ({ ...row, winner: i < 10 ? row.winner : "", ticket: `T-${i}` }));
  const dataset = await harness.client.uploadDataset([fileOf([...rows, { id: "A note below the table" }])]);
  expect(dataset).toMatchObject({ size: 12, summary: { units: 10, unlabelled: 3, kept: ["ticket"] } });
  const stored = await allUnits(harness.host.store, dataset);
  expect(stored.map(({ kept }) => kept?.ticket).sort()).toEqual(rows.map(({ ticket }) => ticket).sort());
  expect(JSON.stringify(stored)).not.toMatch(/label|winner/);

  await harness.reportOn(await harness.client.startRun({ spec: specFor(dataset.id, ["d"]) }));
  expect(harness.simulator.traffic("d").answered).toBe(21);
});

test("a row with no label changes nothing about the labelled ones, even if it repeats one", async () => {
  const alone = await loadDataset([fileOf(pairs(5))], {});
  const { summary, units, unlabelled } = await loadDataset([fileOf([...pairs(5), { ...pairs(5)[0], winner: "" }])], {});
  expect([summary.hash, units]).toEqual([alone.summary.hash, alone.units]);
  expect(unlabelled.map(({ id }) => id)).toEqual(["u0~1"]);
});

test("labels come back as they went in, by rater, axis and order", () => {
  const label = fc.constantFrom("a" as const, "b" as const, "tie" as const);
  const byAxis = fc.dictionary(fc.constantFrom("overall", "constructor"), label, { noNullPrototype: true });
  const raters = fc.array(fc.option(label), { minLength: 2, maxLength: 2 });
  const swappedLabels = byAxis.filter((labels) => Object.keys(labels).length > 0);
  const unit = fc.record(
    { labels: byAxis, raters, swappedLabels },
    { requiredKeys: ["labels", "raters"], noNullPrototype: true },
  );
  const property = fc.property(fc.array(unit), (units) => {
    const labels = labelsIn(units, { axes: ["overall", "constructor"], raters: ["r1", "r2"] });
    expect(units.map((_, index) => labelsAt(labels, index))).toEqual(units);
  });
  fc.assert(property, { seed: 4 });
});

test("among copies of a unit, only the label that really changed is a change", async () => {
  const load = (...winners: string[]) =>
    loadDataset([fileOf(winners.map((winner) => ({ ...pairs(1)[0], winner })))], {});
  const [before, after] = [await load("a", "b", "b"), await load("b", "tie", "a")];
  const { changes } = changesSince(labelledSetOf(before.summary, before.units), after.units, ["overall"]);
  expect(changes).toMatchObject([{ before: "b", after: "tie" }]);
});
