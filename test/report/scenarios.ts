import type { Evidence } from "../../lib/analysis/evidence.ts";
import type { Label } from "../../lib/dataset/label.ts";
import {
  AT,
  type Behaviour,
  evidenceOf,
  labelled,
  PROSE,
  pairs,
  right,
  type Scenario,
  TIMEOUT,
  unitsOf,
  wrongOn,
} from "../support/evidence.ts";

/** Is given every text that a user or a judge could have written. */
export type Dress = (text: string) => string;
const plain: Dress = (text) => text;

function dressed(scenario: Scenario, dress: Dress): Evidence {
  const evidence = evidenceOf({
    ...scenario,
    spec: { name: dress("support-replies"), labelledBy: dress("a simulation"), ...scenario.spec },
    dataset: { notes: [dress("A note.")], columns: { prompt: dress("question") } },
    judges: Object.fromEntries(Object.entries(scenario.judges).map(([name, judge]) => [dress(name), judge])),
    units: scenario.units.map((unit) => ({
      ...unit,
      id: dress(unit.id),
      group: dress(unit.row < 40 ? "billing" : "returns"),
      prompt: [{ role: dress("user"), content: dress(`Question ${unit.row}`) }],
      responses: unit.responses.map(({ text }, side) => ({ text: dress(String(text)), model: dress(`model-${side}`) })),
    })),
  });
  for (const { setup, judgments } of evidence.judges) {
    setup?.quirks.push(dress("Refuses temperature 0."));
    for (const judgment of judgments) {
      const { outcome } = judgment;
      judgment.reply &&= dress(judgment.reply);
      if (outcome.kind === "verdict") outcome.rationale &&= dress(outcome.rationale);
      if (outcome.kind === "transport-miss") judgment.outcome = { ...outcome, detail: dress(outcome.detail) };
    }
  }
  return evidence;
}

/**
 * 100 pairs and two axes, with every control. On the deciding axis: steady is wrong on 5, middling on 20, the
 * reference on 10, and first-slot ties on all. Patchy times out once, and rambling gives prose in 60% of its calls.
 */
export function pairwiseEvidence(dress = plain): Evidence {
  const warmth = dress("warmth");
  const every = (step: number): Behaviour => wrongOn(({ row }, axis) => row % (axis === warmth ? 4 : step) === 0);
  const runOf = (id: string, step: number): Evidence =>
    dressed(
      {
        id,
        units: pairs(100, (_, label) => ({ labels: { overall: label, [warmth]: label } })),
        spec: { axes: ["overall", warmth], decides: ["overall"] },
        reference: every(10),
        judges: {
          steady: { says: every(20), price: { input: 2, output: 8 } },
          middling: every(step),
          "first-slot": () => "A",
          patchy: (unit, order, axis) => (unit.row === 1 && order === 1 ? TIMEOUT : right(unit, order, axis)),
          rambling: (unit, order, axis) => (unit.row < 60 ? PROSE : right(unit, order, axis)),
        },
      },
      dress,
    );
  const translation = { kind: "translation", translator: { deployment: dress("steady") }, language: "French" } as const;
  const attempt = { run: "run-0", bar: 0.9, at: AT, datasetHash: "d", promptHash: "p", resultsKnown: true };
  return {
    ...runOf("run-1", 5),
    earlierAttempts: [{ ...attempt, judges: [dress("steady")] }],
    controls: [
      { control: { kind: "repeat" }, run: runOf("run-2", 6) },
      { control: translation, run: runOf("run-3", 2) },
    ],
  };
}

/** 120 passes and 60 fails. Careful is wrong on one in thirty, and lenient passes everything. */
export function passFailEvidence(dress = plain): Evidence {
  const units = unitsOf(labelled({ pass: 120, fail: 60 }), (row) => ({ reference: dress(`Answer ${row}`) }));
  const runOf = (id: string, step: number): Evidence =>
    dressed({ id, units, judges: { careful: wrongOn(({ row }) => row % step === 0), lenient: () => "pass" } }, dress);
  return { ...runOf("run-1", 30), controls: [{ control: { kind: "no-reference" }, run: runOf("run-2", 4) }] };
}

/** Ten units at each score from 1 to 10, with a pass mark of 6. Huddled gives only 7 and 8. */
export function scoreEvidence(dress = plain): Evidence {
  const units = unitsOf(Array.from({ length: 100 }, (_, row): Label => (row % 10) + 1));
  const huddled: Behaviour = ({ row }) => (row % 10 < 6 ? 7 : 8);
  return dressed({ units, spec: { passMark: 6 }, judges: { exact: right, huddled } }, dress);
}

export const SCENARIOS = { pairwise: pairwiseEvidence, passfail: passFailEvidence, score: scoreEvidence };
