import type { Evidence, JudgeEvidence } from "../analysis/evidence.ts";
import { byCodeUnit } from "../base/digest.ts";
import { counted, moment } from "../base/wording.ts";
import type { Halt } from "../judge/guards.ts";
import type { Judgment } from "../judge/judgment.ts";
import type { Setup } from "../model/deployment.ts";
import { verbatim } from "../report/markdown.ts";
import { judgeSpecsOf } from "../spec/spec.ts";
import { groupBy } from "../stats/share.ts";
import { runsOf } from "./evidence-files.ts";

interface Entry {
  at: string;
  text: string;
}

const dated = (at: string): string => verbatim(moment(at));

function probeEntries({ parameters, servedModel, quirks, probedAt }: Setup): Entry[] {
  const texts = [
    `The probe settled on ${verbatim(JSON.stringify(parameters))}.`,
    ...(servedModel === null ? [] : [`The probe was served by ${verbatim(servedModel)}.`]),
    ...quirks.map((quirk) => `The probe found: ${verbatim(quirk)}`),
  ];
  return texts.map((text) => ({ at: probedAt, text }));
}

/** One entry for each group of calls, dated by the first of them. */
function callEntries(groups: Map<string, Judgment[]>, describe: (key: string) => string): Entry[] {
  return Array.from(groups, ([key, calls]) => {
    const times = calls
      .map(({ at }) => at)
      .filter((at) => at !== null)
      .sort();
    const [first = "", last = ""] = [times[0], times.at(-1)];
    return { at: first, text: `${describe(key)}: ${counted(calls.length, "call")}, the last at ${dated(last)}.` };
  });
}

function haltText(halt: Halt): string {
  if (halt.reason === "unreachable") return `unreachable, ${halt.cause}`;
  return halt.reason === "guard" ? `${halt.guard} guard` : halt.reason;
}

function entriesOf({ setup, halt, judgments }: JudgeEvidence, createdAt: string): Entry[] {
  const byModel = groupBy(judgments, ({ servedModel }) => servedModel || undefined);
  const byMiss = groupBy(judgments, ({ outcome }) =>
    outcome.kind === "verdict" ? undefined : `${outcome.kind.replace("-", " ")} (${outcome.cause})`,
  );
  const entries = [
    ...(setup ? probeEntries(setup) : []),
    ...callEntries(byModel, (model) => `Served by ${verbatim(model)}`),
    ...callEntries(byMiss, (miss) => `A ${miss}`),
  ];
  const lastAt = judgments.reduce(
    (last, { at }) => (at !== null && at > last ? at : last),
    setup?.probedAt ?? createdAt,
  );
  if (halt) entries.push({ at: lastAt, text: `Stopped (${haltText(halt)}).` });
  return entries.sort((a, b) => byCodeUnit(a.at, b.at));
}

/** What each deployment was seen to do, and when. A recorded judge has no deployment, and so no entry. */
export function quirkLog(evidence: Evidence): string {
  const sections = runsOf(evidence).flatMap(({ run }) =>
    judgeSpecsOf(run.spec).flatMap(({ name, deployment }) => {
      const judge = run.judges.find((other) => other.name === name);
      if (!judge || deployment === undefined) return [];
      const lines = entriesOf(judge, run.createdAt).map(({ at, text }) => `- ${dated(at)} ${text}`);
      return [
        `## ${verbatim(name)} on deployment ${verbatim(deployment)}, in run ${verbatim(run.id)}`,
        lines.join("\n") || "It was not called.",
      ];
    }),
  );
  const body = sections.length > 0 ? sections : ["No deployment was called: every judge is recorded."];
  return `${["# Deployment quirks", ...body].join("\n\n")}\n`;
}
