import { z } from "zod";
import { intervalSchema, shareSchema } from "../analysis/schema/figures.ts";
import { decisionOf } from "../analysis/scoring/decisions.ts";
import { digest } from "../base/digest.ts";
import { percent, range, whole } from "../base/wording.ts";
import { isLabel } from "../dataset/label.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import type { Message } from "../notify/message.ts";
import { sendWaiting } from "../notify/outbox.ts";
import { type AnswerChange, isFinished, mayReplace } from "../rounds/answers.ts";
import { questionOf } from "../rounds/question.ts";
import { noSuchItem, type Sheet, shuffledOrder } from "../rounds/sheet.ts";
import { mainAxis, type Spec } from "../spec/spec.ts";
import type { Clustered } from "../stats/clusters.ts";
import { rateOf } from "../stats/rate.ts";
import type { Monitor } from "./monitor.ts";
import { messageAbout, tell } from "./news.ts";
import { type SpotCheck, spotChecksOf } from "./spot-check.ts";

type Item = SpotCheck["items"][number];

/** This many, about three months of them, are shown with a monitor and count as its evidence. */
export const RECENT_SPOT_CHECKS = 12;

export const readersSchema = shareSchema.extend({
  interval: intervalSchema,
  bar: z.number().nullable().describe("The bar that the judge passed, if it passed."),
  isBelowBar: z.boolean().describe("The whole interval is below that bar."),
});
export type Readers = z.infer<typeof readersSchema>;

/** How often readers who had not seen the judge's verdict gave the same one. Null if none has under this baseline. */
export function readersOf({ baselines }: Monitor, latest: SpotCheck[]): Readers | null {
  const baseline = baselines.at(-1);
  const pooled = latest.filter(({ createdAt }) => baseline && createdAt >= baseline.at);
  const blind = pooled.flatMap(({ items }) => items).filter(({ blindReading }) => blindReading);
  // A unit that was drawn twice is one piece of evidence, and its latest answer counts.
  const distinct = [...new Map(blind.toReversed().map((item) => [digest(item.unit), item])).values()];
  if (distinct.length === 0) return null;
  const rate = rateOf<Item & Clustered>(distinct, ({ blindReading }) => blindReading === "agree");
  const bar = pooled[0]?.bar ?? null;
  return { ...rate, bar, isBelowBar: bar !== null && rate.interval[1] < bar };
}

export function readersInWords({ hits, n, rate, interval, bar, isBelowBar }: Readers): string {
  const found = `Readers who had not seen the judge's verdict gave the same one on ${whole(hits)} of ${whole(n)} units`;
  const below = isBelowBar ? ` That is below the bar of ${percent(bar)}.` : "";
  return `${found}: ${percent(rate)} (${range(interval)}).${below}`;
}

function readersNews({ frozen }: Monitor, readers: Readers, spotCheck: string): Message {
  const advice = "Read the units on which they differ. If the judge is wrong, label new units and qualify it again.";
  return {
    title: `Readers disagree with judge ${frozen.judge} (monitor ${frozen.name})`,
    tone: "alarm",
    sections: [
      { heading: "What the spot checks found", lines: [readersInWords(readers)] },
      { heading: "What to do next", lines: [advice] },
    ],
    event: { type: "monitor.readers-disagree", data: { monitor: frozen.name, judge: frozen.judge, spotCheck } },
  };
}

/** Someone has agreed or disagreed with it by the command or the API, where the verdict is in plain sight. */
const wasReadOpenly = ({ reading, answer }: Item): boolean => reading !== null && answer === undefined;

/** The page shows the judge's verdicts from then on. */
export const isAnswered = ({ items }: SpotCheck): boolean =>
  items.every((item) => wasReadOpenly(item) || isFinished(item.answer));

/** Changes the spot check in place. False when another answer got there first. */
function enter(spotCheck: SpotCheck, place: number, change: AnswerChange, spec: Spec): boolean {
  const item = spotCheck.items[place];
  if (!item) throw noSuchItem();
  if (wasReadOpenly(item) || !mayReplace(item.answer, change)) return false;
  if (isAnswered(spotCheck)) spotCheck.wasShown = true;
  const [label] = change.answer.labels;
  item.answer = change.answer;
  item.reading = null;
  if (isLabel(label)) item.reading = decisionOf(label, spec) === item.verdict ? "agree" : "disagree";
  if (!spotCheck.wasShown) item.blindReading = item.reading;
  return true;
}

/** A spot check as a sheet. The team shares one set of answers. */
export async function spotCheckSheet(services: Services, monitor: Monitor, spotCheck: SpotCheck): Promise<Sheet> {
  const { store } = services;
  const { name, spec } = monitor.frozen;
  const { id, items } = spotCheck;
  const { summary } = await datasetsIn(store).get(spec.dataset);
  const question = questionOf({ ...spec, axes: [mainAxis(spec)] }, summary);

  async function raiseIfReadersDisagree(): Promise<void> {
    const readers = readersOf(monitor, (await spotChecksOf(store, name).page({ limit: RECENT_SPOT_CHECKS })).items);
    if (!readers?.isBelowBar) return;
    await tell(services, messageAbout(name, `readers-${id}`), readersNews(monitor, readers, id));
    await sendWaiting(services);
  }

  return {
    question,
    items: items.flatMap((item, place) => (wasReadOpenly(item) ? [] : place)),
    async answers() {
      const latest = await spotChecksOf(store, name).get(id);
      return new Map(latest.items.flatMap(({ answer }, place) => (answer ? [[place, answer]] : [])));
    },
    async unitAt(place) {
      if (!items[place]) throw noSuchItem();
      return items[place].unit;
    },
    orderOf: (place) => shuffledOrder(question, id, spotCheck.run, place),
    async save(place, change) {
      const { isSaved, isWhole } = await spotChecksOf(store, name).update(id, (latest) => ({
        isSaved: enter(latest, place, change, spec),
        isWhole: isAnswered(latest),
      }));
      if (isWhole) await raiseIfReadersDisagree();
      return isSaved;
    },
  };
}
