import type { Check } from "../monitor/monitor.ts";
import type { MonitorSummary } from "../monitor/status.ts";
import type { Tone, TonedCell } from "../report/view/blocks.ts";
import type { Result } from "../run/run.ts";
import type { RunSummary } from "../run/status.ts";

type Status = RunSummary["status"] | MonitorSummary["status"] | Check["status"];

/** `completed` has no colour: it says nothing of whether a judge passed. */
const TONES: Partial<Record<Status, Tone>> = {
  stable: "good",
  alarm: "bad",
  invalid: "unsure",
  overdue: "unsure",
  "no-baseline": "unsure",
  paused: "unsure",
  interrupted: "unsure",
};

export const statusBadge = (status: Status): TonedCell => ({
  text: status.replace("-", " ").toUpperCase(),
  tone: TONES[status] ?? "void",
});

const OUTCOMES: Partial<Record<Result["outcome"], TonedCell>> = {
  pass: { text: "PASS", tone: "good" },
  "no-pass": { text: "NO PASS", tone: "bad" },
  "no-result": { text: "NO RESULT", tone: "unsure" },
};

/** A run that has completed shows what came of it. */
export function runBadge({ status, result }: Pick<RunSummary, "status" | "result">): TonedCell {
  if (status !== "completed" || !result) return statusBadge(status);
  const isUnconfirmed =
    result.outcome === "measured" && result.verdicts.some(({ verdict }) => verdict === "UNCONFIRMED");
  return isUnconfirmed ? { text: "UNCONFIRMED", tone: "unsure" } : (OUTCOMES[result.outcome] ?? statusBadge(status));
}

export const TRIGGERS: Record<Check["trigger"], string> = {
  baseline: "Baseline",
  schedule: "Scheduled",
  "model-change": "The deployment changed",
  retry: "Tried again after an outage",
  request: "On request",
  prompt: "Trial of an edited prompt",
};

/** A trial raises no alarm and ends none, so its badge must not read as if it had. */
export function checkBadge({ trigger, status }: Check): TonedCell {
  if (trigger !== "prompt" || (status !== "alarm" && status !== "stable")) return statusBadge(status);
  return { text: status === "alarm" ? "TRIAL FELL" : "TRIAL HELD", tone: "void" };
}

export const tallyOf = ({ items, agreed, disagreed }: { items: number; agreed: number; disagreed: number }): string =>
  `${agreed} agreed, ${disagreed} disagreed, ${items - agreed - disagreed} unread`;
