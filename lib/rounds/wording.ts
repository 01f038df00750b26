// What the command line and the owner's page both say of a round.

import { counted, decimal, estimate, whole } from "../base/wording.ts";
import { type MaybeBlock, table } from "../report/view/blocks.ts";
import { total } from "../stats/share.ts";
import type { Question } from "./question.ts";
import type { Remark, RoundStatus, RoundSummary } from "./status.ts";

export function describeRound({ purpose }: RoundSummary): string {
  if (purpose.kind === "labelling") return "Labelling";
  return purpose.kind === "review" ? `Review of run ${purpose.run}` : `Audit of grading ${purpose.run}`;
}

export function progressOf({ raters }: RoundSummary): string {
  const done = total(raters, ({ labelled, skipped }) => labelled + skipped);
  const assigned = total(raters, (rater) => rater.assigned);
  return `${whole(done)} of ${counted(assigned, "answer")} given`;
}

export const isComplete = ({ raters }: RoundSummary): boolean =>
  raters.every(({ assigned, labelled, skipped }) => labelled + skipped >= assigned);

export const progressTable = ({ raters }: RoundSummary): MaybeBlock =>
  table("Progress", raters, {
    Rater: ({ name }) => name,
    Labelled: ({ labelled }) => whole(labelled),
    Skipped: ({ skipped }) => whole(skipped),
    Left: ({ assigned, labelled, skipped }) => whole(assigned - labelled - skipped),
  });

export const agreementTable = ({ axes }: RoundStatus): MaybeBlock =>
  table("Agreement between raters", axes, {
    Axis: ({ axis }) => axis,
    Labelled: ({ labelled }) => whole(labelled),
    "Rated twice": ({ compared }) => whole(compared),
    "Agreement (95%)": ({ agreement }) => estimate(agreement),
    Alpha: ({ alpha }) => decimal(alpha),
  });

/** Such as: rater-1: pass (“It cites no source.”) */
export function answerInWords(
  { rater, labels, skipped, note, sawSwapped }: Remark["answers"][number],
  { axes }: Question,
): string {
  const given = axes.flatMap(({ name }, axis) => {
    const label = labels[axis] ?? null;
    if (label === null) return [];
    return axes.length > 1 ? `${name} ${label}` : String(label);
  });
  const said = skipped ? "skipped" : given.join(", ") || "no label yet";
  const caution = sawSwapped ? ", written with a and b the other way round" : "";
  return `${rater}: ${said}${note && ` (“${note}”${caution})`}`;
}

/** How the round's labels are put to use: a sentence, and then a line to copy. */
export function nextStepsOf({ id, purpose }: RoundSummary): [advice: string, line: string][] {
  // An audit's few labels must not be saved over those that the judge was qualified on.
  const file = purpose.kind === "audit" ? "audit.jsonl" : "labels.jsonl";
  const save: [string, string] = ["To save the labels as a file:", `judgeproof rounds ${id} --out ${file}`];
  if (purpose.kind === "audit")
    return [["The grading's estimate uses the labels as they arrive:", `judgeproof report ${purpose.run}`], save];
  const name: [string, string] = [
    "To test judges against these labels, put this in a spec:",
    `dataset: { round: ${id} }`,
  ];
  if (purpose.kind === "labelling") return [name, save];
  if (purpose.isOfHoldout) {
    return [
      name,
      ["Run that spec, reusing the earlier run on the open units:", "judgeproof run SPEC --reuse OPEN_RUN"],
      ["Then confirm it, paying for no judgment twice:", `judgeproof confirm NEW_RUN JUDGE --reuse ${purpose.run}`],
      save,
    ];
  }
  return [
    name,
    ["Then run that spec, paying for no judgment twice:", `judgeproof run SPEC --reuse ${purpose.run}`],
    save,
  ];
}
