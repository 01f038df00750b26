import { expect, test } from "vitest";
import { majorityLabel } from "../../lib/dataset/label.ts";

test.each([
  [["pass", "fail", "pass"], "pass"],
  [["tie", "a", "tie"], "tie"],
  [["b", null, undefined], "b"],
  [["a", "b", "tie", "b"], "b"],
  [["pass", "fail"], undefined],
  [["a", "b", "tie"], undefined],
  [["a", "a", "b", "b", "tie"], undefined],
  [[null, null], undefined],
  [[10, 0, 9], 9],
  [[4, null, 5], 4.5],
] as const)("raters who say %j settle on %s", (ratings, label) => {
  expect(majorityLabel(ratings)).toBe(label);
});
