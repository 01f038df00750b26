import type { JSX } from "hono/jsx/jsx-runtime";
import { moment } from "../base/wording.ts";
import type { Host } from "../host/services.ts";
import { monitorsIn } from "../monitor/monitor.ts";
import { type SpotCheck, type SpotCheckTally, spotChecksOf, spotCheckTallyOf } from "../monitor/spot-check.ts";
import { isAnswered, spotCheckSheet } from "../monitor/spot-check-sheet.ts";
import { Badge } from "../report/html/blocks.tsx";
import { Transcript } from "../report/html/transcript.tsx";
import type { SheetView } from "./labelling/unit-form.tsx";
import { Entries, type Entry, Layout, Pager } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { tallyOf } from "./wording.ts";

const SPOT_CHECKS_PER_PAGE = 50;

const PAIR_LABELS = new Map([
  ["a", "response a is better"],
  ["b", "response b is better"],
  ["tie", "a tie"],
]);

const inWords = (label: string | number): string => PAIR_LABELS.get(String(label)) ?? String(label);

function Verdict({ item, number }: { item: SpotCheck["items"][number]; number: number }): JSX.Element {
  const { unit, verdict, rationale, reading, answer } = item;
  const label = answer?.labels[0] ?? null;
  return (
    <details open={reading === "disagree"}>
      <summary>
        {reading && <Badge text={`${reading.toUpperCase()}D`} tone={reading === "agree" ? "good" : "bad"} />} Unit{" "}
        {number}. The judge said: {inWords(verdict)}.{label !== null && ` The reader said: ${inWords(label)}.`}
      </summary>
      <p class="note">{unit.id}</p>
      <Transcript unit={unit} />
      {rationale && <blockquote dir="auto">{rationale}</blockquote>}
      {answer?.note && <p dir="auto">The reader's note: {answer.note}</p>}
    </details>
  );
}

function Verdicts({ spotCheck }: { spotCheck: SpotCheck }): JSX.Element {
  const { items } = spotCheck;
  return (
    <>
      <h2>What the judge said</h2>
      <p>
        Monitor {spotCheck.monitor}: {tallyOf(spotCheckTallyOf(spotCheck))}.
      </p>
      {items[0]?.unit.responses.length === 2 && (
        <p class="note">
          Each pair is shown here as the file has it, which may not be how it was shown to you. The judge saw it both
          ways round, and its reason is from the order in which A is response a.
        </p>
      )}
      {items.map((item, index) => (
        <Verdict item={item} number={index + 1} />
      ))}
    </>
  );
}

/** The judge's verdicts reach the browser only once every unit has an answer. */
export async function spotCheckView(host: Host, name: string, id: string): Promise<SheetView> {
  const monitor = await monitorsIn(host.store).get(name);
  const spotCheck = await spotChecksOf(host.store, name).get(id);
  return {
    sheet: await spotCheckSheet(host, monitor, spotCheck),
    title: "Spot check",
    ending: isAnswered(spotCheck) && <Verdicts spotCheck={spotCheck} />,
  };
}

/** `folder` leads from the page that lists it to the monitor's spot checks. */
export const spotCheckEntry = (spotCheck: SpotCheckTally, folder = ""): Entry => ({
  path: folder + spotCheck.id,
  label: moment(spotCheck.createdAt),
  text: tallyOf(spotCheck),
});

export async function SpotChecksPage({
  visit,
  name,
  after,
}: {
  visit: Visit;
  name: string;
  after: string | undefined;
}): Promise<JSX.Element> {
  const { store } = visit.host;
  await monitorsIn(store).get(name);
  const { items, next } = await spotChecksOf(store, name).page({ after, limit: SPOT_CHECKS_PER_PAGE });
  return (
    <Layout visit={visit} kicker={`Monitor ${name}`} title="Spot checks">
      <Entries visit={visit} entries={items.map((one) => spotCheckEntry(spotCheckTallyOf(one)))} />
      <Pager visit={visit} noun="spot checks" after={after} next={next} />
    </Layout>
  );
}
