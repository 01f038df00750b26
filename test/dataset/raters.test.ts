import { describe, expect, test } from "vitest";
import { fieldsOf, load, loadRows, refusalOf, single } from "./support.ts";

const labelsOf = ({ rows }) => rows.map(({ labels }) => labels.overall);

describe("a column for each rater", () => {
  const votes = [
    [1, 2, 1],
    [2, 2, 2],
    [0, 1, 0],
    [0, 1, 2],
  ];
  const rows = votes.map(([annotator1, annotator2, annotator3], n) => ({
    prompt: `Question ${n}`,
    response1: "x",
    response2: "y",
    annotator1,
    annotator2,
    annotator3,
  }));
  const labels = { 0: "tie", 1: "a", 2: "b" } as const;

  test("with no settled label, the majority is the label and an even split has none", async () => {
    const dataset = await loadRows(rows, { labels });
    expect(labelsOf(dataset)).toEqual(["a", "b", "tie"]);
    expect(dataset.unlabelled).toMatchObject([{ row: 3, raters: ["tie", "a", "b"] }]);
    expect(dataset.summary).toMatchObject({ axes: ["overall"], raters: ["annotator1", "annotator2", "annotator3"] });
  });

  test("one bad cell is a bad row, and numbers that need a mapping ask for it", async () => {
    const damaged = rows.with(1, { ...rows[1], annotator2: "#REF!" });
    expect(fieldsOf(await refusalOf(loadRows(damaged, { labels })))).toEqual(["line 2"]);
    expect((await refusalOf(loadRows(rows))).message).toContain('labels: { "0": …');
    const initials = [{ prompt: "q", response: "r", rater1: "JK", rater2: "MP" }];
    expect((await loadRows(initials)).summary).toMatchObject({ unlabelled: 1, raters: [] });
  });

  test("a settled label outranks them", async () => {
    const settled = rows.map((row) => ({ ...row, winner: 2 }));
    expect(labelsOf(await loadRows(settled, { labels }))).toEqual(["b", "b", "b", "b"]);
  });

  test("a recorded judge has no vote in the labels that it is scored against", async () => {
    const options = { labels, raters: ["annotator1", "annotator2"], keep: ["annotator2"] };
    expect(fieldsOf(await refusalOf(loadRows(rows, options)))).toEqual(["dataset.raters"]);
  });
});

describe("a row for each rater", () => {
  const lines = ["q,x,yes,r1", "q,x,no,r2", "p,y,no,r3", "p,y,yes,r1", "p,y,no,r2", "o,z,yes,r2"];
  const csv = (rows: string[], last = "annotator") => [`prompt,response,label,${last}`, ...rows].join("\n");

  test("the rows for one unit become its raters' labels, in any order", async () => {
    const { rows, unlabelled, summary } = await load("u.csv", csv(lines));
    expect(rows).toMatchObject([
      { prompt: "p", row: 3, labels: { overall: "fail" }, raters: ["pass", "fail", "fail"] },
      { prompt: "o", row: 5, labels: { overall: "pass" }, raters: [null, "pass", null] },
    ]);
    expect(unlabelled).toMatchObject([{ prompt: "q", raters: ["pass", "fail", null] }]);
    expect(summary).toMatchObject({ raters: ["r1", "r2", "r3"], duplicates: 0 });
    expect((await load("u.csv", csv(lines.toReversed()))).summary.hash).toBe(summary.hash);
  });

  test("the spec can name the rater's column, or say that there is none", async () => {
    expect((await load("u.csv", csv(lines, "who"), { columns: { rater: "who" } })).summary.units).toBe(2);
    expect((await load("u.csv", csv(lines), { columns: { rater: "" } })).summary.units).toBe(6);
  });

  test("raters who share no unit, and one rater's duplicates, change nothing", async () => {
    const { summary } = await load("u.csv", csv(["q,x,yes,r1", "q,x,no,r1", "p,y,no,r2"]));
    expect(summary).toMatchObject({ units: 3, duplicates: 1, raters: [], kept: ["annotator"] });
  });
});

test("a list in a label's cell holds a label from each rater", async () => {
  const cells = [[1], [0, 1, 0], '["yes", "yes"]', [1, 0], []];
  const dataset = await loadRows(cells.map((label, n) => single(n, { label })));
  expect([labelsOf(dataset), dataset.summary.unlabelled]).toEqual([["pass", "fail", "pass"], 2]);
});
