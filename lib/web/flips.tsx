import type { JSX } from "hono/jsx/jsx-runtime";
import { counted, whole } from "../base/wording.ts";
import { datasetsIn, unitPages } from "../dataset/stored.ts";
import type { Unit } from "../dataset/unit.ts";
import { columnsShownTo, transcriptOf } from "../judge/shown.ts";
import type { AxisDrift } from "../monitor/drift.ts";
import { type Check, frozenDuring, monitorsIn } from "../monitor/monitor.ts";
import { Badge } from "../report/html/blocks.tsx";
import { Transcript } from "../report/html/transcript.tsx";
import { judgeAtWork } from "../run/answers.ts";
import { groupBy } from "../stats/share.ts";
import type { Store } from "../store/store.ts";
import type { Visit } from "./visit.ts";

const UNITS_PER_PAGE = 100;

type Flip = AxisDrift["flips"][number] & { axis: string };

const isLoss = ({ before, trusted }: Flip): boolean => before === trusted;

/** By unit. Those on which the judge used to agree come first: they are what an alarm is about. */
export function flipsOf({ axes }: Check): [unit: string, flips: Flip[]][] {
  const flips = Object.entries(axes).flatMap(([axis, { flips }]) => flips.map((flip) => ({ axis, ...flip })));
  flips.sort((one, other) => Number(isLoss(other)) - Number(isLoss(one)));
  return [...groupBy(flips, ({ unit }) => unit)];
}

async function unitsNamed(store: Store, dataset: string, ids: Set<string>): Promise<Map<string, Unit>> {
  const found = new Map<string, Unit>();
  for await (const page of unitPages(store, await datasetsIn(store).get(dataset))) {
    for (const [unit] of page) if (ids.has(unit.id)) found.set(unit.id, unit);
    if (found.size === ids.size) break;
  }
  return found;
}

function Effect({ flip }: { flip: Flip }): JSX.Element {
  if (isLoss(flip)) return <Badge text="NOW DISAGREES" tone="bad" />;
  return flip.after === flip.trusted ? (
    <Badge text="NOW AGREES" tone="good" />
  ) : (
    <Badge text="STILL DISAGREES" tone="void" />
  );
}

interface FlipsProps {
  visit: Visit;
  check: Check & { monitor: string };
  dataset: string;
  /** The first unit shown, counted from 1. */
  from: number;
}

export async function Flips({ visit, check, dataset, from }: FlipsProps): Promise<JSX.Element> {
  const all = flipsOf(check);
  if (all.length === 0) return <p>No unit's verdict differs from the baseline's.</p>;
  const start = Math.min(from, all.length) - 1;
  const shown = all.slice(start, start + UNITS_PER_PAGE);
  const end = start + shown.length;
  const units = await unitsNamed(visit.host.store, dataset, new Set(shown.map(([id]) => id)));
  const frozen = frozenDuring(await monitorsIn(visit.host.store).get(check.monitor), check);
  const columns = columnsShownTo([await judgeAtWork(visit.host.store, frozen.spec)]);
  const pageAt = (index: number): string => `${visit.here({ from: String(Math.max(index, 0) + 1) })}#flips`;
  return (
    <>
      <p>
        The judge's usual verdict differs from the baseline's on {counted(all.length, "unit")}.
        {shown.length < all.length && ` These are ${whole(start + 1)} to ${whole(end)}.`}
      </p>
      {shown.map(([id, flips]) => {
        const unit = units.get(id);
        return (
          <div class="flip">
            <h3>{id}</h3>
            {flips.map((flip) => (
              <p>
                <Effect flip={flip} /> {flip.axis}: was <b>{flip.before}</b>, now <b>{flip.after}</b> (trusted:{" "}
                {flip.trusted})
              </p>
            ))}
            {unit && <Transcript unit={transcriptOf(unit, columns)} />}
          </div>
        );
      })}
      {shown.length < all.length && (
        <nav aria-label="Pages of flipped units">
          {start > 0 && <a href={pageAt(start - UNITS_PER_PAGE)}>Previous units</a>}
          {end < all.length && <a href={pageAt(end)}>Next units</a>}
        </nav>
      )}
    </>
  );
}
