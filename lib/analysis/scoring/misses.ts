import type { Judge } from "../../judge/judge.ts";
import type { Judgment } from "../../judge/judgment.ts";
import { groupBy } from "../../stats/share.ts";
import type { JudgeEvidence, Purpose } from "../evidence.ts";
import type { Miss } from "../schema/judge.ts";
import { sample, shortened } from "./samples.ts";
import type { ScoredJudge } from "./score-judge.ts";

const SAMPLES = 3;

/** What to do about each cause. `again` says how to try once more, such as "resume the run". */
export const adviceByCause = (again: string): Record<Miss["cause"], string> => ({
  filtered: "A content filter blocked these units. Give the deployment a filter that lets your data through.",
  "too-long": "These units do not fit the model's context. Shorten them, or choose a model with a longer one.",
  rejected: "The deployment refused the request. Read its message, and check the judge's `parameters`.",
  timeout: "Raise the judge's `timeoutSeconds`, or lower its reasoning effort.",
  network: `Check the endpoint, the network and any HTTPS_PROXY, then ${again}.`,
  "server-error": `The service failed. Once it has recovered, ${again}.`,
  "bad-response": `The endpoint did not answer as a model does. Check the connection, then ${again}.`,
  throttled: `The deployment stayed throttled. Raise its quota or wait, then ${again}.`,
  "quota-spent": `The quota or credit is spent. Add more, then ${again}.`,
  unauthorised: `Check the key or the role assignment, and any spending limit on it, then ${again}.`,
  "not-found": "Check the deployment's name, and that it belongs to this connection.",
  retired: "The deployment's model has been retired. Deploy a successor, and qualify that as a new judge.",
  "other-protocol":
    "The model takes neither chat completions nor the Messages API. It may have only the Responses API, or be no " +
    "chat model. Choose another, or score its replies as a recorded judge.",
  "prompt-cut":
    "The server dropped part of these prompts. Give it a longer context (in Ollama, OLLAMA_CONTEXT_LENGTH), then " +
    `${again}.`,
  "over-quota": `One call needs more tokens than the deployment allows in a minute. Raise its quota, then ${again}.`,
  empty:
    "The model ended its replies with no text, perhaps leaving the verdict in its reasoning, which is not read. " +
    "Try another `parameters.responseFormat`, or lower `parameters.reasoningEffort`.",
  "cut-off": "The replies hit the token cap. Raise `parameters.maxTokens`, or lower `parameters.reasoningEffort`.",
  prose: "The judge answered in prose. Ask for JSON alone in its prompt, or give `patterns` that find its verdict.",
  "no-verdict":
    "The replies held no verdict. Check that the format that the prompt asks for matches the axes, the judge's " +
    "`verdict` or its `patterns`.",
  "off-menu":
    "The judge gave a verdict that is not allowed. State the allowed ones in its prompt, or add the value to its " +
    "`verdict`.",
  split:
    "The vote's members were evenly split. In a cascade those units go on to the next stage. A vote that stands alone needs an odd number of members.",
  conflict: "The replies gave two different verdicts. Ask for exactly one in the prompt.",
});

const RECORDED_ADVICE = "These cells hold no readable verdict. Check the judge's `recorded` column and its `patterns`.";

export const missesOf = (judge: ScoredJudge): Miss[] =>
  missesIn({ judge, judgments: judge.judgments, halt: judge.main.withheld && judge.evidence.halt }, judge.run.purpose);

/** The commonest cause first. A halt is among them when it was the probe that failed. */
export function missesIn(
  { judge: { kind }, judgments, halt }: { judge: Judge } & Pick<JudgeEvidence, "judgments" | "halt">,
  purpose: Purpose | undefined,
): Miss[] {
  // The runs of a check cannot be resumed.
  const advice = adviceByCause(purpose?.kind === "monitor" ? "check the monitor again" : "resume the run");
  const byCause = groupBy(judgments, ({ outcome }) => (outcome.kind === "verdict" ? undefined : outcome.cause));
  const misses = [...byCause].map(
    ([cause, missed]): Miss => ({
      kind: missed[0]?.outcome.kind === "transport-miss" ? "transport" : "parse",
      cause,
      count: missed.length,
      samples: sample(missed, SAMPLES).map((judgment) => ({ unit: judgment.unit, text: textOf(judgment) })),
      filteredFor: [
        ...new Set(missed.flatMap(({ outcome }) => ("filteredFor" in outcome && outcome.filteredFor) || [])),
      ].sort(),
      advice: kind === "recorded" ? RECORDED_ADVICE : advice[cause],
    }),
  );
  misses.sort((left, right) => right.count - left.count);
  if (halt?.reason !== "unreachable" || byCause.has(halt.cause)) return misses;
  const samples = [{ unit: null, text: shortened(halt.detail) }];
  return [
    { kind: "transport", cause: halt.cause, count: 0, samples, filteredFor: [], advice: advice[halt.cause] },
    ...misses,
  ];
}

function textOf({ outcome, reply }: Judgment): string {
  return shortened(outcome.kind === "transport-miss" ? outcome.detail : (reply ?? ""));
}
