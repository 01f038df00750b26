import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { buildReport } from "../../lib/analysis/build-report.ts";
import type { Label } from "../../lib/dataset/label.ts";
import {
  answerFor,
  type Behaviour,
  evidenceOf,
  PROSE,
  pairs,
  right,
  type Scenario,
  TIMEOUT,
  unitsOf,
  wrongOn,
} from "../support/evidence.ts";

/** The report of a scenario whose spec also has these panels. */
function reportWith(scenario: Scenario, ...panels: object[]) {
  const evidence = evidenceOf(scenario);
  return buildReport({ ...evidence, spec: { ...evidence.spec, judges: [...evidence.spec.judges, ...panels] } });
}
const last = (report: ReturnType<typeof buildReport>) => report.judges.at(-1);

/** Gives each unit the label at its row, or no verdict for null. */
const saying =
  (labels: (Label | null)[]): Behaviour =>
  (unit, order) =>
    labels[unit.row] === null ? PROSE : answerFor(labels[unit.row], order);
const VOTE = { name: "vote", vote: ["x", "y", "z"] };
const LAX = { guards: { transport: 0.9, parse: 0.9 } };

describe("a vote", () => {
  test("on pairs goes to the side with more votes, where ties and misses abstain", () => {
    const judges = {
      x: saying(["a", "a", "a", "tie", null]),
      y: saying(["a", "b", "tie", "tie", null]),
      z: saying(["b", null, null, "tie", null]),
    };
    const vote = last(reportWith({ units: unitsOf(["a", "tie", "a", "tie", "tie"]), judges, spec: LAX }, VOTE));
    // With no answer from anyone there is no tie, which would have agreed with the last label.
    expect([vote?.agreement?.hits, vote?.units.scored, vote?.units.eligible]).toEqual([4, 4, 5]);
  });

  test("on passes and scores takes the majority or the median, and misses when it is evenly split", () => {
    const verdicts = {
      x: saying(["pass", "fail", "pass"]),
      y: saying(["pass", "fail", "fail"]),
      z: saying(["fail", "pass", null]),
    };
    const onPasses = last(reportWith({ units: unitsOf(["pass", "fail", "pass"]), judges: verdicts, spec: LAX }, VOTE));
    expect([onPasses?.agreement?.hits, onPasses?.misses]).toMatchObject([2, [{ cause: "split", count: 1 }]]);
    const scores = { x: saying([9, 2, 9]), y: saying([7, 4, 2]), z: saying([1, null, null]) };
    const onScores = last(
      reportWith({ units: unitsOf([7, 3, 8]), judges: scores, spec: { ...LAX, passMark: 5 } }, VOTE),
    );
    expect(onScores?.score).toMatchObject({ exact: { hits: 2, n: 2 } });
  });

  test("does not depend on the order of its members, and agrees wherever they all do", () => {
    const labels = fc.array(fc.constantFrom<Label>("a", "b", "tie"), { minLength: 12, maxLength: 12 });
    fc.assert(
      fc.property(labels, labels, labels, labels, (trusted, x, y, z) => {
        const scenario = { units: unitsOf(trusted), judges: { x: saying(x), y: saying(y), z: saying(z) } };
        const [hits, reversed] = [VOTE.vote, VOTE.vote.toReversed()].map(
          (vote) => last(reportWith(scenario, { name: "vote", vote }))?.agreement?.hits,
        );
        expect(hits).toBe(reversed);
        expect(hits).toBeGreaterThanOrEqual(
          trusted.filter((label, row) => [x, y, z].every((said) => said[row] === label)).length,
        );
      }),
      { seed: 14, numRuns: 25 },
    );
  });
});

/** It always picks slot A on every fourth pair, and is right on the rest. */
const wavering: Behaviour = (unit, order, axis) => (unit.row % 4 === 0 ? "A" : right(unit, order, axis));
const priced = (says: Behaviour, input: number) => ({ says, price: { input, output: 0 } });
const CASCADE = { name: "cascade", cascade: ["cheap", "dear"] };

