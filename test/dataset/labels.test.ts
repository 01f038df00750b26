import { describe, expect, test } from "vitest";
import type { DatasetOptions } from "../../lib/dataset/dataset.ts";
import { refuseIfUnlabelled } from "../../lib/dataset/dataset.ts";
import { usualLabel } from "../../lib/dataset/label-spellings.ts";
import { fieldsOf, loadRows, pair, refusalOf, single } from "./support.ts";

const pairs = (winners: unknown[], extra = {}) => winners.map((winner, n) => pair(n, { winner, ...extra }));
const singles = (labels: unknown[]) => labels.map((label, n) => single(n, { label }));
const labelsOf = async (rows: unknown[], options?: DatasetOptions) =>
  (await loadRows(rows, options)).rows.map(({ labels }) => labels.overall);

test.each([
  ["pairwise", "a", [" A ", "Left", "1", "1.0", "model_a", "Output (a)", "Response 1", "A>B", "[[A]]", "A is better"]],
  ["pairwise", "b", ["b", "RIGHT", "2", "model-b", "B>A", "A<B", "\u200bB", "Ｂ"]],
  ["pairwise", "tie", ["Tie", "same", "tie (bothbad)", "both_bad", "A=B"]],
  ["pairwise", undefined, ["", "0", "-1", "3", "ab", "a/b", "a?", "not a", "pass", "constructor"]],
  ["passfail", "pass", ["PASS ", "Yes", "yes.", "TRUE", "1", "correct", "✔️"]],
  ["passfail", "fail", ["Fail", "no", "false", "0", "0.0", "incorrect", "unacceptable"]],
  ["passfail", undefined, ["not correct", "2", "-1", "0.5", "safe", "a"]],
  ["score", 3.5, ["3.5", " 3,5", "3.50", "35e-1"]],
  ["score", undefined, ["", "1,000", "4/5", "Infinity", "1e999", "0x10", "NaN"]],
] as const)("%s cells read as %s", (kind, label, cells) => {
  expect(cells.map((cell) => usualLabel(cell, kind))).toEqual(cells.map(() => label));
});

