import type { JSX } from "hono/jsx/jsx-runtime";
import { moment } from "../base/wording.ts";
import { monitorsIn } from "../monitor/monitor.ts";
import { type SpotCheck, spotChecksOf } from "../monitor/spot-check.ts";
import { Transcript } from "../report/html/transcript.tsx";
import { mainAxis } from "../spec/spec.ts";
import { count } from "../stats/share.ts";
import { Instructions } from "./instructions.tsx";
import { Layout } from "./layout.tsx";
import type { Visit } from "./visit.ts";
import { tallyOf } from "./wording.ts";

const CHOICES = { agree: "I agree", disagree: "I disagree" };

const PAIR_VERDICTS = new Map([
  ["a", "response a is better"],
  ["b", "response b is better"],
  ["tie", "a tie"],
]);

function Reading({ item, number }: { item: SpotCheck["items"][number]; number: number }): JSX.Element {
  const { unit, verdict, rationale, reading } = item;
  return (
    <section class="reading">
      <h2>Verdict {number}</h2>
      <p class="note">Unit {unit.id}</p>
      <Transcript unit={unit} />
      <fieldset>
        <legend>The judge said: {PAIR_VERDICTS.get(verdict) ?? verdict}</legend>
        {rationale && <blockquote dir="auto">{rationale}</blockquote>}
        {Object.entries(CHOICES).map(([value, label]) => (
          <label>
            <input type="radio" name={String(number)} value={value} checked={reading === value} />
            {label}
          </label>
        ))}
      </fieldset>
    </section>
  );
}

interface SpotCheckProps {
  visit: Visit;
  name: string;
  id: string;
  saved: boolean;
}

export async function SpotCheckPage({ visit, name, id, saved }: SpotCheckProps): Promise<JSX.Element> {
  const { store } = visit.host;
  const { spec, judge } = (await monitorsIn(store).get(name)).frozen;
  const { createdAt, items } = await spotChecksOf(store, name).get(id);
  const read = (answer: string): number => count(items, ({ reading }) => reading === answer);
  const tally = tallyOf({ items: items.length, agreed: read("agree"), disagreed: read("disagree") });
  const title = `Do you agree with judge ${judge}?`;
  return (
    <Layout visit={visit} kicker={`Spot check of monitor ${name}`} title={title} details={[moment(createdAt), tally]}>
      {saved && (
        <p class="callout good" role="status">
          Saved: {tally}.
        </p>
      )}
      <p>
        Read each transcript, and say whether you would give the same verdict. The team shares one set of answers, so
        you can leave some for later or for someone else.
      </p>
      {items[0]?.unit.responses.length === 2 && (
        <p class="note">
          The judge saw each pair both ways round, and a tie usually means that it changed its pick. The reason shown is
          from the order in which A is response a.
        </p>
      )}
      {spec.axes.length > 1 && <p class="note">These are its verdicts on {mainAxis(spec)}.</p>}
      {spec.passMark !== undefined && (
        <p class="note">
          A score of {spec.passMark} or {spec.lowerIsBetter ? "less" : "more"} is a pass.
        </p>
      )}
      <Instructions store={store} spec={spec} open />
      <form method="post" action={visit.here()}>
        {items.map((item, index) => (
          <Reading item={item} number={index + 1} />
        ))}
        <button type="submit">Save answers</button>
      </form>
    </Layout>
  );
}
