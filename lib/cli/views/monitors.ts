import { counted, moment, percent, points } from "../../base/wording.ts";
import { passagesIn } from "../../judge/shown.ts";
import type { Check } from "../../monitor/monitor.ts";
import type { SpotCheck } from "../../monitor/spot-check.ts";
import { readersInWords } from "../../monitor/spot-check-sheet.ts";
import type { CheckStatus, MonitorDetail, MonitorSummary } from "../../monitor/status.ts";
import type { Due } from "../../monitor/timer.ts";
import type { DeliveryState, Undelivered } from "../../notify/outbox.ts";
import { listing, renderBlocks, type TerminalOptions } from "../../report/terminal/terminal.ts";
import {
  type Cell,
  type Columns,
  facts,
  type Item,
  list,
  type MaybeBlock,
  type Tone,
  table,
  text,
} from "../../report/view/blocks.ts";
import { decidingAxes } from "../../spec/spec.ts";

const FLIPS_SHOWN = 20;

export function statusCell(status: string): Cell {
  const tone: Tone = status === "stable" ? "good" : status === "alarm" ? "bad" : "void";
  return { text: status.toUpperCase(), tone };
}

export const deliveryItem = ({ channel, status, detail }: DeliveryState): Item => ({
  lead: channel,
  text: `${status === "waiting" ? "not yet accepted, and will be tried again" : status}. ${detail ?? ""}`,
});

export function renderCheck(check: CheckStatus, terminal: TerminalOptions): string {
  const flips = Object.entries(check.axes).flatMap(([axis, { flips }]) => flips.map((flip) => ({ axis, ...flip })));
  const parts = [
    list([{ badge: statusCell(check.status), lead: check.monitor, text: check.summary }, ...check.notes]),
    table("", flips.slice(0, FLIPS_SHOWN), {
      "Flipped unit": ({ unit }) => unit,
      Axis: ({ axis }) => axis,
      Was: ({ before }) => before,
      Now: ({ after }) => after,
      Trusted: ({ trusted }) => trusted,
    }),
    text(flips.length > FLIPS_SHOWN ? `${flips.length - FLIPS_SHOWN} more flipped; --json lists them all.` : null),
    list(check.deliveries.map(deliveryItem)),
  ];
  return renderBlocks(parts, terminal);
}

export const renderMonitors = listing<MonitorSummary>("There are no monitors yet.", {
  Monitor: ({ name }) => name,
  Judge: ({ judge }) => judge,
  Status: ({ status }) => statusCell(status),
  "Last checked": ({ checkedAt }) => moment(checkedAt),
  "Next check": ({ nextCheckAt }) => moment(nextCheckAt),
  Undelivered: ({ undelivered }) => (undelivered.length > 0 ? counted(undelivered.length, "message") : null),
});

const undeliveredItem = ({ title, since, why }: Undelivered): Item => ({
  badge: { text: "UNDELIVERED", tone: "bad" },
  text: `${title}. It has waited since ${moment(since)}. ${why}`,
});

function checksTable(checks: Check[], axes: string[]): MaybeBlock {
  const columns: Columns<Check> = {
    Checked: ({ createdAt }) => moment(createdAt),
    Why: ({ trigger }) => trigger,
    Status: ({ status }) => statusCell(status),
    "Served model": ({ servedModel }) => servedModel,
  };
  for (const axis of axes) {
    // As a key, a heading that is taken would replace that column, and a number would move to the front.
    const heading = axis in columns || /^\d+$/.test(axis) ? `On ${axis}` : axis;
    columns[heading] = (check) => percent(check.axes[axis]?.current);
  }
  return table("", checks, columns);
}

export function renderMonitor(monitor: MonitorDetail & { checks: Check[] }, terminal: TerminalOptions): string {
  const parts = [
    list([
      { badge: statusCell(monitor.status), lead: monitor.name, text: `watches ${monitor.judge}, ${monitor.schedule}` },
    ]),
    list(monitor.undelivered.map(undeliveredItem)),
    facts({
      "Alarms on a drop of": points(monitor.threshold),
      "Next check": moment(monitor.nextCheckAt),
    }),
    list(
      monitor.predecessors.map(({ frozen, until }) => ({
        lead: `Until ${moment(until)}`,
        text: `It watched ${frozen.judge}.`,
      })),
    ),
    list(monitor.baselines.map(({ at, reason }) => ({ lead: `Baseline of ${moment(at)}`, text: reason }))),
    checksTable(monitor.checks, decidingAxes(monitor.spec)),
    table("", monitor.spotChecks, {
      "Spot check": ({ createdAt }) => moment(createdAt),
      Agreed: ({ agreed }) => String(agreed),
      Disagreed: ({ disagreed }) => String(disagreed),
      Unread: ({ items, agreed, disagreed }) => String(items - agreed - disagreed),
    }),
    text(monitor.readers && readersInWords(monitor.readers)),
  ];
  return renderBlocks(parts, terminal);
}

export function renderSpotCheck({ items }: SpotCheck, terminal: TerminalOptions): string {
  const shown = items.map(({ unit, verdict, rationale, reading }) => ({
    lead: `The judge said ${verdict}${reading ? `, and you ${reading}` : ""}`,
    text: rationale ?? "",
    quotes: passagesIn(unit).map((passage) => `${passage.title}: ${passage.text}`),
  }));
  return renderBlocks([list(shown, true)], terminal);
}

export function renderDue(
  { monitors, checks, delivered, undelivered }: Due & { checks: CheckStatus[] },
  terminal: TerminalOptions,
): string {
  const items = monitors.flatMap(({ monitor: lead, overdue, spotCheck, failure }) =>
    [overdue && "was overdue", spotCheck && "a spot check was drawn", failure].flatMap((what) =>
      what ? { lead, text: what } : [],
    ),
  );
  const parts = [
    renderBlocks(
      [list(items), text(delivered > 0 ? `A channel accepted ${counted(delivered, "message")}.` : null)],
      terminal,
    ),
    ...checks.map((check) => renderCheck(check, terminal)),
    renderBlocks([list(undelivered.map(undeliveredItem))], terminal),
  ];
  return parts.filter(Boolean).join("\n\n") || "Nothing was due.";
}
