import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { opening } from "../base/wording.ts";
import type { Services } from "../host/services.ts";
import { rationaleOf } from "../judge/judgment.ts";
import { columnsShownTo, passagesIn, transcriptOf, transcriptSchema } from "../judge/shown.ts";
import type { Message } from "../notify/message.ts";
import { answerSchema } from "../rounds/answers.ts";
import { judgeAtWork } from "../run/answers.ts";
import { runsIn } from "../run/run.ts";
import { mainAxis } from "../spec/spec.ts";
import { count } from "../stats/share.ts";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import { drawVerdicts } from "./latest-verdicts.ts";
import { barsOf } from "./measure.ts";
import type { Monitor } from "./monitor.ts";
import { messageAbout, tell } from "./news.ts";

const readingSchema = z.enum(["agree", "disagree"]);

export const spotCheckSchema = z.object({
  id: z.string(),
  monitor: z.string(),
  createdAt: z.string(),
  run: z.string().describe("The grading, or the run of a check, that the verdicts are from."),
  bar: z.number().optional().describe("The bar that the judge passed, if it passed."),
  wasShown: z.boolean().optional().describe("The page has shown the verdicts, so later answers are not blind."),
  items: z.array(
    z.object({
      unit: transcriptSchema.extend({ id: z.string() }),
      verdict: z.string(),
      rationale: z.string().nullable(),
      reading: readingSchema.nullable(),
      answer: answerSchema.optional().describe("The reader's own label, where it was given on the page."),
      blindReading: readingSchema.nullish().describe("The reading as it was before the verdict was shown."),
    }),
  ),
});
export type SpotCheck = z.infer<typeof spotCheckSchema>;

export const spotCheckTallySchema = spotCheckSchema
  .pick({ id: true, createdAt: true })
  .extend({ items: z.int(), agreed: z.int(), disagreed: z.int() });
export type SpotCheckTally = z.infer<typeof spotCheckTallySchema>;

export const spotCheckTallyOf = ({ id, createdAt, items }: SpotCheck): SpotCheckTally => ({
  id,
  createdAt,
  items: items.length,
  agreed: count(items, ({ reading }) => reading === "agree"),
  disagreed: count(items, ({ reading }) => reading === "disagree"),
});

export const readingsSchema = z
  .record(z.string().regex(/^\d+$/), readingSchema)
  .describe('By item, counted from 1, such as { "1": "agree" }.');
export type Readings = z.infer<typeof readingsSchema>;

const ITEMS = 10;
const EXCERPT_CHARS = 400;

export const spotChecksOf = (store: Store, monitor: string): Collection<SpotCheck> =>
  new Collection(store, `monitors/${monitor}/spot-checks`, "spot check");

/** It holds no verdict, since the reader is to answer before seeing one. */
function messageFor({ frozen }: Monitor, { id, items }: SpotCheck): Message {
  const sections = items.map(({ unit }, index) => ({
    heading: `Unit ${index + 1}`,
    lines: passagesIn(unit)
      .filter(({ response }) => !response || unit.responses.length === 1)
      .map(({ title, text }) => opening(`${title}: ${text}`, EXCERPT_CHARS)),
  }));
  return {
    title: `Spot check: do you agree with judge ${frozen.judge} (monitor ${frozen.name})?`,
    tone: "info",
    sections,
    event: { type: "monitor.spot-check", data: { monitor: frozen.name, spotCheck: id } },
  };
}

/** Draws ten of the judge's latest verdicts, seeded by the id, and posts them to the team. */
export async function drawSpotCheck(services: Services, monitor: Monitor, id: string): Promise<SpotCheck> {
  const { store, now } = services;
  const { name } = monitor.frozen;
  const { run, verdicts } = await drawVerdicts(store, monitor, id, ITEMS);
  const columns = columnsShownTo([await judgeAtWork(store, monitor.frozen.spec)]);
  const items = verdicts.map(({ unit, judged, judgments: [first] }) => ({
    unit: { id: unit.id, ...transcriptOf(unit, columns) },
    verdict: judged,
    // Order 0 shows a in slot A, so that its rationale reads the right way round.
    rationale: first ? rationaleOf(first) : null,
    reading: null,
  }));
  const bars = await barsOf(store, await runsIn(store).get(monitor.frozen.run), monitor.frozen.judge);
  const bar = bars.get(mainAxis(monitor.frozen.spec));
  const spotCheck = { id, monitor: name, createdAt: now().toISOString(), run: run.id, bar, items };
  await spotChecksOf(store, name).create(id, spotCheck);
  const link = { label: "Give your own answers", page: `monitors/${name}/spot-checks/${id}` };
  await tell(services, messageAbout(name, `spot-check-${id}`), messageFor(monitor, spotCheck), link);
  return spotCheck;
}

export function recordReadings(store: Store, monitor: string, id: string, readings: Readings): Promise<SpotCheck> {
  return spotChecksOf(store, monitor).update(id, (spotCheck) => {
    const { items } = spotCheck;
    const stray = Object.keys(readings).filter((number) => !items[Number(number) - 1]);
    const problems = stray.map((field) => ({ field, message: `is not between 1 and ${items.length}` }));
    if (problems.length > 0) throw new Refusal("invalid", "The spot check has no such item.", problems);
    for (const [index, item] of items.entries()) item.reading = readings[index + 1] ?? item.reading;
    return spotCheck;
  });
}
