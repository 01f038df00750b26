import { isDeepStrictEqual } from "node:util";
import type { Evidence, RunEvidence } from "../analysis/evidence.ts";
import { ceilingRate, raterPairRate } from "../analysis/scoring/ceiling.ts";
import type { SingleJudge } from "../judge/judge.ts";
import type { Judgment, Outcome } from "../judge/judgment.ts";
import { barFrom, isReference, judgesOf } from "../spec/spec.ts";
import type { Change } from "./differences.ts";
import { isSameFigure } from "./differences.ts";
import { judgmentsPath, runsOf } from "./evidence-files.ts";

/** Where the evidence contradicts itself. The report cannot show these, since it takes the evidence at its word. */
export const inconsistencies = (evidence: Evidence): Change[] => [
  ...movedBar(evidence),
  ...runsOf(evidence).flatMap(({ folder, run }) => unsupportedJudgments(run, folder)),
];

function movedBar(run: RunEvidence): Change[] {
  const { spec, registration } = run;
  if (!registration) return [];
  // A resume asks the reference again for what it lost in transport. That can move the ceiling, but never the bar.
  const wasResumed = run.judges
    .find((judge) => isReference(judge, spec))
    ?.judgments.some(({ at }) => at !== null && at > registration.at);
  if (typeof spec.bar !== "number" && wasResumed) return [];
  const bar = barFrom(spec, null) ?? barFrom(spec, ceilingRate(run)) ?? 0;
  // Release 0.1.0 set the bar from two raters' agreement, and its bundles must still verify.
  const formerBar = spec.reference ? null : barFrom(spec, raterPairRate(run));
  return [bar, formerBar ?? bar].some((one) => isSameFigure(registration.bar, one))
    ? []
    : [{ file: "run.json", path: "registration.bar", old: registration.bar, new: bar }];
}

function unsupportedJudgments({ spec, dataset, units, judges }: RunEvidence, folder: string): Change[] {
  return judgesOf(spec, dataset).flatMap((own, place) => {
    if (own.kind === "panel") return [];
    const { name, orders, readReply: read } = own;
    const awaited = orders.map(() => new Set(units.map(({ id }) => id)));
    return (judges.find((judge) => judge.name === name)?.judgments ?? []).flatMap((judgment, index): Change[] => {
      const { unit, order, outcome } = judgment;
      const derived = awaited[order]?.delete(unit) ? otherReading(judgment, read) : "a repeat, or of no unit";
      if (derived === null) return [];
      const path = `line ${index + 1} (unit ${unit}, order ${order})`;
      return [{ file: judgmentsPath(folder, place), path, old: summaryOf(outcome), new: derived }];
    });
  });
}

/** What the raw reply says, where that is not the stored outcome. */
function otherReading({ outcome, reply }: Judgment, read: SingleJudge["readReply"]): string | null {
  if (reply === null) return outcome.kind === "transport-miss" ? null : "no reply";
  // Only a miss records that its reply hit the token cap. A verdict may have been read either way.
  const cutOff = outcome.kind === "parse-miss" && outcome.cause === "cut-off";
  const derived = read(reply, cutOff);
  const isSupported = agree(outcome, derived) || (outcome.kind === "verdict" && agree(outcome, read(reply, true)));
  return isSupported ? null : summaryOf(derived);
}

const agree = (a: Outcome, b: Outcome): boolean =>
  a.kind === "verdict" && b.kind === "verdict"
    ? isDeepStrictEqual({ ...a.answers }, { ...b.answers })
    : a.kind === b.kind;

const summaryOf = (outcome: Outcome): string =>
  outcome.kind === "verdict" ? JSON.stringify(outcome.answers) : `${outcome.kind}: ${outcome.cause}`;