describe("numbers are never guessed", () => {
  test("1 and 2 name the sides", async () => {
    expect(await labelsOf(pairs([1, "2.0", "tie"]))).toEqual(["a", "b", "tie"]);
  });

  test.each([[[0, 1]], [[0, 1, 2]], [[1, 1]], [[1, 2, 3]], [[-1, 1]]])("winners %j need a mapping", async (winners) => {
    const refusal = await refusalOf(loadRows(pairs(winners)));
    expect(refusal.problems).toHaveLength(winners.length);
    expect(refusal.message).toMatch(/dataset:\n.*\n +labels: \{.*"1": …/);
  });

  test("a weighted preference is a under 1.5, and b over it", async () => {
    expect(await labelsOf(pairs([1.000002, 1.97, 1.49, 1.5, 2]))).toEqual(["a", "b", "a", "tie", "b"]);
    expect((await refusalOf(loadRows(pairs([0.2, 1.7])))).problems).toHaveLength(2);
  });

  test("where sides count from 0, response_0 is a", async () => {
    const rows = [0, 1].map((label) => ({ prompt: `q${label}`, response_1: "y", response_0: "x", label }));
    const dataset = await loadRows(rows);
    expect(dataset.rows).toMatchObject(
      ["a", "b"].map((overall) => ({ responses: [{ text: "x" }, { text: "y" }], labels: { overall } })),
    );
    const crossed = { columns: { response_b: "response_0" }, labels: { 0: "a", 1: "b" } } as const;
    expect(fieldsOf(await refusalOf(loadRows(rows, crossed)))).toEqual(["dataset.columns.response_b"]);
    expect((await loadRows([single(1, { text_0: "x", text_1: "y" })])).summary.kind).toBe("passfail");
  });

  test("a mapping settles them, and can mark rows as unlabelled", async () => {
    const labels = { 0: "tie", 1: "b", 2: "a", Skip: null } as const;
    expect(await labelsOf(pairs([0, "1.0", 2, "skip"]), { labels })).toEqual(["tie", "b", "a"]);
  });

  test("1 and 0 are pass and fail, and the summary says so", async () => {
    const { summary, rows } = await loadRows(singles([1, 0]));
    expect(rows.map(({ labels }) => labels.overall)).toEqual(["pass", "fail"]);
    expect(summary.notes).toContain("In label, 1 is read as pass, and 0 as fail.");
  });

  test("other numbers need a scale, and the refusal shows it", async () => {
    expect((await refusalOf(loadRows(singles([1, 5, 3])))).message).toContain("scale: { min: 1, max: 5 }");
    expect(await labelsOf(singles([1, "4,5"]), { scale: { min: 1, max: 5 } })).toEqual([1, 4.5]);
  });

  test("a score off its scale is a bad row", async () => {
    const refusal = await refusalOf(loadRows(singles([0, 3, 6, "good"]), { scale: { min: 1, max: 5 } }));
    expect(fieldsOf(refusal)).toEqual(["line 1", "line 3", "line 4"]);
  });

  test("a mapping that leaves out 1 does not make it a pass", async () => {
    const refusal = await refusalOf(loadRows(singles([1, 2, 5]), { labels: { 2: "fail", 5: "pass" } }));
    expect(fieldsOf(refusal)).toEqual(["line 1"]);
  });
});

describe("words", () => {
  test("once yes means fail, no is not assumed to", async () => {
    expect(fieldsOf(await refusalOf(loadRows(singles(["yes", "no"]), { labels: { yes: "fail" } })))).toEqual([
      "line 2",
    ]);
  });

  test("a winner may be a model's or a column's name", async () => {
    expect(await labelsOf(pairs(["new-2", "Old-1"], { model_a: "old-1", model_b: "new-2" }))).toEqual(["b", "a"]);
    const rows = ["response_0", "response_1"].map((winner) => ({ response_0: "x", response_1: "y", winner }));
    const columns = { response_a: "response_0", response_b: "response_1" };
    expect(await labelsOf(rows, { columns })).toEqual(["a", "b"]);
  });

  test("where sides count from 0, model_1 is not taken for side a", async () => {
    const row = { prompt: "q", response_0: "x", response_1: "y", model_0: "m", model_1: "n", winner: "model_1" };
    const columns = { response_a: "response_0", response_b: "response_1" };
    expect((await refusalOf(loadRows([row], { columns }))).problems[0].message).toContain("more than one thing");
    const { units } = await loadRows([row], { columns, labels: { model_1: "b" } });
    expect(units[0].responses).toEqual([{ text: "x" }, { text: "y" }]);
  });

  test("a winner that could be either side is refused", async () => {
    const rows = [...pairs(["A"], { model_a: "B", model_b: "A" }), ...pairs(["m"], { model_a: "m", model_b: "m" })];
    expect(fieldsOf(await refusalOf(loadRows(rows)))).toEqual(["line 1", "line 2"]);
  });

  test("rows with no label are counted and left out", async () => {
    const { summary, rows } = await loadRows(pairs(["", null, "a", "N/A", undefined]));
    expect([summary.unlabelled, rows.map(({ row }) => row)]).toEqual([4, [2]]);
  });

  test("a file with no labels loads, and a qualification on it says where to go instead", async () => {
    const empty = await loadRows(pairs(["", ""]));
    const absent = await loadRows([{ prompt: "q", response: "r", our_view: "ok" }]);
    expect([empty.summary.units, empty.summary.unlabelled, absent.summary.unlabelled]).toEqual([0, 2, 1]);
    expect(() => refuseIfUnlabelled(empty.summary)).toThrow(/No row has a label in "winner".*judgeproof label/s);
    expect(() => refuseIfUnlabelled(absent.summary)).toThrow(/judgeproof grade.*"our_view".*label: YOUR_COLUMN/s);
  });

  test("options that do not suit the kind are refused", async () => {
    const refused = async (options: DatasetOptions) => fieldsOf(await refusalOf(loadRows(pairs(["a"]), options)));
    expect(await refused({ labels: { x: "pass" } })).toEqual(["dataset.labels.x"]);
    expect(await refused({ scale: { min: 1, max: 5 } })).toEqual(["dataset.scale"]);
  });
});
