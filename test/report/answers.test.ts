import { expect, test } from "vitest";
import { buildReport } from "../../lib/analysis/build-report.ts";
import { leadTilesOf } from "../../lib/report/view/answers.ts";
import { AT, evidenceOf, PROSE, pairs, right, type Scenario, wrong, wrongOn } from "../support/evidence.ts";
import { judge, singles, startHarness } from "../support/harness.ts";

function answers(scenario: Omit<Scenario, "units">, gates = []) {
  const report = buildReport(evidenceOf({ units: pairs(100), ...scenario }));
  return leadTilesOf(report, { at: AT, gates }).map(({ value }) => value);
}

test.each([
  ["fails", wrong, ["None", "0% agreement", "Not known", "Nothing to hold"]],
  ["is unsettled", wrongOn(({ row }) => row < 17), ["None yet", "83% agreement", "Not known", "Nothing to hold"]],
  ["has no valid result", () => PROSE, ["None"]],
])("a judge that %s is not recommended", (_, only, expected) => {
  expect(answers({ judges: { only } })).toEqual(expected);
});

test("a judge that has met only the open units is not recommended yet", () => {
  expect(answers({ judges: { right }, dataset: { part: { name: "open" } } })[0]).toBe("None yet");
});

test("an open gate with a monitor in trouble is in doubt, and the cost is that of a thousand pairs", () => {
  const gate = { judge: "only", open: true, reason: "", monitors: [{ name: "weekly", status: "invalid" }] };
  // Two calls a pair, each of 400 tokens in and 20 out, priced by the million.
  const only = { says: right, price: { input: 2, output: 10 } };
  expect(answers({ judges: { only } }, [gate])).toEqual(["only", "100% agreement", "2.00 per 1,000 units", "In doubt"]);
});

test("the gate is asked about a panel too, so one whose pass has lapsed is not recommended", async () => {
  const erring = (turn: number) => judge((unit) => unit % 3 === turn);
  await using harness = await startHarness({ one: erring(0), two: erring(1), three: erring(2) });
  const members = ["one", "two", "three"];
  const judges = [...members.map((name) => ({ name, deployment: name })), { name: "panel", vote: members }];
  const { id } = await harness.run(singles(45), { judges });
  async function recommended() {
    const page = Buffer.from(await harness.client.renderedReport(id, "html")).toString();
    return page.match(/should we use\?<\/dt><dd>(.*?) </)?.[1];
  }
  expect(await recommended()).toBe("panel");
  harness.clock.aheadMs = 40 * 86_400_000;
  expect(await recommended()).toBe("None now");
});
