import { expect, test } from "vitest";
import { gradingView } from "../../lib/report/view/grading.ts";
import { judge, singles, startHarness } from "../support/harness.ts";
import { called, fresh, grade } from "./support.ts";

test("a grading is shown in green only when it has met a threshold", async () => {
  await using harness = await startHarness({ d: judge() });
  const { id } = await harness.run(singles(90), { judges: called("d") });
  const halfGood = fresh(60, (row) => row % 2 === 0);
  const tones = [];
  for (const threshold of [undefined, 0.1, 0.9]) {
    tones.push(gradingView(await grade(harness, id, "d", halfGood, { threshold })).opening.tone);
  }
  expect(tones).toEqual(["void", "good", "bad"]);
});