describe("a cascade", () => {
  test("stops at the first stage that is sure, and costs only what it needed", () => {
    const dear = wrongOn(({ row }) => row < 8);
    const cascade = last(
      reportWith({ units: pairs(200), judges: { cheap: priced(wavering, 1), dear: priced(dear, 10) } }, CASCADE),
    );
    // Two of the dear judge's eight errors are on pairs that reach it. A pair takes 800 input tokens.
    expect(cascade).toMatchObject({ verdict: "PASS", escalated: 50, agreement: { hits: 198 } });
    expect(cascade?.cost.moneyPerThousandUnits).toBeCloseTo(0.8 * (1 + 10 / 4), 9);
  });

  test("fails when its first stage is sure and wrong, however good its last", () => {
    const judges = { cheap: wrongOn(({ row }) => row % 3 === 0), dear: right };
    expect(last(reportWith({ units: pairs(200), judges }, CASCADE))).toMatchObject({ verdict: "FAIL", escalated: 0 });
  });

  test.each([
    ["is down", () => TIMEOUT, "INVALID"],
    ["was not asked", () => undefined, "INCOMPLETE"],
  ])("has no result when a stage %s, though the other could have carried it", (_, cheap, verdict) => {
    expect(last(reportWith({ units: pairs(200), judges: { cheap, dear: right } }, CASCADE))).toMatchObject({
      verdict,
      agreement: null,
    });
  });

  test("is not tested on what any of its members wrote", () => {
    const units = pairs(200, (row) => ({
      responses: [{ text: `a${row}`, model: row < 150 ? "dear" : "other" }, { text: `b${row}` }],
    }));
    expect(last(reportWith({ units, judges: { cheap: right, dear: right } }, CASCADE))).toMatchObject({
      verdict: "UNDERPOWERED",
      obstacle: "own-output",
    });
  });
});

describe("the search for a panel", () => {
  test("finds a vote where the judges err on different units, and its lines give the same result", () => {
    const judges = Object.fromEntries([0, 1, 2].map((own) => [`j${own}`, wrongOn(({ row }) => row % 4 === own)]));
    const scenario = { units: pairs(200), judges };
    const { outcome, panelSearch } = reportWith(scenario);
    expect([outcome, panelSearch?.suggestion]).toMatchObject([
      "no-pass",
      { verdict: "PASS", agreement: { hits: 200 } },
    ]);
    const again = reportWith(scenario, ...parse(panelSearch?.suggestion?.lines.join("\n") ?? ""));
    expect([last(again)?.agreement?.hits, again.panelSearch]).toEqual([200, undefined]);
  });

  test("says so when the judges make the same mistakes", () => {
    const judges = Object.fromEntries(
      [0, 1, 2].map((own) => [`j${own}`, wrongOn(({ row }) => row % 4 === 0 || row === 4 * own + 1)]),
    );
    expect(reportWith({ units: pairs(200), judges }).panelSearch).toMatchObject({
      suggestion: null,
      finding: expect.stringMatching(/same mistakes.* 50 of j0's 51 errors/),
    });
  });

  test("finds the cheapest pass, for pairs and for passes", () => {
    const judges = { middling: priced(wavering, 3), cheap: priced(wavering, 1), dear: priced(right, 10) };
    expect(reportWith({ units: pairs(200), judges }).panelSearch).toMatchObject({
      finding: expect.stringContaining("35% of its cost"),
      suggestion: { lines: ["- { name: cascade, cascade: [ cheap, dear ] }"], escalated: 50 },
    });
    const units = unitsOf(Array.from({ length: 300 }, (_, row) => (row % 2 ? "pass" : "fail")));
    const erring = (own: number) =>
      priced(
        wrongOn(({ row }) => row % 5 === own),
        1,
      );
    const { suggestion } =
      reportWith({ units, judges: { x: erring(0), y: erring(1), dear: priced(right, 20) } }).panelSearch ?? {};
    expect(parse(suggestion?.lines.join("\n") ?? "")).toMatchObject([
      { vote: ["x", "y"] },
      { cascade: ["vote", "dear"] },
    ]);
    expect(suggestion?.moneyPerThousandUnits).toBeCloseTo(0.4 * (2 + 20 * 0.4), 9);
  });

  test("promises no pass that its own tries would take away", () => {
    // 132 of 150 passes for up to five tries, and not for the dozens of panels that six judges give.
    const judges = Object.fromEntries(
      [0, 1, 2, 3, 4, 5].map((own) => [`j${own}`, wrongOn(({ row }) => row < 18 || row % 6 === own)]),
    );
    expect(reportWith({ units: pairs(150), judges }).panelSearch?.suggestion).toMatchObject({
      verdict: "UNDERPOWERED",
      agreement: { hits: 132 },
    });
  });
});
