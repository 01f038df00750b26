import type { JSX } from "hono/jsx/jsx-runtime";
import { counted, moment, percent, signed, whole } from "../base/wording.ts";
import { type Check, checksOf, frozenDuring, monitorsIn } from "../monitor/monitor.ts";
import { stepsAfter } from "../monitor/next-steps.ts";
import { checkStatus } from "../monitor/status.ts";
import type { DeliveryState } from "../notify/outbox.ts";
import { Blocks } from "../report/html/blocks.tsx";
import { type Item, list, type MaybeBlock, table } from "../report/view/blocks.ts";
import { Flips } from "./flips.tsx";
import { Layout, NextSteps } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { checkBadge, TRIGGERS } from "./wording.ts";

const DELIVERIES: Record<DeliveryState["status"], Pick<Item, "badge" | "text">> = {
  accepted: { badge: { text: "ACCEPTED", tone: "good" }, text: "The channel took the message." },
  waiting: { badge: { text: "WAITING", tone: "unsure" }, text: "It will be tried again." },
  failed: { badge: { text: "FAILED", tone: "bad" }, text: "It will not be tried again." },
};

function deliveryItem({ channel, status, detail }: DeliveryState): Item {
  return { ...DELIVERIES[status], lead: channel, quotes: detail ? [detail] : [] };
}

function ratesOf({ axes }: Check): MaybeBlock {
  const rows = Object.entries(axes).flatMap(([axis, drift]) => [
    { ...drift, name: `Agreement on ${axis}` },
    ...(drift.failSide ? [{ ...drift.failSide, name: `Fail-side rate on ${axis}`, units: null }] : []),
    ...drift.slices.map((slice) => ({ ...slice, name: `On ${axis}, ${slice.name}`, units: null })),
  ]);
  return table("Against the baseline", rows, {
    Rate: ({ name }) => name,
    Finding: ({ moved, dropped }) => (moved ? { text: "FELL", tone: "bad" } : dropped ? "within noise" : "holds"),
    Baseline: ({ baseline }) => percent(baseline),
    Now: ({ current }) => percent(current),
    "Change, points": ({ baseline, current }) => signed(current - baseline),
    Units: ({ units }) => whole(units),
  });
}

interface CheckProps {
  visit: Visit;
  name: string;
  id: string;
  from: number;
}

export async function CheckPage({ visit, name, id, from }: CheckProps): Promise<JSX.Element> {
  const check = await checkStatus(visit.host, name, id);
  const monitor = await monitorsIn(visit.host.store).get(name);
  const { baselines, budget, active } = monitor;
  const [last] = (await checksOf(visit.host.store, name).page({ limit: 1 })).items;
  const isLatest = id === (active ?? last)?.id;
  const { trigger, createdAt, servedModel, runs, summary, reason, notes, rubric, deliveries } = check;
  const badge = checkBadge(check);
  const frozen = frozenDuring(monitor, check);
  const details = [TRIGGERS[trigger], `judge ${frozen.judge}`, servedModel, counted(runs.length, "run")];
  return (
    <Layout
      visit={visit}
      kicker={`Check of monitor ${name}`}
      title={moment(createdAt)}
      status={badge}
      details={details}
    >
      <p class={`callout headline ${badge.tone}`}>{summary}</p>
      {reason && <p>Reason: {reason}</p>}
      <Blocks blocks={[list(notes), ratesOf(check)]} />
      {isLatest ? (
        <NextSteps steps={frozen === monitor.frozen ? stepsAfter({ ...frozen, baselines, budget }, check) : []} />
      ) : (
        <p class="note">This is not the latest check. The monitor's page says how things stand now.</p>
      )}
      {rubric && (
        <>
          <h2>The edited prompt</h2>
          <p class="note">A trial raises no alarm and ends none. The frozen prompt is unchanged.</p>
          <pre dir="auto">{rubric}</pre>
        </>
      )}
      <h2>Deliveries</h2>
      {deliveries.length === 0 && <p>No message was sent about this check.</p>}
      <Blocks blocks={[list(deliveries.map(deliveryItem))]} />
      {trigger !== "baseline" && Object.keys(check.axes).length > 0 && (
        <section id="flips">
          <h2>Flipped units</h2>
          <Flips visit={visit} check={check} dataset={frozen.spec.dataset} from={from} />
        </section>
      )}
    </Layout>
  );
}
