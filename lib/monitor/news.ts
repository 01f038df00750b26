import { counted } from "../base/wording.ts";
import type { Services } from "../host/services.ts";
import { configuredChannels } from "../notify/channels.ts";
import type { Message } from "../notify/message.ts";
import { type MessageRef, messageLink, offerOwed, owe, postToOutbox } from "../notify/outbox.ts";
import { hasMoved } from "./drift.ts";
import { type Check, type Monitor, QUIET, type Standing } from "./monitor.ts";
import { stepsAfter, stepsWhenOverdue } from "./next-steps.ts";

export const messageAbout = (monitor: string, id: string): MessageRef => ({ owner: `monitors/${monitor}`, id });

/** Posts a monitor's message, with a link to a page. News of the judge stays owed until a channel has accepted it. */
export async function tell(
  services: Services,
  ref: MessageRef,
  message: Message,
  { label, page } = { label: "Open the monitor", page: ref.owner },
): Promise<void> {
  const link = await messageLink(services, label, page);
  // What is owed from before goes first, or an alarm could arrive after its all-clear.
  await offerOwed(services);
  await postToOutbox(services, ref, configuredChannels(services.settings), { ...message, link });
  if (message.event.type !== "monitor.spot-check") await owe(services, ref);
}

export const FELL_BEFORE_BASELINE = "The judge did better before this baseline, so its gate is closed.";

const FLIPS_SHOWN = 25;

/** An invalid check says nothing about drift, so it leaves that alarm as it stands. */
export function standingAfter(standing: Standing, { status, axes }: Check): Standing {
  if (status === "invalid") return { ...standing, invalid: true, overdue: false };
  return { ...QUIET, drift: Object.entries(axes).flatMap(([axis, drift]) => (hasMoved(drift) ? axis : [])) };
}

function flipSections({ axes }: Check): Message["sections"] {
  return Object.entries(axes).flatMap(([axis, drift]) => {
    if (!hasMoved(drift) && !drift.churned) return [];
    const lines = drift.flips
      .slice(0, FLIPS_SHOWN)
      .map(({ unit, trusted, before, after }) => `${unit}: was ${before}, now ${after} (trusted: ${trusted})`);
    const rest = drift.flips.length - lines.length;
    const heading = `${counted(drift.flips.length, "unit")} flipped on ${axis}`;
    return { heading, lines: rest > 0 ? [...lines, `The monitor's page lists the other ${rest}.`] : lines };
  });
}

/** What the team should hear about a check: only what differs from the last thing that they were told. */
export function newsOf(monitor: Monitor, check: Check, deploymentChanged: boolean): Message | null {
  const { frozen, standing, baselines, budget } = monitor;
  const steps = stepsAfter({ ...frozen, baselines, budget }, check);
  const after = standingAfter(standing, check);
  const subject = `Judge ${frozen.judge} (monitor ${frozen.name})`;
  const modelChanged = check.servedModel !== baselines.at(-1)?.setup.servedModel;
  const model = modelChanged || check.status === "invalid" ? [] : [`The served model is still ${check.servedModel}.`];
  const message = (type: string, tone: Message["tone"], title: string, advice: string[] = []): Message => ({
    title: `${subject} ${title}`,
    tone,
    sections: [
      { heading: "What the check found", lines: [check.summary, ...check.notes, ...model] },
      ...(advice.length > 0 ? [{ heading: "What to do next", lines: advice }] : []),
      ...flipSections(check),
    ],
    event: { type, data: { monitor: frozen.name, judge: frozen.judge, check: check.id, status: check.status } },
  });

  if (check.trigger === "baseline") {
    if (check.status === "alarm") return message("monitor.drift", "alarm", "is below its bar", steps);
    if (baselines.length === 0 && check.notes.some((note) => note.startsWith(FELL_BEFORE_BASELINE))) {
      return message("monitor.drift", "alarm", "has fallen since it was qualified", ["Qualify the judge again."]);
    }
    const isFirst = baselines.length === 0 && !monitor.predecessors;
    return isFirst ? null : message("monitor.rebaselined", "info", `has a new baseline: ${check.reason}`);
  }
  if (check.status === "invalid") {
    const lines = ["This is not drift, and the baseline is untouched.", ...steps];
    return standing.invalid ? null : message("monitor.invalid", "alarm", "could not be checked", lines);
  }
  if (after.drift.some((axis) => !standing.drift.includes(axis))) {
    return message("monitor.drift", "alarm", "has drifted", steps);
  }
  const wasUnchecked = standing.invalid || standing.overdue;
  if (after.drift.length > 0) {
    const isNews = wasUnchecked || deploymentChanged || after.drift.length < standing.drift.length;
    return isNews ? message("monitor.changed", "info", `is still adrift on ${after.drift.join(", ")}`) : null;
  }
  if (wasUnchecked || standing.drift.length > 0) {
    const reopening = "If the drift closed the judge's gate, it stays closed until the judge is qualified again.";
    return message("monitor.recovered", "good", "is stable again", standing.drift.length > 0 ? [reopening] : []);
  }
  return deploymentChanged ? message("monitor.changed", "info", "has changed, and its agreement holds") : null;
}

export const overdueNews = ({ frozen, checkedAt, baselines, budget }: Monitor): Message => ({
  title: `Judge ${frozen.judge} (monitor ${frozen.name}) is overdue for a check`,
  tone: "alarm",
  sections: [
    { heading: "What happened", lines: [`No check has ended since ${checkedAt.slice(0, 10)}. Drift may go unseen.`] },
    { heading: "What to do next", lines: stepsWhenOverdue({ ...frozen, baselines, budget }) },
  ],
  event: { type: "monitor.overdue", data: { monitor: frozen.name, judge: frozen.judge } },
});
